"""The Whoosh engine.

A key always means the same text, so a segment is never edited, only superseded. Merging, and
wiping deleted documents from disk, are both done by indexing a segment's live keys again.
"""

import errno
import math
import shutil
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from whoosh.index import TOC, clean_files

from penchant_filters.search.engine import Batch, DamagedIndexError
from penchant_filters.search.fields import Entry
from penchant_filters.search.matching import Columns, Matches, find_matches, thread_roots
from penchant_filters.search.query import Query
from penchant_filters.search.segments import (
    INDEX_NAME,
    OpenSegment,
    Segment,
    Terms,
    file_of,
    schema,
    stamp_of,
    storage,
    write_segment,
)
from penchant_profiles.text.terms import Floats, Indices

# Larger segments would search faster, but one deletion costs the rewriting of one segment.
SEGMENT_DOCUMENTS = 4000
SEGMENT_CHARACTERS = 16_000_000

_MERGE_FACTOR = 8
_CHARACTERS_PER_WORD = 6
_NO_KEYS = np.zeros(0, dtype=np.int64)


class _Postings:
    """The segments of one generation, as one."""

    def __init__(self, segments: list[OpenSegment]) -> None:
        self.segments = segments

    @cached_property
    def columns(self) -> Columns:
        table = np.concatenate([np.zeros((0, 5), np.int64), *(one.table for one in self.segments)])
        keys, lengths, written, messages, threads = table.T.copy()
        is_live = np.concatenate([np.zeros(0, bool), *(one.is_live for one in self.segments)])
        return Columns(keys, lengths, written, thread_roots(messages, threads), is_live)

    def counts(self, terms: Iterable[str]) -> Floats:
        wanted = Terms(terms)
        return np.concatenate([np.zeros(0), *(one.counts(wanted) for one in self.segments)])

    def terms(self, openings: Iterable[str]) -> set[str]:
        return {
            term for start in openings for one in self.segments for term in one.terms_from(start)
        }


class WhooshEngine:
    """An `Engine`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.RLock()
        self._open: dict[str, OpenSegment] = {}
        self._postings = _Postings([])
        self._generation = -1
        self._stamp: object = None

    def matches(self, query: Query) -> Matches:
        with self._segments():
            return find_matches(query, self._postings)

    def vocabulary(self, openings: Iterable[str], terms: Iterable[str]) -> dict[str, int]:
        holders: Counter[str] = Counter()
        starts, named = list(openings), Terms(terms)
        with self._segments() as segments:
            for one in segments:
                begun = Terms(term for start in starts for term in one.terms_from(start))
                holders.update(one.holders(named) | one.holders(begun))
        return holders

    def keys(self) -> Indices:
        with self._segments() as segments:
            for one in segments:  # only the writer asks, and it has the time
                one.check(trusting=False)
            return np.concatenate([_NO_KEYS, *(one.keys[one.is_live] for one in segments)])

    def add(self, entries: Iterable[Entry], staging: Path) -> Batch:
        return Batch(staging, write_segment(staging, entries))

    def commit(self, batch: Batch) -> None:
        if not (segment := batch.receipt).doc_count():
            return
        with self._segments() as segments:
            file_of(segment, batch.folder).replace(file_of(segment, self._folder))
            added = OpenSegment(self._folder, segment)
            self._open[segment.segment_id()] = added
            self._commit([*_without(segments, added.keys), segment])

    def remove(self, keys: Collection[int]) -> None:
        with self._segments() as segments:
            self._commit(_without(segments, np.array(list(keys), dtype=np.int64)))

    def untidy(self, *, purge: bool) -> list[list[int]]:
        groups = []
        tiers = defaultdict(list)
        with self._segments() as segments:
            for one in segments:
                keys = one.keys[one.is_live].tolist()
                characters = int(one.lengths.sum()) * _CHARACTERS_PER_WORD
                fullness = max(len(keys) / SEGMENT_DOCUMENTS, characters / SEGMENT_CHARACTERS)
                if purge and not one.is_live.all():
                    groups.append(keys)
                elif level := int(-math.log(fullness, _MERGE_FACTOR)) * (fullness < 1):
                    tiers[level].append(keys)
        for tier in tiers.values():
            if len(tier) >= _MERGE_FACTOR:
                groups.append([key for keys in tier for key in keys])
        return groups

    def reset(self) -> None:
        with self._lock:
            self.close()
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True, exist_ok=True)
            TOC.create(storage(self._folder), schema(), INDEX_NAME)

    def close(self) -> None:
        with self._lock:
            self._drop(list(self._open))
            self._stamp = None

    @contextmanager
    def _segments(self) -> Iterator[list[OpenSegment]]:
        with self._lock:
            try:
                self._refresh()
                yield list(self._open.values())
            except Exception as error:  # Whoosh raises whatever unpickling a bad file does
                self.close()
                if isinstance(error, OSError) and error.errno not in (errno.ENOENT, errno.EINVAL):
                    raise  # a full disk, say: the index itself is sound
                raise DamagedIndexError(f"the search index is damaged ({error})") from error

    def _refresh(self) -> None:
        # The writer may replace the table of contents, and delete segments, as they are opened.
        for _ in range(20):
            with suppress(FileNotFoundError):
                return self._read_contents()
        return self._read_contents()

    def _read_contents(self) -> None:
        stamp = {(path.name, stamp_of(path)) for path in self._folder.glob("*")}
        if stamp == self._stamp:
            return
        contents = TOC.read(storage(self._folder), INDEX_NAME)
        current = {segment.segment_id(): segment for segment in contents.segments}
        self._drop(self._open.keys() - current.keys())
        for name, segment in current.items():
            if name not in self._open:
                self._open[name] = OpenSegment(self._folder, segment)
            self._open[name].update(segment)
        self._postings = _Postings(list(self._open.values()))
        self._generation, self._stamp = contents.generation, stamp

    def _commit(self, segments: list[Segment]) -> None:
        files, generation = storage(self._folder), self._generation + 1
        TOC(schema(), segments, generation).write(files, INDEX_NAME)
        self._read_contents()
        clean_files(files, INDEX_NAME, generation, segments)

    def _drop(self, names: Collection[str]) -> None:
        for name in names:
            with suppress(Exception):
                self._open.pop(name).close()


def _without(segments: list[OpenSegment], keys: Indices) -> list[Segment]:
    for one in segments:
        for number in np.flatnonzero(np.isin(one.keys, keys)).tolist():
            one.segment.delete_document(number)
    return [one.segment for one in segments if one.segment.doc_count()]
