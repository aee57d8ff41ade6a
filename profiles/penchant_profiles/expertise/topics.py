"""Mined topics, with the documents that mention them. Arrays only, so that they load at once."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.expertise.topic_keys import topic_id, topic_key
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats, Indices, Mask, TermIds, find

_LEAST_SHARED, _MANY = 2, 20
_PIECE = 50_000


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

    def documents(self, topic: int, among: Collection[int] | None = None) -> list[int]:
        """Those that say most of it first, and of equals the last to be stored."""
        keys, frequencies = self.uses(topic)
        keys = keys[np.lexsort((-keys, -frequencies))]
        found: list[int] = (keys if among is None else keys[np.isin(keys, list(among))]).tolist()
        return found

    def document_counts(self, among: Collection[int] | None = None) -> Indices:
        if among is None:
            return np.diff(self.starts)
        return np.bincount(self._mentions_in(among)[1], minlength=len(self))

    def profile(self, keys: Collection[int]) -> tuple[Indices, Floats]:
        """The topics of the virtual document that these make, by S = R x TF-IRF."""
        places, topics = self._mentions_in(keys)
        frequencies = sum_by(topics, self.frequencies[places], len(self))
        scores = self.ranks * frequencies * self.irf
        order = _best_first(scores, frequencies > 0)
        return order, scores[order]

    def broader(self, topic: int) -> Indices:
        return np.sort(self.broad[self.narrow == topic])

    def narrower(self, topic: int) -> Indices:
        return np.sort(self.narrow[self.broad == topic])

    def related(self, topic: int) -> Indices:
        """What its documents also speak of, more than others do; neither above it nor below."""
        own, sizes = self.documents(topic), self.document_counts()
        shared = self.document_counts(own)
        likeness = shared / np.sqrt(sizes * len(own))
        # What so many documents all have is a piece of the topic's own name.
        is_related = (shared >= _LEAST_SHARED) & (shared < max(len(own), _MANY))
        is_related[[topic, *self._reach(topic, self.narrow, self.broad)]] = False
        is_related[self._reach(topic, self.broad, self.narrow)] = False
        return _best_first(likeness**2 * np.sqrt(self.scores / sizes), is_related)

    def _mentions_in(self, keys: Collection[int]) -> tuple[Indices, Indices]:
        """Their places in `keys`, and their topics."""
        is_wanted = np.zeros(
            max(keys, default=0) + 2, np.bool_
        )  # later keys are clipped to the last
        is_wanted[list(keys)] = True
        # In pieces, since numpy first copies the keys to a wider type.
        pieces = np.array_split(self.keys, len(self.keys) // _PIECE + 1)
        places = np.flatnonzero(
            np.concatenate([is_wanted.take(one, mode="clip") for one in pieces])
        )
        return places, np.searchsorted(self.starts, places, "right") - 1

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
