"""The Experts page: topics, people and documents side by side, a person, and where to submit."""

from typing import Annotated, Any

import numpy as np
from flask import Blueprint, abort, render_template, url_for
from msgspec import Meta, Struct
from werkzeug import Response

from penchant.operations.expertise.browsing import choices
from penchant.operations.expertise.browsing.careers import timeline, writings
from penchant.operations.expertise.browsing.choices import Lists
from penchant.operations.expertise.browsing.columns import (
    Leaf,
    document_column,
    groups_of,
    person_column,
    topic_column,
    years_of,
)
from penchant.operations.expertise.browsing.progress import keep_up, start_mining
from penchant.operations.expertise.panorama import Panorama, panorama
from penchant.operations.expertise.venues import suggestions
from penchant.web.context import done, given, home
from penchant.web.pages.items import require_item
from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError

_VENUES, _PAPERS = 10, 2
_MAX_DRAFT = 50_000
_Number = Annotated[int, Meta(ge=1, le=10**6)]
_Id = Annotated[int, Meta(ge=0, le=10**17)]
_Sought = Annotated[str, Meta(max_length=200)]

blueprint = Blueprint("experts", __name__)


class _Asked(Struct, frozen=True):
    topic: str = ""
    strand: str = ""
    """On a person's page, a topic of their timeline."""
    person: _Id = 0
    group: str = ""
    document: _Id = 0
    topics_q: _Sought = ""
    people_q: _Sought = ""
    documents_q: _Sought = ""
    topics_page: _Number = 1
    people_page: _Number = 1
    documents_page: _Number = 1


class _Draft(Struct, frozen=True):
    abstract: str = ""


@blueprint.get("/experts")
def page() -> str:
    view, asked = panorama(home()), given(_Asked)
    lists, chosen = _choose(view, asked)
    topics = topic_column(view, lists, Leaf(asked.topics_q, asked.topics_page))
    return render_template(
        "experts.html",
        asked=asked,
        chosen=chosen,
        lists=lists,
        topics=topics,
        people=person_column(view, lists, Leaf(asked.people_q, asked.people_page)),
        documents=document_column(view, lists.documents, _documents_leaf(asked)),
        **_state(view, topics.lacks_words),
    )


@blueprint.get("/experts/people/<int(max=100000000000000000):id>")
def person(id: int) -> str:
    view, asked = panorama(home()), given(_Asked)
    rows = writings(view, number := _require_person(view, id), asked.strand)
    found = choices.evidence(view, number, asked.topic) if asked.topic else rows
    return render_template(
        "experts_person.html",
        asked=asked,
        who=_about(view, number),
        timeline=timeline(view, number),
        documents=document_column(
            view, rows[:0] if found is None else found, _documents_leaf(asked)
        ),
        is_pending=found is None,
        **_state(view),
    )


@blueprint.route("/experts/venues", methods=["GET", "POST"])
def venues() -> str:
    """It changes nothing, and is posted only to keep a draft out of the browser's history."""
    view, text = panorama(home()), given(_Draft).abstract
    stored, found, trouble = view.home.store.documents, None, None
    try:
        if len(text) > _MAX_DRAFT:
            raise PenchantError(f"a draft can have up to {_MAX_DRAFT:,} characters here")
        if text:
            found = suggestions(view, Document(Kind.FILE, "", "", text), _VENUES)
    except PenchantError as error:
        trouble = str(error)
    return render_template(
        "experts_venues.html",
        abstract=text,
        found=found,
        papers=[list(stored.read(one.keys[:_PAPERS].tolist())) for one in found or ()],
        trouble=trouble,
        has_venues=any(view.catalogue.venues) or view.home.config.people.venues,
    )


@blueprint.post("/experts/mine")
def mine() -> Response:
    start_mining(home())
    return done("Topics are being mined", url_for("experts.page"))


def _state(view: Panorama, lacks_words: bool = False) -> dict[str, Any]:
    return {
        "progress": keep_up(view, lacks_words=lacks_words),
        "mined": view.atlas and view.atlas.mined,
        "has_sources": bool(view.home.config.feeding("experts")),
    }


def _documents_leaf(asked: _Asked) -> Leaf:
    return Leaf(asked.documents_q, asked.documents_page)


def _choose(view: Panorama, asked: _Asked) -> tuple[Lists, dict[str, Any]]:
    """With what the page says of the choice."""
    if phrase := asked.topic.strip():
        lists = choices.of_topic(view, phrase)
        return lists, {"kind": "topic", "value": phrase} | _about_topic(view, phrase)
    if asked.person:
        number = _require_person(view, asked.person)
        about = {"kind": "person", "value": asked.person} | _about(view, number)
        return choices.of_person(view, number), about
    if name := asked.group:
        return choices.of_group(view, name), {"kind": "group", "value": name, "name": name}
    if key := asked.document:
        document, [row] = require_item(key)[0], view.rows_of(np.array([key]))
        if row < 0:
            abort(404, "That document is not among those used for experts.")
        about = {"kind": "document", "value": key, "name": document.heading, "document": document}
        return choices.of_document(view, row), about
    return choices.opening(view), {"kind": "", "value": "", "name": ""}


def _about_topic(view: Panorama, phrase: str) -> dict[str, Any]:
    if not (mined := view.mined) or (topic := mined.topics.find(phrase)) is None:
        return {"name": phrase, "variants": [], "broader": []}
    name, *variants = mined.spellings([topic]).get(topic, [phrase])
    broader = mined.spellings(mined.topics.broader(topic).tolist()).values()
    return {"name": name, "variants": variants, "broader": [one[0] for one in broader]}


def _about(view: Panorama, number: int) -> dict[str, Any]:
    name, bylines = view.people.name_of(number), view.people.bylines_of(number)
    return {
        "id": view.id_of(number),
        "name": name,
        "handles": list(dict.fromkeys(h for one in bylines for h in one.handles if h != name)),
        "groups": groups_of(view, number),
        "documents": int(view.people.document_counts[number]),
        "years": years_of(view, number),
    }


def _require_person(view: Panorama, id: int) -> int:
    if (number := view.person_with(id)) is None:
        abort(404, "Penchant knows no such person; their documents may have been deleted.")
    return number
