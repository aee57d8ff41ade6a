"""The Search page."""

from functools import partial
from typing import Annotated, Literal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from penchant.home import Home
from penchant.operations.search import searching
from penchant.operations.search.completing import as_typed_so_far
from penchant.operations.search.opening import note_choice
from penchant.operations.search.searching import Hit, Results
from penchant.operations.search.suggesting import did_you_mean
from penchant.store.store import Counter
from penchant.web.context import given, home
from penchant_profiles.errors import PenchantError

_PAGE = 10

blueprint = Blueprint("search", __name__)


class _Asked(Struct, frozen=True):
    q: str = ""
    type: Literal["", "mail", "file", "attachment", "paper"] = ""
    source: str = ""
    after: Literal["", "1w", "1m", "1y", "5y"] = ""
    order: Literal["personal", "plain"] = "personal"
    page: Annotated[int, Meta(ge=1, le=1000)] = 1
    typing: bool = False

    @property
    def filters(self) -> str:
        values = {"type": self.type, "in": self.source, "after": self.after}
        return "".join(f"{label}:{value} " for label, value in values.items() if value)


class _Choice(_Asked, frozen=True):
    key: Annotated[int, Meta(ge=0, le=10**12)] = 0
    rank: Annotated[int, Meta(ge=0, le=10**5)] = 0


class _Row(Struct, frozen=True):
    key: int
    hit: Hit
    plain_rank: int | None


class _Found(Struct, frozen=True):
    rows: list[_Row]
    total: int | None
    has_more: bool
    is_ranked: bool
    sought: str
    """The query's words, for a preview to highlight."""
    suggestion: str | None


@blueprint.get("/")
@blueprint.get("/search")
def page() -> str:
    opened, asked = home(), given(_Asked)
    found = trouble = None
    try:
        found = _found(opened, asked) if asked.q.strip() or asked.filters else None
    except PenchantError as error:  # half a query is often a wrong one, and must stay editable
        trouble = str(error)
    return render_template(
        "search.html",
        asked=asked,
        found=found,
        trouble=trouble,
        sources=opened.config.feeding("search"),
        is_empty=not opened.store.documents.last_key(),
        unindexed=opened.store.get(Counter.UNINDEXED),
    )


@blueprint.post("/search/opened")
def opened() -> ResponseReturnValue:
    choice = given(_Choice)
    note_choice(_results(home(), choice), choice.key, choice.rank)
    return "", 204


@blueprint.get("/opensearch.xml")
def opensearch() -> ResponseReturnValue:
    described = render_template("opensearch.xml")
    return described, {"Content-Type": "application/opensearchdescription+xml"}


def _results(opened: Home, asked: _Asked) -> Results:
    if asked.source:
        opened.config.source(asked.source)
    search = partial(searching.search, opened, plain=asked.order == "plain")
    text = asked.filters + asked.q
    return as_typed_so_far(text, search) if asked.typing else search(text)


def _found(opened: Home, asked: _Asked) -> _Found:
    results = _results(opened, asked)
    hits, total = results.hits(_PAGE, _PAGE * (asked.page - 1)), results.total
    is_moved = asked.order == "personal" and results.query.wanted
    plain_ranks = results.plain_ranks(hits) if is_moved else {}
    is_lost = not hits and asked.page == 1 and not asked.filters
    return _Found(
        [
            _Row(int(results.matches.keys[one.place]), one, plain_ranks.get(one.rank))
            for one in hits
        ],
        total,
        len(hits) == _PAGE if total is None else total > _PAGE * asked.page,
        bool(results.query.wanted),
        asked.q + "*" * (asked.typing and asked.q[-1:].isalpha()),
        did_you_mean(opened, asked.q) if is_lost else None,
    )
