"""What has been learned of one user, as plain numbers, and applying it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, starmap
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from penchant_filters.evidence import Evidence, Weights, weightiest
from penchant_filters.mail.signals import Envelope, Relation, Trait, signal_id, traits
from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.bags import Bags, Run, bags_of, sum_by
from penchant_profiles.text.terms import Floats, Indices, TermIds, find, look_up

_MAX_WORDS = 1000
_WEIGHT_BY_LENGTH = np.array([0, 1, 0.5])


class Causes(NamedTuple):
    """What pulled one message's score in the direction that it took, and how hard."""

    terms: Weights
    traits: list[tuple[Trait, float]]


class Opinions(Struct, frozen=True):
    """What the learner makes of some messages."""

    terms: Evidence
    traits: Evidence
    trait_names: list[Trait]

    @property
    def totals(self) -> Floats:
        return self.terms.totals + self.traits.totals

    def causes(self, signs: Floats, most_terms: int) -> list[Causes]:
        terms, traits = self.terms, self.traits
        pulls = terms.weights * signs[terms.documents]
        leading = weightiest(terms.terms, terms.documents, pulls, len(signs), most_terms)
        named = list(
            zip(self.trait_names, (traits.weights * signs[traits.documents]).tolist(), strict=True)
        )
        spans = pairwise(traits.documents.searchsorted(np.arange(len(signs) + 1)).tolist())
        return list(map(Causes, leading, (named[start:end] for start, end in spans), strict=True))


@dataclass(frozen=True, slots=True)
class Learned:
    """Each array of ids is sorted, and has its values in the arrays named after it."""

    terms: TermIds
    term_rarity: Floats
    term_weights: Floats
    traits: TermIds
    trait_weights: Floats
    people: TermIds
    people_closeness: Floats
    threads: TermIds

    def opinions(self, mails: Sequence[Envelope], vectors: Sequence[Vector]) -> Opinions:
        bags = learner_bags(vectors)
        cells = term_cells(bags, self.terms, self.term_rarity)
        by_term = cells.values * self.term_weights[cells.columns]
        names, ids, rows, strengths = trait_table(mails, bags.sizes)
        by_trait = strengths * look_up(self.traits, self.trait_weights, ids)
        return Opinions(
            Evidence.of(self.terms[cells.columns], cells.rows, by_term, len(mails)),
            Evidence.of(ids, rows, by_trait, len(mails)),
            names,
        )

    def relations(self, mails: Sequence[Envelope]) -> list[Relation]:
        closeness = look_up(self.people, self.people_closeness, _ids([one.sender for one in mails]))
        is_ours = find(self.threads, _ids([one.parent for one in mails]))[0]
        is_ours |= find(self.threads, _ids([one.thread for one in mails]))[0]
        is_ours &= np.array([bool(one.parent) for one in mails])  # the user's answer came later
        return list(map(Relation, closeness.tolist(), is_ours.tolist(), strict=True))


class Cells(Struct, frozen=True):
    """The non-zero cells of a matrix of messages by features."""

    rows: Indices
    columns: Indices
    values: Floats


def learner_bags(vectors: Sequence[Vector]) -> Bags:
    openings = [vector.cut(_MAX_WORDS) for vector in vectors]
    return bags_of(Run.of(openings), longest=len(_WEIGHT_BY_LENGTH) - 1)


def term_cells(bags: Bags, terms: TermIds, rarity: Floats) -> Cells:
    """TF-IDF, with each message's vector of length one."""
    is_known, columns = find(terms, bags.ids)
    rows = bags.documents[is_known]
    values = bags.counts[is_known] * _WEIGHT_BY_LENGTH[bags.lengths[is_known]] * rarity[columns]
    norms = np.sqrt(sum_by(rows, values**2, len(bags.sizes)))
    return Cells(rows, columns, values / np.maximum(norms[rows], 1e-9))


def trait_table(
    mails: Sequence[Envelope], sizes: Floats
) -> tuple[list[Trait], TermIds, Indices, Floats]:
    """One row per trait of each message: its name, id, message and strength."""
    found = [traits(mail, size) for mail, size in zip(mails, sizes.tolist(), strict=True)]
    names = list(chain.from_iterable(found))
    return (
        names,
        np.fromiter(starmap(signal_id, names), np.uint64),
        np.repeat(np.arange(len(found)), list(map(len, found))),
        np.fromiter(chain.from_iterable(one.values() for one in found), float),
    )


def _ids(texts: list[str]) -> TermIds:
    return np.fromiter(map(signal_id, texts), np.uint64)
