"""The index, whichever library holds its postings.

A key always means the same text, so a segment is never edited, only superseded. Merging, and
wiping deleted documents from disk, are both done by indexing a segment's live keys again.
"""

import errno
import math
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from penchant_filters.search.engine import Batch, DamagedIndexError, require_engine
from penchant_filters.search.entries import COLUMNS, entries_of
from penchant_filters.search.matching import Columns, Matches, find_matches, thread_roots
from penchant_filters.search.pairs import pairs_of
from penchant_filters.search.query import Query
from penchant_filters.search.segments import (
    Library,
    OpenSegment,
    Reader,
    Segment,
    Stamps,
    stamps_in,
    write_segment,
    write_whole,
)
from penchant_profiles.document import Document
from penchant_profiles.text.terms import Floats, Indices, Mask

# Larger segments would search faster, but one deletion costs the rewriting of one segment.
SEGMENT_DOCUMENTS = 4000
SEGMENT_CHARACTERS = 16_000_000

_MERGE_FACTOR = 8
_CHARACTERS_PER_WORD = 6
_NO_KEYS = np.zeros(0, dtype=np.int64)
_NO_ROWS = np.zeros(0, dtype=bool)
_NAME = "engine"  # a file that tells which one the folder is for
_TRIES = 20
_COMMON = 15_000  # documents
_REMEMBERED_BYTES = 16_000_000


class _Postings:
    """The segments of one generation, as one."""

    def __init__(self, segments: list[OpenSegment], reader: Reader) -> None:
        self.segments, self.reader = segments, reader
        self._common: dict[object, NDArray[np.unsignedinteger]] = {}

    @cached_property
    def columns(self) -> Columns:
        tables = [np.zeros((COLUMNS, 0), np.int64), *(one.table.T for one in self.segments)]
        keys, lengths, written, messages, threads = map(np.concatenate, zip(*tables, strict=True))
        is_live = np.concatenate([_NO_ROWS, *(one.is_live for one in self.segments)])
        return Columns(keys, lengths, written, thread_roots(messages, threads), is_live)

    def counts(self, terms: Iterable[str], openings: Iterable[str] = ()) -> Floats:
        """Common words cost the most, and come up again and again, so the last few are kept."""
        asked = tuple(sorted(terms)), tuple(openings)
        if (known := self._common.pop(asked, None)) is None:
            counts = self.reader.counts(*asked)
            counts *= self.columns.is_live
            if np.count_nonzero(counts > 0) < _COMMON:
                return counts
            known = counts.astype(np.min_scalar_type(int(counts.max())))
        self._common[asked] = known
        while sum(one.nbytes for one in self._common.values()) > _REMEMBERED_BYTES:
            del self._common[next(iter(self._common))]
        return known.astype(np.float64)

    def may_adjoin(self, firsts: Collection[int], seconds: Collection[int]) -> Mask:
        pairs = pairs_of(firsts, seconds)
        return np.concatenate([_NO_ROWS, *(one.pairs.may_have(pairs) for one in self.segments)])


