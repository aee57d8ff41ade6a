"""What the API returns: plain data, which can be kept, pickled or given to `dataclasses.asdict`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True, slots=True)
class Reason:
    """One thing that raised or lowered a score."""

    kind: str
    """Such as "query", "profile", "learned", "sender", "header" or "rule"."""
    term: str
    weight: float
    sources: tuple[str, ...]
    """For a term of the profile, the sources that it came from."""


@dataclass(frozen=True, slots=True)
class Score:
    """How well one document fits the user. It does not depend on any other."""

    id: str
    """A Message-ID or a path; empty for a text."""
    title: str
    value: float
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, slots=True)
class Hit:
    """A document, or a thread's best message."""

    rank: int
    """From 1, over all pages."""
    key: int
    """Names this very text in its home, and is never used again."""
    id: str
    """A Message-ID, a path, or a bibliography entry's own id."""
    kind: str
    """Such as "file", "mail", "attachment" or "paper"."""
    title: str
    title_highlights: tuple[tuple[int, int], ...]
    snippet: str
    snippet_highlights: tuple[tuple[int, int], ...]
    """Where each of the query's words starts and ends."""
    author: str
    written: datetime | None
    sources: tuple[str, ...]
    messages: int
    """How many of its thread's messages match."""
    score: float
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, slots=True)
class Page:
    """Some of a search's hits."""

    query: str
    profile: str | None
    plain: bool
    hits: tuple[Hit, ...]
    total: int | None
    """None if counting would mean reading many documents, as for a common phrase."""
    suggestion: str | None
    """If nothing matches, a respelt query that has hits."""


@dataclass(frozen=True, slots=True)
class Ranked[T]:
    """One of the caller's objects, in its new place."""

    item: T
    input_rank: int
    """From 1, where it was in the input."""
    score: float | None
    """Comparable within one call. None if it had no text."""
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, slots=True)
class WhooshHit:
    """A match in another program's index."""

    number: int
    """Whoosh's document number, which holds until the index changes."""
    fields: dict[str, Any]
    """Its stored fields."""
    input_rank: int
    """From 1, where Whoosh ranked it."""
    score: float | None
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, slots=True)
class WhooshPage:
    hits: tuple[WhooshHit, ...]
    total: int
