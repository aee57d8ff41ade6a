"""A segment: some documents' postings, in a library's files, and two arrays of Penchant's own."""

import os
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
from msgspec import Struct

from penchant_filters.search.entries import COLUMNS, Entries
from penchant_filters.search.pairs import Pairs, pair_bits
from penchant_profiles.text.terms import Floats, Indices

_TABLE, _PAIRS = ".keys", ".pairs"

type Stamps = dict[str, tuple[int, int]]
"""The size and the time of each file in a folder."""


class Segment(Struct, frozen=True):
    name: str
    rows: int
    words: int
    stamps: Stamps
    checksums: dict[str, int]
    deleted: frozenset[int] = frozenset()


class Reader(Protocol):
    """The postings of some segments, with their rows numbered through. Deleted ones count."""

    def counts(self, terms: Sequence[str], openings: Sequence[str]) -> Floats:
        """How often each row has any of the terms, or any that begins so."""

    def holders(self, terms: Sequence[str], openings: Sequence[str]) -> dict[str, int]:
        """How many rows have each of those."""


class Library(Protocol):
    """What differs between the engines. A module is one."""

    CONTENTS: frozenset[str]
    """The files that list the segments."""

    def write(self, folder: Path, entries: Entries) -> str:
        """Makes the files of one segment in an empty folder, each with the name that it returns
        in its own."""

    def save(self, folder: Path, segments: Sequence[Segment]) -> None:
        """Replaces the table of contents in one step."""

    def load(self, folder: Path) -> list[Segment]: ...

    def read(self, folder: Path, segments: Sequence[Segment]) -> Reader: ...


def write_segment(library: Library, folder: Path, entries: Entries) -> Segment:
    if not (rows := len(entries.table)):
        return Segment("", 0, 0, {}, {})
    name = library.write(folder, entries)
    (folder / f"{name}{_TABLE}").write_bytes(entries.table.astype("<i8").tobytes())
    (folder / f"{name}{_PAIRS}").write_bytes(pair_bits(entries.initials, rows))
    stamps = {file: stamp for file, stamp in stamps_in(folder).items() if name in file}
    for file in stamps:
        _flush(folder / file)
    checksums = {file: _checksum(folder / file) for file in stamps}
    return Segment(name, rows, int(entries.table[:, 1].sum()), stamps, checksums)


def stamps_in(folder: Path) -> Stamps:
    with os.scandir(folder) as files:
        return {file.name: ((status := file.stat()).st_size, status.st_mtime_ns) for file in files}


def write_whole(path: Path, data: bytes) -> None:
    """A reader, or the next start after a power cut, finds either the old file or the new."""
    (draft := path.with_suffix(".new")).write_bytes(data)
    _flush(draft)
    draft.replace(path)


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


class OpenSegment:
    """Not thread-safe."""

    def __init__(self, folder: Path, segment: Segment, stamps: Stamps) -> None:
        self._folder = folder
        self._checked: Stamps = {}
        self.update(segment, stamps)
        table = np.fromfile(folder / f"{segment.name}{_TABLE}", dtype="<i8")
        self.table = table.reshape(segment.rows, COLUMNS)
        self.keys: Indices = self.table[:, 0]
        self.span = int(self.keys.min()), int(self.keys.max())
        self.pairs = Pairs(folder / f"{segment.name}{_PAIRS}", segment.rows)

    def update(self, segment: Segment, stamps: Stamps) -> None:
        """Takes on the deletions of a later version of the same segment."""
        self.segment = segment
        self.is_live = np.ones(segment.rows, dtype=bool)
        self.is_live[list(segment.deleted)] = False
        self.check(stamps)

    def check(self, stamps: Stamps, *, trusting: bool = True) -> None:
        """Most damage would be read as other postings. A search has no time to sum every file,
        so it trusts one that has not been touched since it was written."""
        for file, original in self.segment.stamps.items():
            if not (stamp := stamps.get(file)):
                raise FileNotFoundError(2, f"{file} is missing")
            if stamp != self._checked.get(file) and not (trusting and stamp == original):
                if _checksum(self._folder / file) != self.segment.checksums[file]:
                    raise ValueError(f"{file} has changed")
                self._checked[file] = stamp

    def rows_of(self, keys: Indices) -> Indices:
        """The live ones. Most segments are ruled out by their first and last key."""
        near = keys[(self.span[0] <= keys) & (keys <= self.span[1])]
        return np.flatnonzero(np.isin(self.keys, near) & self.is_live) if len(near) else near


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, 1 << 20), b""):
            checksum = zlib.crc32(block, checksum)
    return checksum
