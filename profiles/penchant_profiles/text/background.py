"""How common words are in general."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from msgspec import Struct
lazy import wordfreq

from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats, TermIds, look_up
from penchant_profiles.text.words import stem, word_id

_WORDFREQ_CODES = {"no": "nb"}
_SMALL_LIST_END = 1e-6
_RAREST_LISTED = 1e-7  # below this wordfreq lists mostly names and misspellings


class Background(Struct, frozen=True):
    """Word probabilities by word id."""

    ids: TermIds
    probabilities: Floats

    def of(self, words: TermIds) -> Floats:
        """An unseen word is as rare as the rarest that is listed."""
        return look_up(self.ids, self.probabilities, words, float(self.probabilities.min()))


def general_frequencies(language: str, rarest: float = 0) -> dict[str, float]:
    # Not `get_frequency_list`, which keeps up to 70 MB for each language.
    lists = wordfreq.available_languages("small" if rarest > _SMALL_LIST_END else "best")
    path = lists[_WORDFREQ_CODES.get(language, language)]
    frequencies: dict[str, float] = {}
    for centibels, words in enumerate(wordfreq.read_cBpack(path)):
        if (frequency := 10 ** (-centibels / 100)) >= rarest:
            frequencies.update(dict.fromkeys(words, frequency))
    return frequencies


def highest(parts: Sequence[Background]) -> Background:
    """A word is as common as it is in the language where it is commonest."""
    ids, rows = np.unique(np.concatenate([part.ids for part in parts]), return_inverse=True)
    most = np.zeros(len(ids))
    np.maximum.at(most, rows, np.concatenate([part.probabilities for part in parts]))
    return Background(ids, most)


@cache
def general_background(language: str) -> Background:
    return by_stem(general_frequencies(language, _RAREST_LISTED), language)


def by_stem(frequencies: Mapping[str, float], language: str) -> Background:
    stems = np.array([word_id(stem(word, language)) for word in frequencies], np.uint64)
    ids, rows = np.unique(stems, return_inverse=True)
    return Background(ids, sum_by(rows, np.fromiter(frequencies.values(), float), len(ids)))
