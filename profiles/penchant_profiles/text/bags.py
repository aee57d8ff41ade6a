"""Term counts for many documents at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.chunks import slots_of
from penchant_profiles.text.terms import (
    MAX_PHRASE_WORDS,
    Floats,
    Indices,
    Occurrences,
    TermIds,
    WordIds,
    find,
    occurrences,
)

TITLE_WEIGHT = 3.0
_SIEVE_BITS = 21
_HALF = np.uint64(32)


@dataclass(frozen=True, slots=True)
class Run:
    """Vectors laid end to end. Each ends in a gap, so no phrase spans two."""

    words: WordIds
    documents: Indices
    positions: Indices
    """Of each word in its document's text; negative in the title."""
    size: int

    @classmethod
    def of(cls, vectors: Sequence[Vector]) -> Run:
        lengths = np.array([len(vector.words) for vector in vectors], dtype=np.int64)
        titles = np.array([vector.title_length for vector in vectors], dtype=np.int64)
        words = np.concatenate([np.zeros(0, np.uint32), *(vector.words for vector in vectors)])
        text_starts = np.cumsum(lengths) - lengths + titles
        return cls(
            words,
            np.repeat(np.arange(len(vectors)), lengths),
            np.arange(len(words)) - np.repeat(text_starts, lengths),
            len(vectors),
        )


@dataclass(frozen=True, slots=True)
class Bags:
    """One row for each term of each document, ordered by term."""

    ids: TermIds
    documents: Indices
    counts: Floats
    """Logarithmic, so that a word on every line of a log file does not outweigh the rest."""
    occurrences: Indices
    lengths: NDArray[np.int8]
    starts: Indices
    """Where the term first stands in the run."""
    sizes: Floats
    """For each document, the sum of its words' counts."""


def bags_of(run: Run, half_life: float | None = None, longest: int = MAX_PHRASE_WORDS) -> Bags:
    """With `half_life`, a term that far into the text counts half as much as the first."""
    return _counted(run, occurrences(run.words, longest), half_life)


def bags_among(run: Run, terms: TermIds) -> Bags:
    """With the rows of these sorted terms only. A sieve spares the sorting of most other phrases;
    every word is needed for the sizes."""
    found, sieve = occurrences(run.words), np.zeros(1 << _SIEVE_BITS, bool)
    sieve[slots_of(terms, _SIEVE_BITS)] = True
    kept = np.flatnonzero(sieve.take(slots_of(found.ids, _SIEVE_BITS)) | (found.lengths == 1))
    bags = _counted(run, Occurrences(*(one.take(kept) for one in astuple(found))))
    rows = np.flatnonzero(find(terms, bags.ids)[0])
    columns = (one.name for one in fields(bags) if one.name != "sizes")
    return replace(bags, **{name: getattr(bags, name).take(rows) for name in columns})


def _counted(run: Run, found: Occurrences, half_life: float | None = None) -> Bags:
    order = _stable_order(found.ids)
    ids, starts = found.ids[order], found.starts[order]
    documents, positions = run.documents[starts], run.positions[starts]
    emphasis = np.where(positions < 0, TITLE_WEIGHT, 1.0)
    if half_life:
        emphasis *= half_life / (half_life + np.maximum(positions, 0))
    is_first = np.ones(len(ids), dtype=bool)
    is_first[1:] = (ids[1:] != ids[:-1]) | (documents[1:] != documents[:-1])
    firsts = np.flatnonzero(is_first)
    counts = np.log2(1 + np.add.reduceat(emphasis, firsts))
    lengths = found.lengths[order[firsts]]
    return Bags(
        ids[firsts],
        documents[firsts],
        counts,
        np.diff(firsts, append=len(ids)),
        lengths,
        starts[firsts],
        sum_by(documents[firsts], counts * (lengths == 1), run.size),
    )


def _stable_order(ids: TermIds) -> Indices:
    """numpy vectorises neither a stable sort nor, much, any that gives places. So each place is
    sorted along with a number of 32 bits: a word's id, or a phrase's rank."""
    is_word = ids >> _HALF == 0
    words, phrases = np.flatnonzero(is_word), np.flatnonzero(~is_word)
    phrases = phrases.take(np.argsort(ids.take(phrases)))
    ranks = np.cumsum(np.diff(ids.take(phrases), prepend=ids[:1]) != 0, dtype=np.uint64)
    parts = (ids.take(words), words), (ranks, phrases)
    packed = [np.sort(numbers << _HALF | places.view(np.uint64)) for numbers, places in parts]
    return np.concatenate(packed).view(np.int64) & 0xFFFFFFFF


def sum_by(groups: Indices, values: NDArray[np.integer | np.floating], size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64)
