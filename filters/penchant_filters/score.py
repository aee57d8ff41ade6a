"""Scores that explain themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from penchant_profiles.document import Document
from penchant_profiles.model.term_model import Origins, TermModel
from penchant_profiles.text.analyser import spellings
from penchant_profiles.text.bags import Bags, sum_by
from penchant_profiles.text.terms import Floats, Indices, TermIds, find

MAX_REASONS = 5
_WEIGHT_BY_LENGTH = np.array([0, 1, 0.5, 0.25])  # a phrase's words have been counted already


@dataclass(frozen=True, slots=True)
class Reason:
    kind: Literal["profile", "query", "learned", "sender", "header", "rule"]
    term: str
    weight: float
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True, slots=True)
class Evidence:
    """What each term that a model has adds to each document's score."""

    terms: TermIds
    documents: Indices
    weights: Floats
    totals: Floats

    def reasons(self, place: int, document: Document, origins: Origins) -> tuple[Reason, ...]:
        """The weightiest terms of the document at `place`, less those that repeat another."""
        rows = np.flatnonzero(self.documents == place)
        rows = rows[np.argsort(-self.weights[rows], kind="stable")[: 3 * MAX_REASONS]]
        weights = dict(zip(self.terms[rows].tolist(), self.weights[rows].tolist(), strict=True))
        spelled = spellings(document, weights) if weights else {}
        reasons: list[Reason] = []
        said: set[str] = set()
        for term, weight in weights.items():
            words = spelled.get(term, "").split()
            if weight > 0 and not said.issuperset(words) and len(reasons) < MAX_REASONS:
                said.update(words)
                reasons.append(Reason("profile", spelled[term], weight, origins(term)))
        return tuple(reasons)


def weigh(
    bags: Bags, model: TermModel, worth: Callable[[Indices], Floats], divisors: Floats
) -> Evidence:
    """`worth` gives the value of one occurrence for rows of the model."""
    is_known, rows = find(model.ids, bags.ids)
    documents = bags.documents[is_known]
    counts = bags.counts[is_known] * _WEIGHT_BY_LENGTH[bags.lengths[is_known]]
    weights = counts * worth(rows) / divisors[documents]
    return Evidence(
        bags.ids[is_known], documents, weights, sum_by(documents, weights, len(divisors))
    )
