"""Reorders every match of a query by how well it fits the user."""

import numpy as np

from penchant_filters.score import Evidence, weigh
from penchant_profiles.model.term_model import TermModel
from penchant_profiles.text.bags import Bags
from penchant_profiles.text.terms import Floats, Indices

_LENGTH_DAMPING = 0.75
_COMMONEST = np.exp(-3)  # a term this probable tells no documents apart


def personal_evidence(bags: Bags, model: TermModel) -> Evidence:
    """Root KL divergence times squared rarity. It does not depend on the query."""

    def worth(rows: Indices) -> Floats:
        user, everyone = model.probability[rows], model.in_index[rows]
        divergence = np.maximum(user * np.log(user / everyone), 0)
        rarity = np.maximum(np.log(_COMMONEST / everyone), 0.1)
        result: Floats = np.sqrt(divergence) * rarity**2
        return result

    return weigh(bags, model, worth, (bags.sizes + 1) ** _LENGTH_DAMPING)


def rerank(
    relevance: Floats, personal: Floats, query_length: int, weight: float
) -> dict[str, Floats]:
    """A longer query knows what it wants, so the profile has less to say about it."""
    return {
        "query": _standardised(relevance),
        "profile": weight / query_length**2 * _standardised(personal),
    }


def _standardised(values: Floats) -> Floats:
    """Differences under a tenth of the mean are not blown up into a full standard deviation."""
    spread = max(float(values.std()), 0.1 * float(values.mean())) or 1
    result: Floats = (values - values.mean()) / spread
    return result
