"""What has been learned of one user, as plain numbers, and applying it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from penchant_filters.mail.signals import Envelope, Relation, signal_id, traits
from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.bags import Bags, Run, bags_of, sum_by
from penchant_profiles.text.terms import Floats, Indices, TermIds, find, look_up
from penchant_profiles.text.words import GAP

_MAX_WORDS = 1000
_WEIGHT_BY_LENGTH = np.array([0, 1, 0.5, 0])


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

    def relations(self, mails: Sequence[Envelope]) -> list[Relation]:
        closeness = look_up(self.people, self.people_closeness, _ids([one.sender for one in mails]))
        is_ours = find(self.threads, _ids([one.parent for one in mails]))[0]
        is_ours |= find(self.threads, _ids([one.thread for one in mails]))[0]
        is_ours &= np.array([bool(one.parent) for one in mails])  # the user's answer came later
        return list(map(Relation, closeness.tolist(), is_ours.tolist()))


@dataclass(frozen=True, slots=True)
class Cells:
    """The non-zero cells of a matrix of messages by features."""

    rows: Indices
    columns: Indices
    values: Floats


def learner_bags(vectors: Sequence[Vector]) -> Bags:
    def opening(vector: Vector) -> Vector:
        if len(vector.words) <= _MAX_WORDS:
            return vector
        return replace(vector, words=np.append(vector.words[:_MAX_WORDS], np.uint32(GAP)))

    return bags_of(Run.of(list(map(opening, vectors))))


def learnable(bags: Bags) -> TermIds:
    """Each term once for every message that has it."""
    return bags.ids[_WEIGHT_BY_LENGTH[bags.lengths] > 0]


def term_cells(bags: Bags, terms: TermIds, rarity: Floats) -> Cells:
    """TF-IDF, with each message's vector of length one."""
    is_known, columns = find(terms, bags.ids)
    rows = bags.documents[is_known]
    values = bags.counts[is_known] * _WEIGHT_BY_LENGTH[bags.lengths[is_known]] * rarity[columns]
    norms = np.sqrt(sum_by(rows, values**2, len(bags.sizes)))
    return Cells(rows, columns, values / np.maximum(norms[rows], 1e-9))


def trait_table(
    mails: Sequence[Envelope], sizes: Floats
) -> tuple[list[tuple[str, str]], TermIds, Indices, Floats]:
    """One row per trait of each message: its name, id, message and strength."""
    found = [traits(mail, size) for mail, size in zip(mails, sizes.tolist(), strict=True)]
    names = [name for one in found for name in one]
    return (
        names,
        np.array([signal_id(*name) for name in names], dtype=np.uint64),
        np.repeat(np.arange(len(found)), [len(one) for one in found]),
        np.array([strength for one in found for strength in one.values()]),
    )


def _ids(texts: list[str]) -> TermIds:
    return np.array([signal_id(text) for text in texts], dtype=np.uint64)
