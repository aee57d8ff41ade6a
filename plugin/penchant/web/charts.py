"""The numbers that templates draw charts from."""

import math
from typing import NamedTuple

import numpy as np

from penchant_profiles.text.terms import Floats

_BINS = 48
_STEPS = (0.05, 0.1, 0.125, 0.2, 0.25, 0.5)  # each divides 1, so that 0 lies on an edge
_STRAYS = 0.01


class Histogram(NamedTuple):
    low: int
    high: int
    step: float
    tried: float
    bins: list[tuple[int, int, int]]
    """In each: how many lie below both thresholds, between the two, and above both."""

    def at(self, value: float) -> str:
        """The place on the axis."""
        return f"{100 * min(max((value - self.low) / (self.high - self.low), 0), 1):.2f}%"


def histogram(scores: Floats, tried: float) -> Histogram:
    """With one threshold at 0, and another. The first bin takes in the few that lie far below."""
    low = min(math.floor(np.quantile(scores, _STRAYS)), -1)
    high = max(math.ceil(scores.max()), 1)
    step = next((one for one in _STEPS if (high - low) / one <= _BINS), 1)
    count = round((high - low) / step)
    places = np.clip(np.ceil((scores - low) / step) - 1, 0, count - 1).astype(np.int64)
    passed = (scores > 0).astype(np.int64) + (scores > tried)
    columns = [np.bincount(places[passed == one], minlength=count).tolist() for one in range(3)]
    return Histogram(low, high, step, tried, list(zip(*columns, strict=True)))
