"""The collection's words, by the rows of its catalogue."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from penchant_filters.experts.catalogue import Catalogue
from penchant_filters.experts.postings import Postings, language_bits
from penchant_profiles.text.analyser import EMPTY_VECTOR, Vector, readings
from penchant_profiles.text.bags import Run
from penchant_profiles.text.languages import LANGUAGES
from penchant_profiles.text.terms import Floats, Indices, Mask, WordIds
from penchant_profiles.text.words import LINK

type Phrase = tuple[int, ...]
"""Word ids, with gaps as in a vector."""

_BATCH = 1000


class Uses(NamedTuple):
    rows: Indices
    in_text: Floats
    """How many times."""
    in_title: Mask

    def only(self, is_kept: Mask) -> Uses:
        if is_kept.all():
            return self
        return Uses(self.rows[is_kept], self.in_text[is_kept], self.in_title[is_kept])


class Library:
    def __init__(
        self,
        catalogue: Catalogue,
        parts: Sequence[Postings],
        read: Callable[[list[int]], dict[int, Vector]],
    ) -> None:
        """The parts may hold documents that have left the catalogue."""
        self.catalogue, self._read = catalogue, read
        self.size = len(catalogue.keys)
        self._parts = [(part, catalogue.rows_of(part.keys)) for part in parts]
        self.lengths, self._languages = np.zeros(self.size), np.zeros(self.size, np.int64)
        for part, rows in self._parts:
            self.lengths[rows[rows >= 0]] = part.lengths[rows >= 0]
            self._languages[rows[rows >= 0]] = part.languages[rows >= 0]
        self.usual_length = self.lengths.sum() / max(self.size, 1)
        self._spoken = int(np.bitwise_or.reduce(self._languages))

    def readings(self, text: str) -> dict[Phrase, int]:
        """Its words as each language stems them, with the bits of those languages."""
        found: defaultdict[Phrase, int] = defaultdict(int)
        for language in LANGUAGES:
            if (bit := language_bits(frozenset([language]))) & self._spoken:
                for phrase in readings(text, [language]):
                    found[phrase] |= bit
        return dict(found)

    def are_in(self, languages: int, rows: Indices) -> Mask:
        """Whether each has text in any of them."""
        return self._languages[rows] & languages > 0

    def uses(self, word: int) -> Uses:
        found = []
        for part, rows in self._parts:
            places, in_text, in_title = part.find(word)
            found.append((rows[places], in_text, in_title))
        uses = Uses(*map(np.concatenate, zip(*found, strict=True)))
        return uses.only(uses.rows >= 0)

    def rarity(self, words: WordIds) -> Floats:
        """The inverse document frequency, as BM25 has it."""
        rarity: Floats = np.log((self.size + 1) / (self.holders(words) + 0.5))
        return rarity

    def holders(self, words: WordIds) -> Indices:
        counts: Indices = np.sum([part.holders(words) for part, _ in self._parts], axis=0)
        return np.minimum(counts, self.size)

    def holding(self, text: str) -> Mask:
        """The documents that have all its words, by any reading."""
        has_them = np.zeros(self.size, np.bool_)
        for phrase in self.readings(text):
            has_them[self.holding_all(phrase)] = True
        return has_them

    def holding_all(self, phrase: Phrase) -> Indices:
        words = {word for word in phrase if word > LINK}
        counts = np.bincount(np.concatenate([self.uses(word).rows for word in words]))
        return np.flatnonzero(counts == len(words))

    def phrase_uses(self, phrase: Phrase, among: Indices) -> Uses:
        """In those of the rows that have the words side by side."""
        in_text, in_title = np.zeros(len(among)), np.zeros(len(among), np.bool_)
        for start in range(0, len(among), _BATCH):
            run = Run.of(self.vectors(among[start : start + _BATCH]))
            at = np.flatnonzero(run.words[: max(len(run.words) - len(phrase) + 1, 0)] == phrase[0])
            for offset, word in enumerate(phrase):
                at = at[run.words[at + offset] == word]
            places, is_titled = start + run.documents[at], run.positions[at] < 0
            np.add.at(in_text, places[~is_titled], 1)
            in_title[places[is_titled]] = True
        return Uses(among, in_text, in_title).only(in_title | (in_text > 0))

    def vectors(self, rows: Indices) -> list[Vector]:
        keys = self.catalogue.keys[rows].tolist()
        found = self._read(keys)
        return [found.get(key, EMPTY_VECTOR) for key in keys]


def best(scores: Floats, count: int) -> Indices:
    """The places of the highest scores above nought, highest first."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]
