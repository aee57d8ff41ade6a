"""How good an ordering of mail, or a list of search results, is."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
lazy from scipy.sparse import csr_array

from penchant_profiles.text.terms import Floats, Indices, Mask

DEPTH = 10


class Ordering:
    """One arm's order of the mail, which can be measured again with its threads reweighted.

    Only the scores of wanted messages matter, so all others are counted in the steps between
    those. A resample then takes one sparse product and no sorting.
    """

    def __init__(self, scores: Floats, is_wanted: Mask, threads: Indices) -> None:
        steps = np.unique(-scores[is_wanted])
        step = steps.searchsorted(-scores)
        is_tied = steps[np.minimum(step, len(steps) - 1)] == -scores
        self._size = len(steps) + 1
        rows = np.where(is_wanted, 2, is_tied) * self._size + step
        shape = 3 * self._size, threads.max() + 1
        self._counts = csr_array((np.ones(len(scores)), (rows, threads)), shape=shape)

    def measure(self, weights: Floats, flag_share: float) -> Floats:
        """AUC, average precision and precision at the flag budget, for each column of weights.

        No tie is broken by position: a tied pair counts half, and a tie across the edge of the
        budget is shared out. A column with no wanted or no other message gives NaN.
        """
        between, tied, wanted = (self._counts @ weights).reshape(3, self._size, -1)
        found, passed = wanted.cumsum(axis=0), (between + tied).cumsum(axis=0)
        seen, level = found + passed, wanted + tied
        budget = np.maximum(flag_share * seen[-1], 1)
        flagged = ((budget - seen + level) / np.maximum(level, 1)).clip(0, 1)
        sums = [
            np.einsum("ij,ij->j", wanted, worth)
            for worth in (passed[-1] - passed + tied / 2, found / np.maximum(seen, 1), flagged)
        ]
        pairs = found[-1] * passed[-1]
        figures: Floats = np.array(sums) / np.where(pairs, [pairs, found[-1], budget], np.nan)
        return figures


def ndcg(ranking: Sequence[str], grades: Mapping[str, int]) -> float:
    """At `DEPTH`, with the grade as the gain, as in trec_eval."""

    def gain(listed: Sequence[int]) -> float:
        return sum(max(one, 0) / math.log2(rank) for rank, one in enumerate(listed[:DEPTH], 2))

    ideal = sorted(grades.values(), reverse=True)
    return gain([grades.get(one, 0) for one in ranking[:DEPTH]]) / gain(ideal)


def average_precision(ranking: Sequence[str], grades: Mapping[str, int]) -> float:
    relevant = _relevant(grades)
    ranks = [rank for rank, one in enumerate(ranking, 1) if one in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def ranking_auc(ranking: Sequence[str], grades: Mapping[str, int], pool: int) -> float:
    """Among `pool` documents, of which those that are not listed tie for last place."""
    relevant = _relevant(grades)
    others = pool - len(relevant)
    ranks = [rank for rank, one in enumerate(ranking) if one in relevant]
    ahead = sum(others - (rank - found) for found, rank in enumerate(ranks))
    tied = (len(relevant) - len(ranks)) * (others - len(ranking) + len(ranks))
    return (ahead + tied / 2) / len(relevant) / others if others else 0.5


def _relevant(grades: Mapping[str, int]) -> set[str]:
    return {document for document, grade in grades.items() if grade > 0}
