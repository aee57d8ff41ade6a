"""The language of every chunk of many documents. Most are told to be English without a look."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.text.chunks import Chunks, slots_of
from penchant_profiles.text.languages import (
    EMPTY_WORDS,
    FALLBACK,
    FOREIGN_CLUES,
    LANGUAGES,
    clues_needed,
    passages,
)
from penchant_profiles.text.terms import Indices, Mask, TermIds, find

_SIEVE_BITS = 18


def languages_in(
    documents: Sequence[tuple[str, str]], chunks: Chunks
) -> tuple[NDArray[np.uint8], Indices, list[frozenset[str]]]:
    """From titles and texts: each chunk's place among the languages, the places where a passage
    ends, and each document's languages."""
    spoken = np.full(len(chunks.hashes), LANGUAGES.index(FALLBACK), np.uint8)
    languages, breaks = [frozenset([FALLBACK])] * len(documents), []
    for place in np.flatnonzero(_may_be_foreign(chunks)).tolist():
        its_languages, sizes = zip(*passages(*documents[place]), strict=True)
        start, end = chunks.bounds[[2 * place, 2 * place + 2]]
        spoken[start:end] = np.repeat(list(map(LANGUAGES.index, its_languages)), sizes)
        breaks += (start + np.cumsum(sizes)).tolist()
        languages[place] = frozenset(its_languages)
    return spoken, np.array(breaks, np.int64), languages


def _may_be_foreign(chunks: Chunks) -> Mask:
    """For each document, whether it has enough different stop words of one other language."""
    clues, speakers, sieve = _foreign_clues()
    places = np.flatnonzero(sieve.take(slots_of(chunks.hashes, _SIEVE_BITS)))
    is_clue, found = find(clues, chunks.hashes[places])
    bounds = chunks.bounds[::2]
    owners = bounds.searchsorted(places[is_clue], side="right") - 1
    _, firsts = np.unique(owners * len(clues) + found, return_index=True)
    votes = np.zeros((len(bounds) - 1, len(LANGUAGES)), np.int64)
    np.add.at(votes, owners[firsts], speakers[found[firsts]])
    is_enough: Mask = votes.max(axis=1) >= list(map(clues_needed, np.diff(bounds).tolist()))
    return is_enough


@cache
def _foreign_clues() -> tuple[TermIds, Indices, Mask]:
    """Their hashes, the languages that have each, and a sieve that lets few others through."""
    chunks = Chunks(" ".join(EMPTY_WORDS[one] & FOREIGN_CLUES) for one in LANGUAGES)
    clues, rows = np.unique(chunks.hashes, return_inverse=True)
    speakers = np.zeros((len(clues), len(LANGUAGES)), np.int64)
    speakers[rows, np.arange(len(LANGUAGES)).repeat(np.diff(chunks.bounds))] = 1
    sieve = np.zeros(1 << _SIEVE_BITS, bool)
    sieve[slots_of(clues, _SIEVE_BITS)] = True
    return clues, speakers, sieve
