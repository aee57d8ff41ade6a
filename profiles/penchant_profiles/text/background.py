"""How common words are in general."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from penchant_profiles.text.terms import Floats, TermIds, look_up
from penchant_profiles.text.words import stem, word_id

_WORDFREQ_CODES = {"no": "nb"}
_RAREST_LISTED = 1e-7  # below this wordfreq lists mostly names and misspellings


@dataclass(frozen=True, slots=True)
class Background:
    """Word probabilities by word id."""

    ids: TermIds
    probabilities: Floats

    def of(self, words: TermIds) -> Floats:
        """An unseen word is as rare as the rarest that is listed."""
        return look_up(self.ids, self.probabilities, words, float(self.probabilities.min()))


def general_frequencies(language: str, rarest: float = 0) -> dict[str, float]:
    import wordfreq  # slow to import, and only needed to fit a model

    frequencies: dict[str, float] = {}
    for centibels, words in enumerate(
        wordfreq.get_frequency_list(_WORDFREQ_CODES.get(language, language))
    ):
        if (frequency := 10 ** (-centibels / 100)) >= rarest:
            frequencies.update(dict.fromkeys(words, frequency))
    return frequencies


def background_for(languages: Iterable[str], listed: Mapping[str, float] | None) -> Background:
    """A word is as common as it is in the language where it is commonest."""
    highest: dict[int, float] = {}
    for language in languages:
        summed: dict[int, float] = {}
        for word, frequency in (listed or general_frequencies(language, _RAREST_LISTED)).items():
            key = word_id(stem(word, language))
            summed[key] = summed.get(key, 0) + frequency
        highest |= {key: value for key, value in summed.items() if value > highest.get(key, 0)}
    ids = np.fromiter(highest, np.uint64)
    order = np.argsort(ids)
    return Background(ids[order], np.fromiter(highest.values(), float)[order])
