"""Fits the per-user model: logistic regression on a message's terms and traits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse import csr_matrix, hstack, vstack
lazy from sklearn.linear_model import LogisticRegression

from penchant_filters.mail.examples import Example
from penchant_filters.mail.learned import Learned, learner_bags, term_cells, trait_table
from penchant_filters.mail.signals import Correspondence, signal_id
from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.terms import Floats, Mask, TermIds

_FOLDS = 4
_BATCH = 1000


@dataclass(frozen=True, slots=True)
class Training:
    learned: Learned
    evidence: float
    """How many reactions it rests on, with old ones counting for less."""
    held_out: Floats
    """Each example's score from a fit without it, which is how new mail will be scored."""
    wordless: float = 0
    """What a message may well score on its traits alone."""


def train(
    examples: Sequence[Example],
    vectors: Sequence[Vector],
    correspondence: Correspondence,
    end: float,
) -> Training:
    closeness = {
        signal_id(one): correspondence.closeness(one, end) for one in correspondence.addresses()
    }
    people = _sorted_ids(list(closeness))
    social = (
        people,
        np.array([closeness[one] for one in people.tolist()]),
        _sorted_ids([signal_id(thread) for thread in correspondence.threads if thread]),
    )
    is_wanted = np.array([one.is_wanted for one in examples], dtype=bool)
    is_refused = np.array([one.is_refused for one in examples], dtype=bool)
    weights = np.array([one.weight for one in examples])
    is_reaction = is_wanted | is_refused
    # With nothing but refusals to go on, all other mail is what is wanted.
    labels = is_wanted if is_wanted.any() else ~is_refused
    if labels.all() or not labels.any():
        none, empty = _sorted_ids([]), np.zeros(0)
        return Training(
            Learned(none, empty, empty, none, empty, *social), 0, np.zeros(len(examples))
        )

    matrix, terms, rarity, traits = _features(examples, vectors)
    evidence = float(weights[is_reaction].sum())
    weights = weights / weights.max()
    # Reactions are rare. Half-way to balancing them against silence ranked best.
    weights[is_reaction] *= max(
        np.sqrt(weights[~is_reaction].sum() / weights[is_reaction].sum()), 1
    )

    coefficients, held_out = _fitted(matrix, labels, weights)
    learned = Learned(
        terms, rarity, coefficients[: len(terms)], traits, coefficients[len(terms) :], *social
    )
    by_traits = matrix[:, len(terms) :] @ learned.trait_weights
    return Training(learned, evidence, held_out, float(np.quantile(by_traits[~is_wanted], 0.9)))


def _features(
    examples: Sequence[Example], vectors: Sequence[Vector]
) -> tuple[csr_matrix, TermIds, Floats, TermIds]:
    """A row for each example; its columns' terms, with their rarity; and then their traits."""
    # Bags are made twice, since keeping them all would double the memory that a fit needs.
    batches = [vectors[start : start + _BATCH] for start in range(0, len(vectors), _BATCH)]
    terms, holders = np.unique(
        np.concatenate([learner_bags(batch).ids for batch in batches]), return_counts=True
    )
    terms, rarity = terms[holders > 1], np.log((len(vectors) + 1) / holders[holders > 1])
    blocks, sizes = [], []
    for bags in map(learner_bags, batches):
        cells = term_cells(bags, terms, rarity)
        blocks.append(
            csr_matrix((cells.values, (cells.rows, cells.columns)), (len(bags.sizes), len(terms)))
        )
        sizes.append(bags.sizes)
    _, trait_ids, rows, strengths = trait_table(
        [one.mail for one in examples], np.concatenate(sizes)
    )
    traits, columns = np.unique(trait_ids, return_inverse=True)
    matrix = hstack([vstack(blocks), csr_matrix((strengths, (rows, columns)))], format="csr")
    return matrix, terms, rarity, traits


def _fitted(matrix: csr_matrix, labels: Mask, weights: Floats) -> tuple[Floats, Floats]:
    """The coefficients, and each row's score from a fit without it."""
    coefficients = _coefficients(matrix, labels, weights)
    held_out = matrix @ coefficients
    middle = np.median(held_out)
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
    for fold in range(_FOLDS if min(labels.sum(), (~labels).sum()) >= _FOLDS else 0):
        kept = folds != fold
        scores = matrix @ _coefficients(matrix[kept], labels[kept], weights[kept])
        held_out[~kept] = (scores + (middle - np.median(scores)))[~kept]
    return coefficients, held_out


def _coefficients(matrix: csr_matrix, labels: Mask, weights: Floats) -> Floats:
    coefficients: Floats = LogisticRegression(tol=1e-3).fit(matrix, labels, weights).coef_[0]
    return coefficients


def _sorted_ids(ids: list[int]) -> TermIds:
    return np.unique(np.array(ids, dtype=np.uint64))
