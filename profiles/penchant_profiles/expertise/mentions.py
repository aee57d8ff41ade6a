"""A collection's noun phrases as arrays, and the candidate topics among them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from penchant_profiles.expertise.noun_phrases import Phrases
from penchant_profiles.expertise.ranks import COMMON_WORD
from penchant_profiles.expertise.skill_types import with_plurals
from penchant_profiles.expertise.topic_keys import topic_key, word_key
from penchant_profiles.expertise.topics import Yield
from penchant_profiles.text.background import general_frequencies
from penchant_profiles.text.terms import Floats, Indices, Mask

Matrix = Any  # one of scipy's sparse arrays

_USUAL_MEANING = 0.6  # the share of an acronym's definitions that must agree
_SPOKEN_SHARE = 0.02
_RAREST_WORD = 1e-6


@dataclass(frozen=True)
class Mentions:
    keys: Indices
    subjects: Indices
    """For each document, its key and the number of its thread."""
    documents: NDArray[np.int32]
    phrases: NDArray[np.int32]
    introducers: NDArray[np.int32]
    in_title: Mask
    """For each mention, places in `keys`, `spellings` and `nouns`, and where it stands."""
    spellings: list[str]
    nouns: list[str]
    acronyms: dict[str, str]
    languages: list[str]

    @classmethod
    def of(cls, mined: Iterable[tuple[int, Phrases]]) -> Self:
        spellings, nouns, subjects = (defaultdict[str, int](count().__next__) for _ in range(3))
        keys, threads, documents, phrases, introducers = (array("i") for _ in range(5))
        in_title, languages = bytearray(), Counter[str]()
        definitions = defaultdict[str, list[str]](list)
        for place, (key, one) in enumerate(mined):
            keys.append(key)
            threads.append(subjects[one.subject])
            documents.extend(repeat(place, len(one.spellings)))
            phrases.extend(map(spellings.__getitem__, one.spellings))
            introducers.extend(map(nouns.__getitem__, one.introducers))
            in_title += b"\1" * one.in_title + bytes(len(one.spellings) - one.in_title)
            languages[one.language] += 1
            for acronym, meaning in one.acronyms.items():
                definitions[acronym].append(meaning)
        return cls(
            np.array(keys, np.int64),
            np.array(threads, np.int64),
            np.asarray(documents),
            np.asarray(phrases),
            np.asarray(introducers),
            np.frombuffer(in_title, np.bool_),
            list(spellings),
            list(nouns),
            dict(_usual_meanings(definitions)),
            [one for one, size in languages.items() if size >= _SPOKEN_SHARE * len(keys)],
        )

    def introduced_by(self, skill_types: Collection[str]) -> Mask:
        forms = with_plurals(skill_types)
        return np.array([noun in forms for noun in self.nouns], np.bool_)[self.introducers]

    def matrix(self, chosen: Mask | slice = slice(None)) -> Matrix:
        """How often each document has each spelling."""
        places = self.documents[chosen], self.phrases[chosen]
        shape = len(self.keys), len(self.spellings)
        return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape)

    def is_common(self, word: str) -> bool:
        return self.background.get(word_key(word), 0) > COMMON_WORD

    @cached_property
    def background(self) -> dict[str, float]:
        """By key, how common a word is in general, in the language where it is commonest."""
        highest: dict[str, float] = {}
        for language in self.languages:
            for word, frequency in general_frequencies(language, _RAREST_WORD).items():
                key = word_key(word)
                highest[key] = max(highest.get(key, 0), frequency)
        return highest


class Candidates:
    """The phrases that some of the `chosen` mentions are, each with all its spellings."""

    def __init__(
        self, mentions: Mentions, chosen: Mask, least: int = 1, acronyms: Mapping[str, str] = {}
    ) -> None:
        self.mentions = mentions
        self._meanings = {
            form: meaning
            for short, meaning in acronyms.items()
            for form in (short, f"{short}s", short.lower(), short.capitalize())
            # "ipmi" is IPMI, but "it" is not IT.
            if form.startswith(short) or (len(short) > 2 and not mentions.is_common(form))
        }
        chosen_counts = np.bincount(mentions.phrases[chosen], minlength=len(mentions.spellings))
        keys = ["".join(self.word_keys(one)) for one in mentions.spellings]
        totals = Counter[str]()
        for phrase in np.flatnonzero(chosen_counts).tolist():
            totals[keys[phrase]] += int(chosen_counts[phrase])
        self.keys = [key for key, total in totals.items() if total >= least]
        self._rows = {key: row for row, key in enumerate(self.keys)}
        self.of_spelling = np.array([self._rows.get(key, -1) for key in keys], np.int64)
        """-1 for a spelling that is no candidate."""
        self.spellings = self._by_use()
        """For each candidate, its places in the mentions' spellings, the usual one first."""
        self.labels = [mentions.spellings[places[0]] for places in self.spellings]

    def word_keys(self, spelling: str) -> list[str]:
        """With acronyms spelled out."""
        words = spelling.split()
        if not self._meanings.keys().isdisjoint(words):
            words = " ".join([self._meanings.get(word, word) for word in words]).split()
        return list(map(word_key, words))

    def counts(self, chosen: Mask) -> Floats:
        """How many of these mentions are each candidate, and no more than it."""
        rows = self.of_spelling[self.mentions.phrases[chosen]]
        return np.bincount(rows[rows >= 0], minlength=len(self.keys)).astype(np.float64)

    def within(self, wanted: Mask) -> tuple[Matrix, Matrix]:
        """For each spelling, the wanted candidates that it holds, and those that it ends in."""
        rows = {key: row for key, row in self._rows.items() if wanted[row]}
        phrases, found, is_last = array("i"), array("i"), array("b")
        for phrase, spelling in enumerate(self.mentions.spellings):
            words = self.word_keys(spelling)
            for start in range(len(words)):
                key = ""
                for end, word in enumerate(words[start:], start + 1):
                    if (row := rows.get(key := key + word)) is not None:
                        phrases.append(phrase)
                        found.append(row)
                        is_last.append(end == len(words))
        shape = len(self.mentions.spellings), len(self.keys)
        holds, ends = (
            sparse.csr_array((np.asarray(values, np.float32), (phrases, found)), shape)
            for values in (np.ones(len(found)), is_last)
        )
        return holds, ends

    def _by_use(self) -> list[list[int]]:
        """A title's capitals say nothing of how a phrase is written."""
        mentions = self.mentions
        uses = np.bincount(
            mentions.phrases, np.where(mentions.in_title, 0.01, 1), len(mentions.spellings)
        )
        used = np.flatnonzero(self.of_spelling >= 0)
        worth = uses[used] * [self._plainness(mentions.spellings[one]) for one in used]
        spellings: list[list[int]] = [[] for _ in self.keys]
        for phrase in used[np.argsort(-worth, kind="stable")].tolist():
            spellings[self.of_spelling[phrase]].append(phrase)
        return spellings

    def _plainness(self, spelling: str) -> float:
        """The long form, else "IPMI", else "ipmi", unless one is far more usual."""
        short = self._meanings.keys() & spelling.split()
        return 1 if not short else 0.1 if all(one[:2].isupper() for one in short) else 0.01


@dataclass(frozen=True, slots=True)
class Ranking:
    """What a method makes of the candidates."""

    candidates: Candidates
    scores: Floats
    """Nought for a candidate that is no topic."""
    ranks: Floats
    frequencies: Matrix
    """R, and TF by document and candidate."""
    skill_types: Sequence[Yield] = ()
    smoothing: float = 0
    """Added before IRF's logarithm, so that what everyone writes of still counts."""


def _usual_meanings(definitions: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    for acronym, meanings in definitions.items():
        keys = list(map(topic_key, meanings))
        [(usual, times)] = Counter(keys).most_common(1)
        if times >= _USUAL_MEANING * len(keys):
            yield acronym, meanings[keys.index(usual)]
