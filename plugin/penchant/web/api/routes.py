"""What the JSON API offers."""

from datetime import datetime

from flask import Blueprint, url_for
from msgspec import Struct

from penchant.api.answers import page_of, scores_of, written_at
from penchant.api.records import Hit, Score
from penchant.operations.expertise import experts as finding
from penchant.operations.expertise import venues as placing
from penchant.operations.mail import reviewing
from penchant.operations.models import profiling
from penchant.operations.search import searching
from penchant.operations.search.opening import note_choice
from penchant.operations.search.reranking import text_document
from penchant.operations.status import SourceStatus, progress, source_statuses, why_not_flagging
from penchant.web.api import requests
from penchant.web.api.described import Api
from penchant.web.context import home
from penchant.web.pages.items import require_item
from penchant_profiles.document import Person

blueprint = Blueprint("api", __name__)
_api = Api(blueprint)


class Found(Struct):
    """`total` is null if counting would be slow. `item_url`, with a hit's key in place of `{key}`,
    shows the hit in a browser that `penchant web` has let in."""

    hits: tuple[Hit, ...]
    total: int | None
    suggestion: str | None
    item_url: str


class Item(Struct):
    id: str
    kind: str
    title: str
    people: tuple[Person, ...]
    written: datetime | None
    sources: tuple[str, ...]
    text: str


class Arrival(Struct):
    id: str
    title: str
    author: str
    score: float
    flagged: bool


class Status(Struct):
    """`busy` tells what bulk work is under way, and `not_flagging` why no mail is flagged."""

    busy: str
    not_flagging: str | None
    sources: list[SourceStatus]


@_api.route("get", "/search")
def search(asked: requests.Search) -> Found:
    """Searches mail and files, with what fits the user first."""
    page = page_of(home(), asked.q, asked.limit, asked.offset, asked.profile or None, asked.plain)
    items = url_for("items.page", key=0, _external=True).removesuffix("0")
    return Found(page.hits, page.total, page.suggestion, items + "{key}")


@_api.route("post", "/opened")
def opened(asked: requests.Choice) -> None:
    """Lets later searches learn that the user chose a hit."""
    results = searching.search(home(), asked.q, profile=asked.profile or None, plain=asked.plain)
    note_choice(results, asked.key, asked.rank)


@_api.route("get", "/item")
def item(asked: requests.ItemKey) -> Item:
    """A hit's whole text."""
    one, sources = require_item(asked.key)
    return Item(one.id, one.kind, one.heading, one.people, written_at(one), sources, one.text)


@_api.route("post", "/score")
def score(asked: requests.Texts) -> list[Score]:
    """How well each text fits the user, in the order given. Changes nothing."""
    documents = [text_document(one.title, one.text) for one in asked.items]
    return scores_of(home(), documents, asked.profile or None, learning=True)


@_api.route("get", "/profile")
def profile(asked: requests.Terms) -> list[profiling.Term]:
    """The user's strongest terms."""
    return profiling.top_terms(home(), home().config, asked.profile or None, asked.top)


@_api.route("get", "/mail")
def mail(asked: requests.Period) -> list[Arrival]:
    """The new mail of the last days that passed the threshold, best first."""
    return [
        Arrival(one.id, one.heading, one.author.address, score.value, is_flagged)
        for one, score, is_flagged in reviewing.digest(home(), asked.days, 0).best
    ]


@_api.route("get", "/experts")
def experts(asked: requests.Topic) -> list[finding.Expert]:
    """Who knows a topic."""
    return finding.experts(home(), asked.topic, asked.limit, None, asked.group or None)


@_api.route("post", "/venues")
def venues(asked: requests.Draft) -> list[placing.Venue]:
    """Where to submit a draft."""
    return placing.venues(home(), text_document(asked.title, asked.text), asked.limit)


@_api.route("get", "/status")
def status(asked: requests.Nothing) -> Status:
    """Each source's last sync, counts and errors."""
    return Status(progress(home()), why_not_flagging(home()), source_statuses(home()))
