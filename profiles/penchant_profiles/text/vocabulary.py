"""Gives each different word a number, so that it is analysed once and counted in numpy."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.text.chunks import Chunks, slots_of, spread
from penchant_profiles.text.languages import (
    FALLBACK,
    LANGUAGES,
)
from penchant_profiles.text.memo import Memo, forgettable
from penchant_profiles.text.spoken import languages_in
from penchant_profiles.text.terms import Indices, WordIds
from penchant_profiles.text.words import PUNCTUATION, Word, is_address, token_words, tokens_of

_SLOT_BITS = 19
_TOKENS = 200_000
_MOST_WORDS = 120_000
_MOST_NUMBERS = 4_000_000
_NUMBER_BYTES = 4


class Numbered(NamedTuple):
    """The words of some documents, laid end to end. Each passage ends in punctuation."""

    numbers: NDArray[np.int32]
    bounds: Indices
    """Where each title and each text begins, and the last one ends."""
    languages: list[frozenset[str]]


class Words:
    """By number. It only grows, so a number stays good for whoever has one."""

    def __init__(self) -> None:
        self.all, self.languages, self._ids = (
            [PUNCTUATION],
            [FALLBACK],
            array("I", [PUNCTUATION.id]),
        )
        self._numbers = defaultdict[str, dict[Word, bytes]](dict)

    def number(self, language: str, word: Word) -> bytes:
        known = self._numbers[language]
        if not (number := known.get(word)):
            number = known[word] = len(self.all).to_bytes(_NUMBER_BYTES, "little")
            self.all.append(word)
            self.languages.append(language)
            self._ids.append(word.id)
        return number

    def ids(self, numbers: NDArray[np.int32]) -> WordIds:
        return np.frombuffer(self._ids, np.uint32).take(numbers)


class Vocabulary:
    """Not thread-safe; see `borrowed`. A chunk's hash has one slot, which holds where the numbers
    of its words lie. If another chunk has taken the slot, it is analysed again."""

    def __init__(self) -> None:
        self.words = Words()
        self._numbers = bytearray(_NUMBER_BYTES)  # the first is that of punctuation
        self._hashes = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._spans = np.zeros(1 << _SLOT_BITS, np.int64)  # a start and a size, 32 bits each
        self._tokens = cache(partial(_token_memo, self.words))

    @property
    def is_full(self) -> bool:
        numbers = len(self._numbers) // _NUMBER_BYTES
        return len(self.words.all) > _MOST_WORDS or numbers > _MOST_NUMBERS

    def number(self, documents: Sequence[tuple[str, str]]) -> Numbered:
        """From each one's normalised title and text."""
        chunks = Chunks(chain.from_iterable(documents))
        spoken, breaks, languages = languages_in(documents, chunks)
        spans = self._spans_of(chunks, spoken)
        breaks = np.sort(np.append(breaks, chunks.bounds[1:]))
        spans = np.insert(spans, breaks, 1)
        sizes = spans & 0xFFFFFFFF
        numbers = np.frombuffer(self._numbers, "<i4").take(spread(spans >> 32, sizes))
        # An empty title shares its break with the text before it, and either will do for both.
        bounds = chunks.bounds + breaks.searchsorted(chunks.bounds, side="right")
        bounds[0] = 0
        return Numbered(numbers, np.append(0, sizes.cumsum())[bounds], languages)

    def _spans_of(self, chunks: Chunks, spoken: NDArray[np.uint8]) -> Indices:
        hashes = chunks.hashes + (spoken.astype(np.uint64) << np.uint64(60))
        slots = slots_of(hashes, _SLOT_BITS)
        spans = self._spans.take(slots)
        unknown = np.flatnonzero(self._hashes.take(slots) != hashes)
        _, firsts, copies = np.unique(hashes[unknown], return_index=True, return_inverse=True)
        new = unknown[firsts]
        new_spans = self._analysed(chunks.at(new), spoken[new])
        self._hashes[slots[new]], self._spans[slots[new]] = hashes[new], new_spans
        spans[unknown] = new_spans[copies]
        return spans

    def _analysed(self, chunks: list[str], spoken: NDArray[np.uint8]) -> Indices:
        """Those that are treated alike are split together. Most tokens are known already."""
        is_ascii, addresses = (
            np.fromiter(map(one, chunks), bool) for one in (str.isascii, is_address)
        )
        kinds, spans = 4 * spoken + 2 * addresses + is_ascii, np.zeros(len(chunks), np.int64)
        for kind in set(kinds.tolist()):
            is_alike = kinds == kind
            tokens = tokens_of("\n".join([*compress(chunks, is_alike.tolist()), ""]))
            known = self._tokens(LANGUAGES[kind // 4], bool(kind & 2))
            numbers = b"".join(map(known.__getitem__, tokens))
            ends = np.flatnonzero(np.frombuffer(numbers, "<i4") < 0)
            sizes = np.diff(ends, prepend=-1) - 1
            spans[is_alike] = (len(self._numbers) // _NUMBER_BYTES + ends - sizes) << 32 | sizes
            self._numbers += numbers
        return spans


_spare = forgettable(list[Vocabulary]())


@contextmanager
def borrowed() -> Iterator[Vocabulary]:
    """The last one that was used, unless another thread has it."""
    try:
        vocabulary = _spare.pop()
    except IndexError:
        vocabulary = Vocabulary()
    yield vocabulary
    if not vocabulary.is_full:
        _spare[:] = [vocabulary]


def _token_memo(words: Words, language: str, in_address: bool) -> Memo[bytes]:
    """From a token to its words' numbers. A line break comes to -1."""

    def numbers(token: str) -> bytes:
        if token == "\n":
            return b"\xff" * _NUMBER_BYTES
        found = token_words(language, in_address, token)
        return b"".join([words.number(language, word) for word in found])

    return Memo(numbers, _TOKENS)
