"""Works out the signals by which every match of a query is reordered."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from penchant_filters.evidence import Evidence, weigh
from penchant_profiles.model.term_model import TermModel
from penchant_profiles.model.usage import PINNED, Usage
from penchant_profiles.text.bags import Bags
from penchant_profiles.text.terms import Floats, Indices, is_among, look_up

_COMMONEST = np.exp(-3)  # a term this probable tells no documents apart
_DAY = 86_400
_WEEK = 7 * _DAY


@dataclass(frozen=True, slots=True)
class Taste:
    """A term model, with what it takes to leave one of its own documents out of it."""

    model: TermModel
    occurrences: Floats
    """Of each of the model's terms in those documents."""
    keys: Indices

    @classmethod
    def of(cls, model: TermModel, usage: Usage, keys: Collection[int]) -> Taste:
        occurrences = np.where(usage.examples == PINNED, np.inf, usage.occurrences)
        return cls(model, occurrences, np.fromiter(keys, np.int64))


def personal_evidence(bags: Bags, keys: Indices, taste: Taste) -> Evidence:
    """Root KL divergence times squared rarity. It does not depend on the query."""
    model = taste.model

    def worth(rows: Indices) -> Floats:
        user, everyone = model.probability[rows], model.in_index[rows]
        divergence = np.maximum(user * np.log(user / everyone), 0)
        rarity = np.maximum(np.log(_COMMONEST / everyone), 0.1)
        result: Floats = np.sqrt(divergence) * rarity**2
        return result

    counts = np.sqrt(np.sqrt(bags.counts))  # that a term is there says more than how often
    # A document that went into the model gets credit only for what the others put there.
    own = np.flatnonzero(is_among(keys, taste.keys)[bags.documents])
    in_all = look_up(model.ids, taste.occurrences, bags.ids[own])
    counts[own] *= np.sqrt(1 - bags.occurrences[own] / np.maximum(in_all, bags.occurrences[own]))
    return weigh(replace(bags, counts=counts), model, worth, np.sqrt(bags.sizes + 1))


def affinity(personal: Floats) -> Floats:
    """The root keeps the few documents that share very much from drowning out the query."""
    return standardised(np.sqrt(personal))


def recency(written: Indices, now: float) -> Floats:
    """By the logarithm of the age. A date that is unknown or in the future counts as average."""
    is_dated = (written != 0) & (written <= now + _DAY)
    result = np.zeros(len(written))
    if len(dates := written[is_dated]):
        youth = -np.log(now + _WEEK - dates)
        result[is_dated] = (youth - youth.mean()) / max(float(youth.std()), 0.25)
    return result


def standardised(values: Floats) -> Floats:
    """Differences under a tenth of the mean are not blown up into a full standard deviation."""
    mean = float(values.mean())
    return (values - mean) / (max(float(values.std()), 0.1 * mean) or 1)
