"""How much more a message reads like the user than like the rest of their mail."""

from collections.abc import Sequence

import numpy as np

from penchant_filters.evidence import Evidence, weigh
from penchant_profiles.model.term_model import TermModel
from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.bags import Bags, Run, bags_of

_HALF_LIFE_WORDS = 30  # a mail says what it is about at the top, and pastes logs below
_USER_ODDS = 0.25
_SHORTNESS_PENALTY = 5  # so that one lucky word does not carry a two-word mail


def mail_bags(vectors: Sequence[Vector]) -> Bags:
    return bags_of(Run.of(vectors), _HALF_LIFE_WORDS)


def mail_evidence(bags: Bags, model: TermModel) -> Evidence:
    """The mean log-likelihood ratio of a user-and-mailbox mixture against the mailbox alone,
    shifted so that a message with none of the user's terms scores 0."""
    return weigh(
        bags,
        model,
        lambda rows: np.log1p(_USER_ODDS * model.probability[rows] / model.in_mail[rows]),
        bags.sizes + _SHORTNESS_PENALTY,
    )
