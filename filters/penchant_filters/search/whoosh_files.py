"""The Whoosh engine: a `Library`.

A search reads the blocks of postings itself. Whoosh's own scoring is a Python call for each match,
and importing it takes longer than a search.
"""

import mmap
import pickle
import struct
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from penchant_filters.search.entries import Entries
from penchant_filters.search.lexicon import Lexicon, Wanted, holders_in
from penchant_filters.search.segments import Segment, write_whole
from penchant_profiles.text.terms import Floats, Indices
lazy from penchant_filters.search.whoosh_writing import write_contents, write_segment

_SEGMENTS, _WHOOSHS_OWN = "segments.json", "_MAIN_0.toc"
CONTENTS = frozenset([_SEGMENTS, _WHOOSHS_OWN])


def write(folder: Path, entries: Entries) -> str:
    name, lexicon = write_segment(folder, entries)
    (folder / f"{name}.terms").write_bytes(lexicon)
    return name


def save(folder: Path, segments: Sequence[Segment]) -> None:
    (folder / _WHOOSHS_OWN).unlink(missing_ok=True)
    write_contents(folder, segments)
    write_whole(folder / _SEGMENTS, msgspec.json.encode(segments))


def load(folder: Path) -> list[Segment]:
    return msgspec.json.decode((folder / _SEGMENTS).read_bytes(), type=list[Segment])


def read(folder: Path, segments: Sequence[Segment]) -> _Reader:
    return _Reader([_Files(folder, one) for one in segments])


class _Files:
    def __init__(self, folder: Path, segment: Segment) -> None:
        self.rows, self._path = segment.rows, folder / f"{segment.name}.seg"
        with self._path.with_suffix(".terms").open("rb") as file:
            self.lexicon = Lexicon(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))

    def blocks(self, wanted: Wanted) -> list[tuple[Sequence[int], Sequence[int], None]]:
        """For each term, the gaps between its rows, and its counts."""
        blocks = []
        if spans := [span for span in self.lexicon.find(wanted) if span]:
            postings = self._postings
            with self._path.open("rb", buffering=0) as file:
                for span in spans:
                    rows = self.lexicon.rows[span.start : span.stop].tolist()
                    file.seek(postings + (first := rows[0][1]))
                    data = file.read(rows[-1][2] - first)
                    blocks += [pickle.loads(data[a - first : b - first]) for _, a, b, _ in rows]
        return blocks

    @cached_property
    def _postings(self) -> int:
        """Where they begin in the compound file, which opens with the place of its directory."""
        with self._path.open("rb") as file:
            file.seek(*struct.unpack("!q", file.read(8)))
            return int(pickle.load(file)[f"{self._path.stem}.pst"]["offset"])


class _Reader:
    def __init__(self, segments: list[_Files]) -> None:
        self._segments = segments

    def counts(self, terms: Sequence[str], openings: Sequence[str]) -> Floats:
        wanted, counts = Wanted(terms, openings), [np.zeros(0)]
        for one in self._segments:
            if blocks := one.blocks(wanted):
                gaps, weights, _ = zip(*blocks, strict=True)
                rows = _joined(gaps).cumsum()
                if len(blocks) > 1:
                    sizes = np.array(list(map(len, gaps)))
                    rows[sizes[0] :] -= np.repeat(rows[sizes.cumsum()[:-1] - 1], sizes[1:])
                counts.append(np.bincount(rows, _joined(weights), one.rows).astype(float))
            else:
                counts.append(np.zeros(one.rows))
        return np.concatenate(counts)

    def holders(self, terms: Sequence[str], openings: Sequence[str]) -> dict[str, int]:
        return holders_in((one.lexicon for one in self._segments), Wanted(terms, openings))


def _joined(runs: Sequence[Any]) -> Indices:
    if set(map(type, runs)) == {bytes}:
        return np.frombuffer(b"".join(runs), np.uint8).astype(np.int64)
    return np.fromiter(chain.from_iterable(runs), np.int64)
