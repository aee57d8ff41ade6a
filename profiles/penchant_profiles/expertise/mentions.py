"""A collection's noun phrases as arrays, and the candidate topics among them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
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
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats, Indices, Mask

Matrix = Any  # one of scipy's sparse arrays
Texts = Any  # an array of numpy's strings, which take a third of the memory of Python's

_USUAL_MEANING = 0.6  # the share of an acronym's definitions that must agree
_SPOKEN_SHARE = 0.02
_RAREST_WORD = 1e-6


@dataclass(frozen=True)
class Mentions:
    keys: Indices
    subjects: Indices
    """For each document, its key and the number of its thread."""
    starts: NDArray[np.int32]
    """Where each document's mentions begin, and then where the last one's end."""
    phrases: NDArray[np.int32]
    in_title: Mask
    """For each mention, its place in `spellings`, and where it stands."""
    is_introduced: Mask
    introducers: NDArray[np.int32]
    """Whether it follows a noun and a preposition; for each that does, a place in `nouns`."""
    spellings: Texts
    nouns: Texts
    definitions: Texts
    """Acronyms and their meanings, in turn."""
    languages: list[str]

    @classmethod
    def of(cls, mined: Iterable[tuple[int, Phrases]]) -> Self:
        spellings, nouns, subjects = (defaultdict[str, int](count().__next__) for _ in range(3))
        keys, threads, starts, phrases, introducers = (array("i") for _ in range(5))
        in_title, is_introduced, languages = bytearray(), bytearray(), Counter[str]()
        definitions: list[str] = []
        for key, one in mined:
            keys.append(key)
            threads.append(subjects[one.subject])
            starts.append(len(phrases))
            phrases.extend(map(spellings.__getitem__, one.spellings))
            introducers.extend(map(nouns.__getitem__, filter(None, one.introducers)))
            is_introduced.extend(map(bool, one.introducers))
            in_title += b"\1" * one.in_title + bytes(len(one.spellings) - one.in_title)
            languages[one.language] += 1
            definitions.extend(chain.from_iterable(one.acronyms.items()))
        # No string of Python's is kept: a few would hold on to the memory of all the others.
        return cls(
            np.array(keys, np.int64),
            np.array(threads, np.int64),
            np.array([*starts, len(phrases)], np.int32),
            np.asarray(phrases),
            np.frombuffer(in_title, np.bool_),
            np.frombuffer(is_introduced, np.bool_),
            np.asarray(introducers),
            _texts(spellings),
            _texts(nouns),
            _texts(definitions),
            [one for one, size in languages.items() if size >= _SPOKEN_SHARE * len(keys)],
        )

    def acronyms(self) -> dict[str, str]:
        """With their usual meanings."""
        meanings = defaultdict(list)
        for acronym, meaning in self.definitions.reshape(-1, 2).tolist():
            meanings[acronym].append(meaning)
        return dict(_usual_meanings(meanings))

    def introduced_by(self, skill_types: Collection[str]) -> Mask:
        forms = with_plurals(skill_types)
        is_skill_type = np.array([noun in forms for noun in self.nouns], np.bool_)
        found = self.is_introduced.copy()
        found[self.is_introduced] = is_skill_type[self.introducers]
        return found

    def keys_at(self, places: Indices) -> Indices:
        """Of the documents that have these mentions."""
        return self.keys[np.searchsorted(self.starts, places, "right") - 1]

    def firsts(self) -> Indices:
        """The first mention of each spelling: they were numbered as they came."""
        highest = np.maximum.accumulate(self.phrases)
        return np.searchsorted(highest, np.arange(len(self.spellings), dtype=np.int32))

    def counts(self, chosen: Mask) -> Floats:
        """Of each spelling. Not by bincount, which would copy the mentions at twice their size."""
        counts = np.zeros(len(self.spellings))
        np.add.at(counts, self.phrases[chosen], 1.0)
        return counts

    def matrix(self, chosen: Mask) -> Matrix:
        """How often each spelling is in each document."""
        shape = len(self.keys), len(self.spellings)
        found = sparse.csr_array((chosen, self.phrases, self.starts), shape).T.tocsr()
        found.eliminate_zeros()
        found = sparse.csr_array(
            (np.ones(found.nnz, np.float32), found.indices, found.indptr), found.shape
        )
        found.sum_duplicates()
        return found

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
        self.of_spelling, firsts = self._numbered(mentions.counts(chosen), least)
        """-1 for a spelling that is no candidate."""
        self.keys = _texts(map(self._key, mentions.spellings[firsts]))
        self._places = self._by_use()
        self._starts = np.searchsorted(self.of_spelling[self._places], np.arange(len(firsts) + 1))
        self.labels = mentions.spellings[self._places[self._starts[:-1]]]

    def spellings(self, candidate: int) -> list[int]:
        """Its places in the mentions' spellings, the usual one first."""
        return list(self._places[self._starts[candidate] : self._starts[candidate + 1]].tolist())

    def word_keys(self, spelling: str) -> list[str]:
        """With acronyms spelled out."""
        words = spelling.split()
        if not self._meanings.keys().isdisjoint(words):
            words = " ".join([self._meanings.get(word, word) for word in words]).split()
        return list(map(word_key, words))

    def counts(self, chosen: Mask) -> Floats:
        """How many of these mentions are each candidate, and no more than it."""
        return sum_by(self.of_spelling + 1, self.mentions.counts(chosen), len(self.keys) + 1)[1:]

    def within(self, wanted: Mask) -> tuple[Matrix, Matrix]:
        """For each wanted candidate, the spellings that hold it, and those that end in it."""
        rows = {self.keys[row]: row for row in np.flatnonzero(wanted).tolist()}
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
        shape = len(self.keys), len(self.mentions.spellings)
        holds, ends = (
            sparse.csr_array((np.asarray(values, np.float32), (found, phrases)), shape)
            for values in (np.ones(len(found), np.float32), is_last)
        )
        ends.eliminate_zeros()
        return holds, ends

    def _key(self, spelling: str) -> str:
        return "".join(self.word_keys(spelling))

    def _numbered(self, counts: Floats, least: int) -> tuple[Indices, Indices]:
        """The candidate of each spelling, and the first counted spelling of each candidate."""
        # Most keys are of no candidate, and as strings they would take ten times the memory.
        hashes = np.fromiter(map(hash, map(self._key, self.mentions.spellings)), np.int64)
        kinds = np.unique(hashes, return_inverse=True)[1]
        counted = np.flatnonzero((counts > 0) & (np.bincount(kinds, counts) >= least)[kinds])
        firsts = np.sort(counted[np.unique(kinds[counted], return_index=True)[1]])
        rows = np.full(len(kinds), -1)
        rows[kinds[firsts]] = np.arange(len(firsts))
        return rows[kinds], firsts

    def _by_use(self) -> Indices:
        """Each candidate's spellings in turn. A title's capitals say nothing of how to write it."""
        mentions, used = self.mentions, np.flatnonzero(self.of_spelling >= 0)
        uses = np.zeros(len(mentions.spellings))
        np.add.at(uses, mentions.phrases, np.where(mentions.in_title, 0.01, 1))
        worth = uses[used] * list(map(self._plainness, mentions.spellings[used]))
        return used[np.lexsort((-worth, self.of_spelling[used]))]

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
    frequencies: Callable[[Indices], Matrix]
    """R, and the TF of some candidates in each document."""
    skill_types: Sequence[Yield] = ()
    smoothing: float = 0
    """Added before IRF's logarithm, so that what everyone writes of still counts."""


def _texts(texts: Iterable[str]) -> Texts:
    return np.array(list(texts), np.dtypes.StringDType())


def _usual_meanings(definitions: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    for acronym, meanings in definitions.items():
        keys = list(map(topic_key, meanings))
        [(usual, times)] = Counter(keys).most_common(1)
        if times >= _USUAL_MEANING * len(keys):
            yield acronym, meanings[keys.index(usual)]
