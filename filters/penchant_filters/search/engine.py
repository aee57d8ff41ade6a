"""What Penchant needs of a search engine."""

from collections.abc import Collection, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from penchant_filters.search.matching import Matches
from penchant_filters.search.query import Query
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Indices


class DamagedIndexError(PenchantError):
    pass


def is_installed(name: str) -> bool:
    return find_spec(name) is not None


def how_to_install(name: str) -> str:
    return (
        f"the search engine {name} is not installed: in your clone of Penchant, run "
        f'`pip install ".[{name}]"`, or set search.engine to "whoosh"'
    )


def require_engine(name: str) -> None:
    if not is_installed(name):
        raise PenchantError(how_to_install(name))


class Batch(Struct, frozen=True):
    """Documents that have been written, and that no search sees yet."""

    folder: Path
    receipt: Any


class Engine(Protocol):
    """Any number of processes may read; the caller sees to it that only one commits and removes.
    A key always means the same text. Any method may raise DamagedIndexError."""

    @property
    def name(self) -> str:
        """Of the library that holds the postings now."""

    @property
    def born(self) -> int:
        """Differs after each reset."""

    def add(self, documents: Mapping[int, Document], staging: Path) -> Batch:
        """The slow part of indexing, which any process can do in an empty folder."""

    def commit(self, batch: Batch) -> None:
        """The batch supersedes other copies of its keys."""

    def remove(self, keys: Collection[int]) -> None: ...

    def matches(self, query: Query) -> Matches: ...

    def vocabulary(self, openings: Iterable[str], terms: Iterable[str]) -> dict[str, int]:
        """About how many documents hold each of these terms, and each that begins so."""

    def keys(self) -> Indices: ...

    def held(self, keys: Collection[int]) -> set[int]:
        """Those of a few keys that it has."""

    def untidy(self, *, purge: bool) -> list[list[int]]:
        """Groups of keys that should be added again: to merge, or with `purge`, to wipe."""

    def reset(self, name: str) -> None:
        """Empties it, and hands it to the library of that name."""

    def close(self) -> None: ...
