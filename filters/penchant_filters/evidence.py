"""What each term adds to a score, and the reasons that follow from it."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np
from msgspec import Struct

from penchant_filters.score import Reason
from penchant_profiles.document import Document
from penchant_profiles.model.term_model import Origins, TermModel
from penchant_profiles.text.analyser import spellings
from penchant_profiles.text.bags import Bags, sum_by
from penchant_profiles.text.terms import Floats, Indices, TermIds, find

type Weights = dict[int, float]
"""By the id of a term or a trait."""

MAX_REASONS = 5
_WEIGHT_BY_LENGTH = np.array([0, 1, 0.5, 0.25])  # a phrase's words have been counted already


class Evidence(Struct, frozen=True):
    """What each term that a model has adds to each document's score."""

    terms: TermIds
    documents: Indices
    weights: Floats
    totals: Floats

    @classmethod
    def of(cls, terms: TermIds, documents: Indices, weights: Floats, size: int) -> Evidence:
        return cls(terms, documents, weights, sum_by(documents, weights, size))

    def leading(self) -> list[Weights]:
        """For each document, enough of its terms to choose its reasons from."""
        return weightiest(
            self.terms, self.documents, self.weights, len(self.totals), 3 * MAX_REASONS
        )

    def reasons(self, place: int, document: Document, origins: Origins) -> tuple[Reason, ...]:
        """Of the document at `place`."""
        weights = self.leading()[place]
        spelled = spellings(document, weights) if weights else {}
        return tuple(term_reasons(weights, spelled, origins))


def weightiest(
    ids: TermIds, documents: Indices, weights: Floats, size: int, limit: int
) -> list[Weights]:
    """From parallel rows, the first `limit` of each of `size` documents, the weightiest first."""
    order = np.argsort(-weights, kind="stable")
    # Numbers of up to 16 bits are sorted in linear time.
    order = order[np.argsort(documents[order].astype(np.min_scalar_type(size)), kind="stable")]
    counts = np.bincount(documents, minlength=size)
    order = order[np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts) < limit]
    rows = list(zip(ids[order].tolist(), weights[order].tolist(), strict=True))
    ends = np.cumsum(np.minimum(counts, limit)).tolist()
    return [dict(rows[start:end]) for start, end in pairwise([0, *ends])]


def term_reasons(
    weights: Weights, spelled: Mapping[int, str], origins: Origins, scale: float = 1
) -> list[Reason]:
    """The weightiest terms, less those that repeat another."""
    reasons: list[Reason] = []
    said: set[str] = set()
    for term, weight in weights.items():
        if weight <= 0 or len(reasons) == MAX_REASONS:
            break
        if not said.issuperset(words := spelled.get(term, "").split()):
            said.update(words)
            reasons.append(Reason("profile", spelled[term], weight * scale, origins(term)))
    return reasons


def weigh(
    bags: Bags, model: TermModel, worth: Callable[[Indices], Floats], divisors: Floats
) -> Evidence:
    """`worth` gives the value of one occurrence for rows of the model."""
    is_known, rows = find(model.ids, bags.ids)
    documents = bags.documents[is_known]
    counts = bags.counts[is_known] * _WEIGHT_BY_LENGTH[bags.lengths[is_known]]
    weights = counts * worth(rows) / divisors[documents]
    return Evidence.of(bags.ids[is_known], documents, weights, len(divisors))
