"""The Whoosh index: add, remove, and scored matches for a query.

A key always means the same text, so a segment is never edited, only superseded. Merging, and
wiping deleted documents from disk, are both done by indexing a segment's live keys again.
"""

import errno
import math
import shutil
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from whoosh.index import TOC, clean_files

from penchant_filters.search.query import Query
from penchant_filters.search.segments import (
    INDEX_NAME,
    OpenSegment,
    Segment,
    file_of,
    schema,
    storage,
)
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Floats, Indices

# Larger segments would search faster, but one deletion costs the rewriting of one segment.
SEGMENT_DOCUMENTS = 4000
SEGMENT_CHARACTERS = 16_000_000

_K1, _B = 1.2, 0.75
_MERGE_FACTOR = 8
_CHARACTERS_PER_WORD = 6
_NO_KEYS = np.zeros(0, dtype=np.int64)


class DamagedIndexError(PenchantError):
    pass


@dataclass(frozen=True, slots=True)
class Matches:
    keys: Indices
    scores: Floats


class Index:
    """Any number of processes may read; the caller sees to it that only one writes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.RLock()
        self._open: dict[str, OpenSegment] = {}
        self._generation = -1

    def matches(self, query: Query) -> Matches:
        """Every document that has all the words, with its BM25 score."""
        with self._segments() as segments:
            if not segments or not query.words:
                return Matches(_NO_KEYS, np.zeros(0))
            is_match = np.concatenate([segment.is_live for segment in segments])
            lengths = np.concatenate([segment.lengths for segment in segments])
            total = int(is_match.sum())
            damping = _K1 * (1 - _B + _B * lengths / max(lengths[is_match].mean(), 1))
            scores = np.zeros(len(lengths))
            for terms in query.words.values():
                counts = np.concatenate([segment.counts(terms) for segment in segments])
                holders = np.count_nonzero(counts)
                rarity = np.log1p((total - holders + 0.5) / (holders + 0.5))
                scores += rarity * counts * (_K1 + 1) / (counts + damping)
                is_match &= counts > 0
            keys = np.concatenate([segment.keys for segment in segments])
            return Matches(keys[is_match], scores[is_match])

    def keys(self) -> Indices:
        with self._segments() as segments:
            return np.concatenate([_NO_KEYS, *(one.keys[one.is_live] for one in segments)])

    def add(self, segment: Segment, staging: Path) -> None:
        """Takes in a segment from `write_segment`. It supersedes other copies of its keys."""
        with self._segments() as segments:
            file_of(segment, staging).replace(file_of(segment, self._folder))
            added = OpenSegment(self._folder, segment)
            self._open[segment.segment_id()] = added
            self._commit([*_without(segments, added.keys), segment])

    def remove(self, keys: Collection[int]) -> None:
        with self._segments() as segments:
            self._commit(_without(segments, np.array(list(keys), dtype=np.int64)))

    def untidy(self, *, purge: bool) -> list[list[int]]:
        """Groups of keys to index again: of many small segments, and of those with deletions."""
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
        contents = TOC.read(storage(self._folder), INDEX_NAME)
        current = {segment.segment_id(): segment for segment in contents.segments}
        self._drop(self._open.keys() - current.keys())
        for name, segment in current.items():
            if name not in self._open:
                self._open[name] = OpenSegment(self._folder, segment)
            self._open[name].update(segment)
        self._generation = contents.generation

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
