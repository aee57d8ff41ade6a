"""How common words are in general."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.plain import read_text
from penchant_profiles.text.terms import Floats, TermIds, look_up
from penchant_profiles.text.words import normalise, stem, word_id

_WORDFREQ_CODES = {"no": "nb"}
_RAREST_LISTED = 1e-7  # below this wordfreq lists mostly names and misspellings
_ENTRY = re.compile(r"(?P<word>.*?[^\s,;])[\s,;]+(?P<count>\d[\d.,'’ _]*(?:e[-+]?\d+)?)[\s,;]*")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’ _])\d{3}(?:\1\d{3})*")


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


def read_frequencies(path: Path) -> dict[str, float]:
    """Probabilities from a list with a word and a count on each line, below any heading."""
    counts: Counter[str] = Counter()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        line = normalise(line).replace('"', "").strip()
        if entry := _ENTRY.fullmatch(line):
            counts[entry["word"]] += _count(entry["count"].strip(" ,"), f"{path}, line {number}")  # type: ignore[assignment]
        elif counts and line.strip(",;\t ") and not line.startswith("#"):
            raise PenchantError(
                f"{path}, line {number}: expected a word and a count: {line[:60]!r}"
            )
    total = sum(counts.values())
    if not total:
        raise PenchantError(f"{path} has no line with a word and a count")
    return {word: count / total for word, count in counts.items() if count}


def _count(text: str, where: str) -> float:
    """Counts are whole numbers as a rule, so 1.234 and 1,234 both exceed a thousand."""
    try:
        return float(
            re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text.replace(",", ".")
        )
    except ValueError:
        raise PenchantError(f"{where}: {text!r} is not a count") from None
