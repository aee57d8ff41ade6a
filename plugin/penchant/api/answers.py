"""The operations' results as plain records, for the Python API and the JSON API."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from penchant.api.records import Hit, Page, Reason, Score
from penchant.home import Home
from penchant.operations.mail import scoring
from penchant.operations.search import searching
from penchant.operations.search.suggesting import did_you_mean
from penchant_filters import score as explained
from penchant_profiles.document import Document

_EPOCH = datetime.fromtimestamp(0, UTC)


def page_of(
    home: Home, query: str, limit: int, offset: int, profile: str | None, plain: bool
) -> Page:
    results = searching.search(home, query, profile=profile, plain=plain)
    keys = results.matches.keys
    hits = tuple(_hit(one, int(keys[one.place])) for one in results.hits(limit, offset))
    total = results.total
    is_empty = not hits and not any(results.in_order())
    suggestion = did_you_mean(home, query) if is_empty else None
    return Page(query, profile, plain, hits, 0 if is_empty else total, suggestion)


def scores_of(
    home: Home, documents: Iterable[Document], profile: str | None, learning: bool
) -> list[Score]:
    return [
        Score(document.id, document.heading, score.value, reasons_of(score.reasons))
        for document, score in scoring.score(home, documents, profile, learning=learning)
    ]


def reasons_of(reasons: Iterable[explained.Reason]) -> tuple[Reason, ...]:
    return tuple(Reason(one.kind, one.term, float(one.weight), one.sources) for one in reasons)


def written_at(document: Document) -> datetime | None:
    return None if document.written is None else _EPOCH + timedelta(seconds=document.written)


def _hit(hit: searching.Hit, key: int) -> Hit:
    document = hit.document
    return Hit(
        hit.rank,
        key,
        document.id,
        document.kind.value,
        *hit.title,
        *hit.snippet,
        document.author.address or document.author.name,
        written_at(document),
        hit.sources,
        hit.messages,
        hit.score.value,
        reasons_of(hit.score.reasons),
    )
