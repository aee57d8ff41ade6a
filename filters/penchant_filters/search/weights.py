"""How much each signal counts: the defaults, as corrected by the results that the user opened."""

from collections.abc import Sequence

import numpy as np

from penchant_filters.search.signals import DEFAULT_WEIGHTS, RANGES, Page, Signal, Weights
from penchant_profiles.text.terms import Floats

_PRIOR_STRENGTH = 20  # about as many clicks as it takes to go half of the way
_LEAST_QUERY_WEIGHT = 0.5
_ROUNDS = 50


def learn_weights(pages: Sequence[Page]) -> Weights:
    """A conditional logit. Rank r is opened 1/r as often as the first whatever it holds, so only
    what the position does not explain moves a weight."""
    if not pages:
        return DEFAULT_WEIGHTS
    sizes = [len(page.ranks) for page in pages]
    opened = np.cumsum(sizes) - sizes
    ranks = np.concatenate([page.ranks for page in pages])
    values = np.vstack([_centred(page) for page in pages])
    # Böhning's bound on the curvature makes every step an improvement.
    step = np.linalg.inv(values.T @ values / 2 + _PRIOR_STRENGTH * np.eye(len(Signal)))
    shifts = np.zeros(len(Signal))
    for _ in range(_ROUNDS):
        appeal = np.exp(values @ shifts) / ranks
        chances = appeal / np.repeat(np.add.reduceat(appeal, opened), sizes)
        shifts += step @ (values[opened].sum(axis=0) - chances @ values - _PRIOR_STRENGTH * shifts)
    least, defaults, most = np.array([RANGES[signal] for signal in Signal]).T
    weights = (defaults + shifts) / max(defaults[0] + shifts[0], _LEAST_QUERY_WEIGHT)
    return dict(zip(Signal, weights.clip(least, most).tolist(), strict=True))


def _centred(page: Page) -> Floats:
    absent = [0.0] * len(page.ranks)
    values = np.array([page.signals.get(signal, absent) for signal in Signal]).T
    # One outlandish hit is to say no more than a clear one.
    centred: Floats = (values - values.mean(axis=0)).clip(-3, 3)
    return centred
