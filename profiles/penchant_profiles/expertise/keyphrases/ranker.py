"""A small neural network, as plain numbers, that says how likely a candidate is to be key."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from penchant_profiles.expertise.keyphrases.tokens import Table
from penchant_profiles.text.terms import TermIds, find

WEIGHTS = Path(__file__).with_name("ranker.npz")


@dataclass(frozen=True, slots=True)
class Ranker:
    known: TermIds
    """The clues that it remembers, sorted."""
    tallies: Table
    """In how many documents each was part of a candidate, and in how many of a key."""
    lowest: Table
    highest: Table
    """Inputs are held to the range that it was fitted on."""
    hidden: Table
    bias: Table
    output: Table

    def scores(self, features: Table, clues: TermIds) -> Table:
        """Log odds, but for a constant."""
        inputs = np.hstack([features, track_record(recall(self.known, self.tallies, clues))])
        inputs = inputs.clip(self.lowest, self.highest)
        scores: Table = np.maximum(inputs @ self.hidden + self.bias, 0) @ self.output
        return scores


def recall(known: TermIds, tallies: Table, clues: TermIds) -> Table:
    is_known, places = find(known, clues.ravel())
    found = np.zeros((clues.size, 2), np.float32)
    found[is_known] = tallies[places]
    return found.reshape(*clues.shape, 2)


def track_record(tallies: Table) -> Table:
    seen, key = tallies[..., 0], tallies[..., 1]
    return np.hstack([np.log1p(seen), np.log1p(key), (key + 0.2) / (seen + 2)])


@cache
def shipped() -> Ranker:
    with np.load(WEIGHTS) as arrays:
        return Ranker(**arrays)
