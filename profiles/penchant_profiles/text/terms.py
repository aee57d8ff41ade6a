"""Terms are words and phrases of two or three words, each named by one 64-bit number."""

from collections.abc import Collection

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from penchant_profiles.text.words import GAP, LINK

type WordIds = NDArray[np.uint32]
type TermIds = NDArray[np.uint64]
type Indices = NDArray[np.int64]
type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]

MAX_PHRASE_WORDS = 3
_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses nothing


class Occurrences(Struct, frozen=True):
    """Every occurrence of a term in a run of words."""

    ids: TermIds
    starts: Indices
    lengths: NDArray[np.int8]


def occurrences(words: WordIds, longest: int = MAX_PHRASE_WORDS) -> Occurrences:
    """A phrase begins and ends with a content word and has no gap inside."""
    is_content = words > LINK
    starts = [np.flatnonzero(is_content), np.flatnonzero(is_content[:-1] & is_content[1:])]
    starts.append(np.flatnonzero(is_content[:-2] & (words[1:-1] != GAP) & is_content[2:]))
    del starts[longest:]
    return Occurrences(
        np.concatenate([run_ids(words, at, length) for length, at in enumerate(starts, 1)]),
        np.concatenate(starts),
        np.repeat(np.arange(1, longest + 1, dtype=np.int8), [len(at) for at in starts]),
    )


def run_ids(words: WordIds, starts: Indices, length: int) -> TermIds:
    """The ids of the runs of `length` words at `starts`. One word's id is its own."""
    ids = words[starts].astype(np.uint64)
    for offset in range(1, length):
        ids = joined(ids, words[starts + offset])
    return ids


def joined(ids: TermIds, others: NDArray[np.unsignedinteger]) -> TermIds:
    """One number for each pair."""
    pairs: TermIds = ids * _MIX + others
    return pairs


def find(table: NDArray[np.integer], ids: NDArray[np.integer]) -> tuple[Mask, Indices]:
    """Which of `ids` are in the sorted `table`, and where those are."""
    if not len(table):
        return np.zeros(len(ids), dtype=bool), np.zeros(0, dtype=np.int64)
    places = np.minimum(np.searchsorted(table, ids), len(table) - 1)
    is_found = table[places] == ids
    return is_found, places[is_found]


def look_up(
    table: TermIds, values: NDArray[np.floating], ids: TermIds, missing: float = 0
) -> Floats:
    is_found, places = find(table, ids)
    result = np.full(len(ids), float(missing))
    result[is_found] = values[places]
    return result


def is_among(keys: Indices, others: Collection[int] | Indices) -> Mask:
    """Keys lie close together, so a table is quickest. numpy's other way imports `numpy.ma`."""
    table = others if isinstance(others, np.ndarray) else np.fromiter(others, np.int64)
    return np.isin(keys, table, kind="table")


def without(keys: Indices, others: Indices) -> Indices:
    return keys[~np.isin(keys, others)]
