"""What Penchant needs of a search engine."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from penchant_filters.search.fields import Entry
from penchant_filters.search.matching import Matches
from penchant_filters.search.query import Query
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Indices


class DamagedIndexError(PenchantError):
    pass


@dataclass(frozen=True, slots=True)
class Batch:
    """Entries that have been written, and that no search sees yet."""

    folder: Path
    receipt: Any


class Engine(Protocol):
    """Any number of processes may read; the caller sees to it that only one commits and removes.
    A key always means the same text. Any method may raise DamagedIndexError."""

    def add(self, entries: Iterable[Entry], staging: Path) -> Batch:
        """The slow part of indexing, which any process can do in an empty folder."""

    def commit(self, batch: Batch) -> None:
        """The batch supersedes other copies of its keys."""

    def remove(self, keys: Collection[int]) -> None: ...

    def matches(self, query: Query) -> Matches: ...

    def vocabulary(self, openings: Iterable[str], terms: Iterable[str]) -> dict[str, int]:
        """About how many documents hold each of these terms, and each that begins so."""

    def keys(self) -> Indices: ...

    def untidy(self, *, purge: bool) -> list[list[int]]:
        """Groups of keys that should be added again: to merge, or with `purge`, to wipe."""

    def reset(self) -> None: ...

    def close(self) -> None: ...
