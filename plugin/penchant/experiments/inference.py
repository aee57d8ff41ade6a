"""Intervals and paired tests: by resampling within one person, and by t-tests across people."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean, stdev
from typing import Protocol

import numpy as np
lazy from scipy.special import stdtr, stdtrit

from penchant.experiments.evidence import Estimate
from penchant_profiles.text.terms import Floats, Indices

ALPHA = 0.05
MIN_UNITS = 10
"""The threads of each outcome, or the queries, that it takes to test anything."""
MIN_PEOPLE = 3

_RESAMPLES = 1000
_WEIGHTS_AT_ONCE = 200_000  # few enough to stay in the processor's cache


@dataclass(frozen=True, slots=True)
class Difference:
    first: str
    second: str
    gain: float
    """The first's figure less the second's."""
    error: float
    units: float
    """How many independent observations it is worth."""
    count: float
    """The replies, queries or people behind it."""
    corrected: float = 1.0
    """Its p-value once `corrected` has seen the other tests of the same question."""

    @property
    def p(self) -> float:
        if not self.error:
            return float(not self.gain)
        return float(2 * stdtr(self.units - 1, -abs(self.gain) / self.error))

    @property
    def reach(self) -> float:
        """Half the width of its interval."""
        return _critical(self.units) * self.error

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.gain, self.gain - self.reach, self.gain + self.reach)

    @property
    def is_clear(self) -> bool:
        return self.corrected < ALPHA

    def flipped(self) -> Difference:
        return replace(self, first=self.second, second=self.first, gain=-self.gain)

    def grown(self, factor: float) -> Difference:
        """The same gain, had there been `factor` times the data."""
        return replace(self, error=self.error / math.sqrt(factor), units=self.units * factor)


class Sample(Protocol):
    """One metric of several arms."""

    def estimate(self, arm: str) -> Estimate: ...

    def difference(self, first: str, second: str) -> Difference | None:
        """None if there is too little to test."""


class Bootstrap:
    """Takes rows of `resample`, and the thread or query of each of the scarcest observations."""

    def __init__(
        self, figures: Mapping[str, Floats], groups: Indices, *, is_testable: bool = True
    ) -> None:
        self._figures = figures
        self._count = len(groups)
        sizes = np.unique(groups, return_counts=True)[1]
        # Kish's effective number: one long thread among short ones is most of the evidence.
        self._units = float(sizes.sum() ** 2 / (sizes**2).sum())
        self._is_testable = is_testable and len(sizes) >= MIN_UNITS and self._units >= 2

    def estimate(self, arm: str) -> Estimate:
        """Percentiles, moved outwards as far as a t-interval lies beyond a normal one."""
        value, drawn = float(self._figures[arm][0]), self._figures[arm][1:]
        if self._units < 2:
            return Estimate(value)
        tail = NormalDist().cdf(-_critical(self._units) * self._widening())
        return Estimate(value, *np.nanquantile(drawn, [tail, 1 - tail]).tolist())

    def difference(self, first: str, second: str) -> Difference | None:
        if not self._is_testable:
            return None
        gains = self._figures[first] - self._figures[second]
        error = float(np.nanstd(gains[1:])) * self._widening()
        return Difference(first, second, float(gains[0]), error, self._units, self._count)

    def _widening(self) -> float:
        """Resamples of n things spread less than new samples would."""
        return math.sqrt(self._units / (self._units - 1))


class Panel:
    """Each person's figure for the arms that they have. A test pairs those who have both."""

    def __init__(self, people: Sequence[Mapping[str, float]]) -> None:
        self._people = people

    def estimate(self, arm: str) -> Estimate:
        values = [person[arm] for person in self._people if arm in person]
        mean = fmean(values)
        if len(values) < MIN_PEOPLE:
            return Estimate(mean)
        reach = _critical(len(values)) * _error(values)
        return Estimate(mean, max(mean - reach, 0.0), min(mean + reach, 1.0))

    def difference(self, first: str, second: str) -> Difference | None:
        gains = [one[first] - one[second] for one in self._people if one.keys() >= {first, second}]
        if len(gains) < MIN_PEOPLE:
            return None
        return Difference(first, second, fmean(gains), _error(gains), len(gains), len(gains))


def resample(groups: int, statistic: Callable[[Floats], Floats]) -> Floats:
    """Gives the statistic how often each group was drawn (rows) in each resample (columns).

    The last axis of the result begins with the data as they are. All arms get the same draws, so
    their differences are paired, and the seed is fixed, so the same data give the same report.
    """
    random = np.random.default_rng(0)
    parts = [statistic(np.ones((groups, 1)))]
    step = max(_WEIGHTS_AT_ONCE // groups, 10)
    for start in range(0, _RESAMPLES, step):
        width = min(step, _RESAMPLES - start)
        drawn = random.integers(groups, size=(groups, width)) * width + np.arange(width)
        counts = np.bincount(drawn.ravel(), minlength=groups * width)
        parts.append(statistic(counts.reshape(groups, width).astype(float)))
    return np.concatenate(parts, axis=-1)


def ratios(parts: Floats, wholes: Floats, groups: Indices) -> Floats:
    """`resample` for sums over sums. The last axis of each has a place per observation."""
    groups = renumbered(groups)
    count = int(groups.max()) + 1
    above, below = (
        np.apply_along_axis(lambda row: np.bincount(groups, row), -1, one)
        for one in (parts, wholes)
    )
    with np.errstate(invalid="ignore"):
        return resample(count, lambda weights: (above @ weights) / (below @ weights))


def renumbered(groups: Indices) -> Indices:
    return np.unique(groups, return_inverse=True)[1]


def corrected(tests: Sequence[Difference]) -> list[Difference]:
    ps = holm([test.p for test in tests])
    return [replace(test, corrected=p) for test, p in zip(tests, ps, strict=True)]


def holm(ps: Sequence[float]) -> list[float]:
    """Raises p-values so that the chance of any false finding among them is that of one test."""
    raised, highest = list(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        raised[at] = highest = max(highest, min(1.0, ps[at] * (len(ps) - rank)))
    return raised


def _critical(units: float) -> float:
    return float(stdtrit(units - 1, 1 - ALPHA / 2))


def _error(values: Sequence[float]) -> float:
    return stdev(values) / math.sqrt(len(values))