class Index:
    """An `Engine`. It stays the one that it was last reset to, whatever the settings say since."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.RLock()
        self._open: dict[str, OpenSegment] = {}
        self._postings: _Postings | None = None
        self._stamps: Stamps = {}

    @property
    def name(self) -> str:
        with self._blaming_damage():
            return (self._folder / _NAME).read_text()

    @property
    def born(self) -> int:
        with self._blaming_damage():
            return (self._folder / _NAME).stat().st_mtime_ns

    def matches(self, query: Query) -> Matches:
        return self._reading(lambda postings: find_matches(query, postings))

    def vocabulary(self, openings: Iterable[str], terms: Iterable[str]) -> dict[str, int]:
        named, starts = list(terms), list(openings)
        return self._reading(lambda postings: postings.reader.holders(named, starts))

    def keys(self) -> Indices:
        with self._segments() as segments:
            for one in segments:  # only the writer asks, and it has the time
                one.check(self._stamps, trusting=False)
            return np.concatenate([_NO_KEYS, *(one.keys[one.is_live] for one in segments)])

    def held(self, keys: Collection[int]) -> set[int]:
        wanted = np.fromiter(keys, np.int64)
        with self._segments() as segments:
            return {key for one in segments for key in one.keys[one.rows_of(wanted)].tolist()}

    def add(self, documents: Mapping[int, Document], staging: Path) -> Batch:
        with self._blaming_damage():
            library = _library(name := self.name)
        return Batch(staging, (name, write_segment(library, staging, entries_of(documents))))

    def commit(self, batch: Batch) -> None:
        name, segment = batch.receipt
        if not segment.rows:
            return
        with self._segments() as segments:
            if name != self.name:
                return  # the engine was changed meanwhile, so everything is indexed again anyway
            for file in segment.stamps:
                (batch.folder / file).replace(self._folder / file)
            added = OpenSegment(self._folder, segment, segment.stamps)
            self._commit([*_without(segments, added.keys), segment])

    def remove(self, keys: Collection[int]) -> None:
        with self._segments() as segments:
            self._commit(_without(segments, np.fromiter(keys, np.int64)))

    def untidy(self, *, purge: bool) -> list[list[int]]:
        groups = []
        tiers = defaultdict(list)
        with self._segments() as segments:
            for one in segments:
                live = one.segment.rows - len(one.segment.deleted)
                characters = one.segment.words * _CHARACTERS_PER_WORD
                fullness = max(live / SEGMENT_DOCUMENTS, characters / SEGMENT_CHARACTERS)
                if purge and one.segment.deleted:
                    groups.append([one])
                elif level := int(-math.log(fullness, _MERGE_FACTOR)) * (fullness < 1):
                    tiers[level].append(one)
            groups += [tier for tier in tiers.values() if len(tier) >= _MERGE_FACTOR]
            return [
                [key for one in group for key in one.keys[one.is_live].tolist()] for group in groups
            ]

    def reset(self, name: str) -> None:
        library = _library(name)
        with self._lock:
            self.close()
            (self._folder / _NAME).unlink(missing_ok=True)  # the rest is nothing without it
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True, exist_ok=True)
            library.save(self._folder, [])
            write_whole(self._folder / _NAME, name.encode())

    def close(self) -> None:
        with self._lock:
            self._open, self._postings, self._stamps = {}, None, {}

    def _reading[T](self, ask: Callable[[_Postings], T]) -> T:
        def answer() -> T:
            self._refresh()
            if not self._postings:
                segments = list(self._open.values())
                library = _library(self.name)
                reader = library.read(self._folder, [one.segment for one in segments])
                stamps = self._current_stamps()
                if any(stamps.get(file) != self._stamps.get(file) for file in library.CONTENTS):
                    raise ValueError("it keeps changing")  # the reader may be of a later generation
                self._postings = _Postings(segments, reader)
            return ask(self._postings)

        with self._lock, self._blaming_damage():
            return self._patiently(answer)

    @contextmanager
    def _segments(self) -> Iterator[list[OpenSegment]]:
        with self._lock, self._blaming_damage():
            self._patiently(self._refresh)
            yield list(self._open.values())

    @contextmanager
    def _blaming_damage(self) -> Iterator[None]:
        try:
            yield
        except DamagedIndexError, KeyboardInterrupt, SystemExit:
            raise
        except BaseException as error:  # unpickling raises anything, and a panic is no Exception
            self.close()
            if isinstance(error, OSError) and error.errno not in (errno.ENOENT, errno.EINVAL):
                raise  # a full disk, say: the index itself is sound
            raise DamagedIndexError(f"the search index is damaged ({error})") from error

    def _patiently[T](self, attempt: Callable[[], T]) -> T:
        """The writer may replace the table of contents, and delete segments, as they are read."""
        for _ in range(_TRIES):
            with suppress(OSError, ValueError):
                return attempt()
            self._stamps = {}
        return attempt()

    def _current_stamps(self) -> Stamps:
        """Less tantivy's locks, which reading makes."""
        return {file: one for file, one in stamps_in(self._folder).items() if file[0] != "."}

    def _refresh(self) -> None:
        if (stamps := self._current_stamps()) == self._stamps and stamps:
            return
        self._postings, known, self._stamps = None, self._open, {}
        current = {}
        for segment in _library(self.name).load(self._folder):
            if one := known.get(segment.name):
                one.update(segment, stamps)
            current[segment.name] = one or OpenSegment(self._folder, segment, stamps)
        self._open, self._stamps = current, stamps

    def _commit(self, segments: list[Segment]) -> None:
        library, kept = _library(self.name), {file for one in segments for file in one.stamps}
        library.save(self._folder, segments)
        self._postings, self._stamps = None, {}
        for file in self._current_stamps().keys() - kept - library.CONTENTS - {_NAME}:
            with suppress(OSError):  # Windows keeps what a search has open, until the next commit
                (self._folder / file).unlink()


def _library(name: str) -> Library:
    require_engine(name)
    return cast(Library, import_module(f"penchant_filters.search.{name}_files"))


def _without(segments: list[OpenSegment], keys: Indices) -> list[Segment]:
    after = (
        replace(one.segment, deleted=one.segment.deleted.union(one.rows_of(keys).tolist()))
        for one in segments
    )
    return [one for one in after if len(one.deleted) < one.rows]
