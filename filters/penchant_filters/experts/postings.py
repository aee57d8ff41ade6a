"""Which documents have a word among their author's own.

The search index will not do: it holds what a mail quotes, and the names of its recipients.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.bags import Run
from penchant_profiles.text.languages import LANGUAGES
from penchant_profiles.text.terms import Floats, Indices, Mask, WordIds
from penchant_profiles.text.words import LINK

_IN_TITLE, _COUNT = 0x80, 0x7F


class Postings(Struct, frozen=True):
    keys: Indices
    lengths: Indices
    """Of each document's text, in words that can be terms."""
    languages: Indices
    """Of each document; see `language_bits`."""
    words: WordIds
    starts: Indices
    """Where each word's postings begin, and at last where they end."""
    places: NDArray[np.uint32]
    """Among the keys."""
    marks: NDArray[np.uint8]
    """How often the word is in the text, with the top bit set if it is in the title."""

    @classmethod
    def of(cls, batches: Iterable[Mapping[int, Vector]]) -> Self:
        keys: list[int] = []
        languages: list[int] = []
        lengths, entries = [np.zeros(0, np.int64)], [np.zeros(0, np.uint64)]
        for batch in batches:
            run = Run.of(list(batch.values()))
            is_word = run.words > LINK
            documents, in_text = run.documents[is_word], run.positions[is_word] >= 0
            pairs = run.words[is_word].astype(np.int64) << 24 | (documents + len(keys))
            uses = np.sort(pairs << 1 | in_text)  # those in the title come first
            firsts = np.flatnonzero(np.diff(uses >> 1, prepend=-1))
            pairs, in_texts = uses[firsts] >> 1, np.add.reduceat(uses & 1, firsts)
            marks = np.minimum(in_texts, _COUNT) | _IN_TITLE * (uses[firsts] & 1 == 0)
            entries.append(pairs.astype(np.uint64) << 8 | marks.astype(np.uint64))
            lengths.append(np.bincount(documents[in_text], minlength=run.size))
            keys += batch
            languages += [language_bits(vector.languages) for vector in batch.values()]
        spoken = np.array(languages, np.int64)
        return cls(np.array(keys, np.int64), np.concatenate(lengths), spoken, *_unpacked(entries))

    def find(self, word: int) -> tuple[NDArray[np.uint32], Floats, Mask]:
        """The places of the documents that have it: how often in the text, and if in the title."""
        at = int(np.searchsorted(self.words, np.uint32(word)))
        is_known = at < len(self.words) and self.words[at] == word
        span = slice(self.starts[at], self.starts[at + is_known])
        marks = self.marks[span]
        return self.places[span], (marks & _COUNT).astype(np.float64), marks >= _IN_TITLE

    def holders(self, words: WordIds) -> Indices:
        """How many documents have each."""
        holders: Indices = self._ends(words) - self.starts[self.words.searchsorted(words)]
        return holders

    def only(self, is_kept: Mask) -> Postings:
        """No word stays that only the other documents had."""
        if is_kept.all():
            return self
        stays = is_kept[self.places]
        starts = self.starts - np.flatnonzero(~stays).searchsorted(self.starts)
        is_used, numbers = np.diff(starts) > 0, (np.cumsum(is_kept) - 1).astype(np.uint32)
        return Postings(
            self.keys[is_kept],
            self.lengths[is_kept],
            self.languages[is_kept],
            self.words[is_used],
            starts[np.append(is_used, True)],
            numbers[self.places[stays]],
            self.marks[stays],
        )

    def plus(self, added: Postings) -> Postings:
        """Each added posting goes after its word's others, so that nothing large is sorted."""
        words, ends = np.union1d(self.words, added.words), self._ends(added.words)
        at = ends.repeat(np.diff(added.starts))
        return Postings(
            np.append(self.keys, added.keys),
            np.append(self.lengths, added.lengths),
            np.append(self.languages, added.languages),
            words,
            np.append(0, self._ends(words) + added._ends(words)),
            np.insert(self.places, at, added.places + len(self.keys)),
            np.insert(self.marks, at, added.marks),
        )

    def _ends(self, words: WordIds) -> Indices:
        """Where their postings end, or would."""
        ends: Indices = self.starts[self.words.searchsorted(words, "right")]
        return ends


@cache
def language_bits(languages: frozenset[str]) -> int:
    return sum(1 << place for place, language in enumerate(LANGUAGES) if language in languages)


def _unpacked(
    parts: list[NDArray[np.uint64]],
) -> tuple[WordIds, Indices, NDArray[np.uint32], NDArray[np.uint8]]:
    entries = np.concatenate(parts)
    parts.clear()
    entries.sort()
    low, words = entries.astype("<u8", copy=False).view("<u4").reshape(-1, 2).T
    starts = np.flatnonzero(np.append(len(words) > 0, words[1:] != words[:-1]))
    return words[starts], np.append(starts, len(words)), low >> 8, low.astype(np.uint8)
