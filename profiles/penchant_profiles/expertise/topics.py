"""Mined topics, with the documents that mention them. Arrays only, so that they load at once."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.expertise.topic_keys import topic_id, topic_key
from penchant_profiles.text.terms import Floats, Indices, Mask, TermIds, find

_LEAST_SHARED, _MANY = 2, 20
_PIECE = 100_000


class Yield(NamedTuple):
    """How well a noun serves as a skill type."""

    word: str
    uses: int
    """How often it introduces a phrase."""
    share: float
    """Of those phrases, the topics."""
    topics: int
    """How many different ones."""
    is_learned: bool
    example: int
    """The key of a document that has it."""


class Spelling(NamedTuple):
    topic: int
    """Its id."""
    text: str
    example: int
    """The key of a document that has it."""


class Profile(NamedTuple):
    topics: Indices
    scores: Floats
    """The best first."""
    counts: Indices
    """For every topic, how many of the documents have it."""


@dataclass(frozen=True, slots=True)
class Topics:
    """A topic is a row of the first arrays, the best first."""

    ids: TermIds
    scores: Floats
    ranks: Floats
    irf: Floats
    """The two factors of a profile's score that are the same for everyone."""
    people: Indices
    """How many have written of it."""
    starts: Indices
    """Where its documents begin in `keys`, and then where the last topic's end."""
    keys: NDArray[np.int32]
    frequencies: NDArray[np.float32]
    """For each topic in turn, its documents, and its TF in them."""
    names: TermIds
    named: Indices
    """The sorted ids of all that topics are called, and those topics."""
    narrow: Indices
    broad: Indices
    """Pairs of topics."""

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, phrase: str) -> int | None:
        _, places = find(self.names, np.array([topic_id(topic_key(phrase))], np.uint64))
        return int(self.named[places[0]]) if len(places) else None

    def uses(self, topic: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The keys of its documents, and its TF in each."""
        span = slice(self.starts[topic], self.starts[topic + 1])
        return self.keys[span], self.frequencies[span]

    def documents(self, topic: int, among: Indices | None = None) -> Indices:
        """Those that say most of it first, and of equals the last to be stored."""
        keys, frequencies = self.uses(topic)
        ordered = keys[np.lexsort((-keys, -frequencies))].astype(np.int64)
        return ordered if among is None else ordered[np.isin(ordered, among)]

    def document_counts(self) -> Indices:
        return np.diff(self.starts)

    def profile(self, keys: Indices) -> Profile:
        """Of the virtual document that these make, by S = R x TF-IRF."""
        counts, frequencies = self._totals_in(keys)
        scores = self.ranks * frequencies * self.irf
        order = _best_first(scores, counts > 0)
        return Profile(order, scores[order], counts)

    def broader(self, topic: int) -> Indices:
        return np.sort(self.broad[self.narrow == topic])

    def narrower(self, topic: int) -> Indices:
        return np.sort(self.narrow[self.broad == topic])

    def related(self, topic: int) -> Indices:
        """What its documents also speak of, more than others do; neither above it nor below."""
        own, sizes = self.uses(topic)[0].astype(np.int64), self.document_counts()
        shared = self._totals_in(own)[0]
        likeness = shared / np.sqrt(sizes * len(own))
        # What so many documents all have is a piece of the topic's own name.
        is_related = (shared >= _LEAST_SHARED) & (shared < max(len(own), _MANY))
        is_related[[topic, *self._reach(topic, self.narrow, self.broad)]] = False
        is_related[self._reach(topic, self.broad, self.narrow)] = False
        return _best_first(likeness**2 * np.sqrt(self.scores / sizes), is_related)

    def _totals_in(self, keys: Indices) -> tuple[Indices, Floats]:
        """For each topic, how many of these documents have it, and the sum of its TFs in them."""
        is_wanted = np.zeros(keys.max(initial=0) + 2, np.bool_)  # higher keys are clipped
        is_wanted[keys] = True
        counts, sums = np.zeros(len(self), np.int64), np.zeros(len(self))
        cuts = np.searchsorted(self.starts, np.arange(_PIECE, len(self.keys), _PIECE))
        for first, end in pairwise([0, *cuts, len(self)]):  # a few at a time, to spare memory
            starts = self.starts[first : end + 1]
            span = slice(starts[0], starts[-1])
            places = np.flatnonzero(is_wanted.take(self.keys[span], mode="clip"))
            bounds = np.searchsorted(places, starts - starts[0])
            counts[first:end] = np.diff(bounds)
            held = np.flatnonzero(counts[first:end])
            sums[first + held] = np.add.reduceat(
                self.frequencies[span][places], bounds[held], dtype=np.float64
            )
        return counts, sums

    @staticmethod
    def _reach(topic: int, sources: Indices, targets: Indices) -> list[int]:
        found: set[int] = set()
        edge = {topic}
        while edge := set(targets[np.isin(sources, list(edge))].tolist()) - found:
            found |= edge
        return list(found)


def _best_first(scores: Floats, wanted: Mask) -> Indices:
    rows = np.flatnonzero(wanted)
    return rows[np.argsort(-scores[rows], kind="stable")]
