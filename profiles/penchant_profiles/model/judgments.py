"""What a person's answers about terms do to their blend, and its work and personal sides."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from penchant_profiles.model.answers import Answer, Side
from penchant_profiles.model.usage import Usage, blend, only, term_id
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import MAX_PHRASE_WORDS, Floats, TermIds, look_up, run_ids
from penchant_profiles.text.words import LINK

_GAIN_PER_POINT = 0.1  # of specificity
_UNDECIDED = 0.01  # the probability that judged terms need to halve the doubt about a source
_LEAST_LEAN = 0.1  # below this, a term is taken for the other side's


type Judgments = Mapping[tuple[int, ...], Answer]
"""By the ids of a term's words."""


def adjusted(usage: Usage, judgments: Judgments) -> Usage:
    """Irrelevant terms go, and relevant ones gain with their specificity."""
    factors = {
        term_id(words): 1 + _GAIN_PER_POINT * one.specificity if one.is_relevant else 0
        for words, one in judgments.items()
    }
    scaled = _scaled(usage, _values(factors, usage.ids, missing=1))
    total = scaled.probability[scaled.lengths == 1].sum() or 1
    return replace(scaled, probability=scaled.probability / total)


def side_blend(weighted: Sequence[tuple[Usage, float]], judgments: Judgments, side: Side) -> Usage:
    """The blend with each term weighted by how far it leans to the side, source by source."""
    sided = {words: float(one.is_on(side)) for words, one in judgments.items() if one.is_relevant}
    parts = [(_scaled(usage, _leans(usage, sided)), weight) for usage, weight in weighted]
    return adjusted(blend(parts), judgments)


def _leans(usage: Usage, sided: Mapping[tuple[int, ...], float]) -> Floats:
    """From 0 to 1. Each kind of evidence refines the wider one before it: the source's judged
    terms, those of the term's own document, those that it overlaps, and its own answer."""
    by_id = {term_id(words): lean for words, lean in sided.items()}
    own = _values(by_id, usage.ids)
    is_judged = ~np.isnan(own)
    mass = usage.probability[is_judged]
    of_source = (mass @ own[is_judged] + _UNDECIDED / 2) / (mass.sum() + _UNDECIDED)

    keys, documents = np.unique(usage.examples, return_inverse=True)
    votes = sum_by(documents[is_judged], own[is_judged], len(keys))
    voters = np.bincount(documents[is_judged], minlength=len(keys))
    leans = ((votes + of_source) / (voters + 1))[documents]

    # A word follows a judged phrase as far as the phrase accounts for its use.
    for row in np.flatnonzero(is_judged & (usage.lengths > 1)):
        words = usage.words[row]
        places = np.flatnonzero(np.isin(usage.ids, words[words > LINK].astype(np.uint64)))
        part = np.minimum(usage.probability[row] / usage.probability[places], 1)
        leans[places] += part * (own[row] - leans[places])

    starts = np.arange(len(usage.ids)) * MAX_PHRASE_WORDS
    held = np.array(
        [
            _values(by_id, run_ids(usage.words.ravel(), starts + offset, length))
            for length in range(1, MAX_PHRASE_WORDS)
            for offset in range(MAX_PHRASE_WORDS - length + 1)
        ]
    )
    holds = ~np.isnan(held).all(axis=0)
    leans[holds] = np.nanmean(held[:, holds], axis=0)
    return np.where(is_judged, own, leans * (leans >= _LEAST_LEAN))


def _values(by_id: Mapping[int, float], ids: TermIds, missing: float = np.nan) -> Floats:
    known = sorted(by_id)
    return look_up(
        np.array(known, np.uint64), np.array([by_id[one] for one in known]), ids, missing
    )


def _scaled(usage: Usage, factors: Floats) -> Usage:
    return only(replace(usage, probability=usage.probability * factors), factors > 0)
