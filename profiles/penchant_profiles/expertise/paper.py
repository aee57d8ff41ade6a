"""Sections 3.1 and 3.2 of Bordea and Buitelaar, "Expertise Mining"."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from penchant_profiles.document import Document
from penchant_profiles.expertise.mentions import Candidates, Matrix, Mentions, Ranking
from penchant_profiles.expertise.noun_phrases import phrases_of
from penchant_profiles.expertise.ranks import ranks
from penchant_profiles.expertise.skill_types import ALL_SKILL_TYPES
from penchant_profiles.text.terms import Floats, Mask

_LEAST_OCCURRENCES = 2
_SMALL_COLLECTION = 20  # so few documents cannot show that a phrase is too specific
# The paper's limits are 5 and 10^9 pages. OpenAlex has some 3 x 10^8 works, not the whole web.
_LEAST_HITS, _MOST_HITS = 5, 5_000_000


def candidate_ranks(candidates: Candidates, introduced: Mask) -> Floats:
    tokens = np.array([len(label.split()) for label in candidates.labels], np.float64)
    frequencies = candidates.counts(introduced)
    return ranks(tokens * (frequencies > 0), frequencies)


def is_kept(candidates: Candidates, occurrences: Matrix, hits: Mapping[str, int] = {}) -> Mask:
    """Neither too general nor too specific: by its hits if they are known, or else offline."""
    counts, is_common = occurrences.sum(axis=1), candidates.mentions.is_common
    least = _LEAST_OCCURRENCES if occurrences.shape[1] >= _SMALL_COLLECTION else 1
    return np.array(
        [
            _LEAST_HITS <= hits[key] <= _MOST_HITS
            if key in hits
            else count >= least and (" " in label or not is_common(label))
            for key, label, count in zip(candidates.keys, candidates.labels, counts, strict=True)
        ],
        np.bool_,
    )


def rank_topics(
    mentions: Mentions, skill_types: Collection[str], hits: Mapping[str, int] = {}
) -> Ranking:
    introduced = mentions.introduced_by(skill_types)
    candidates = Candidates(mentions, introduced)
    rank = candidate_ranks(candidates, introduced)
    occurrences = _occurrences(candidates, rank > 0)
    scores = rank * is_kept(candidates, occurrences, hits)
    return Ranking(candidates, scores, rank, lambda rows: occurrences[rows])


def leading_phrases(mentions: Mentions, skill_types: Collection[str]) -> list[str]:
    """The candidates by R, before any is dropped."""
    introduced = mentions.introduced_by(skill_types)
    candidates = Candidates(mentions, introduced)
    order = np.argsort(-candidate_ranks(candidates, introduced), kind="stable")
    return [candidates.labels[one] for one in order]


def keyphrases(
    documents: Sequence[Document], top: int, skill_types: Collection[str] = ALL_SKILL_TYPES
) -> list[list[str]]:
    """Each document's topics by R x TF-IDF, with these documents as the collection. If it has
    too few, its other noun phrases follow, with R = 1."""
    mentions = Mentions.of(enumerate(map(phrases_of, documents)))
    candidates = Candidates(mentions, np.ones(len(mentions.phrases), np.bool_))
    rank = candidate_ranks(candidates, mentions.introduced_by(skill_types))
    occurrences = _occurrences(candidates, np.ones(len(rank), np.bool_))
    # Plus one, or every phrase of a single file would score nothing.
    idf = np.log((len(documents) + 1) / (occurrences > 0).sum(axis=1))
    is_fit = is_kept(candidates, occurrences)
    found, by_document = [], occurrences.T.tocsr()
    for place in range(len(documents)):
        row = by_document[[place]]
        topics = row.indices
        is_mined = (rank[topics] > 0) & is_fit[topics]
        scores = np.where(is_mined, rank[topics], 1) * row.data * idf[topics]
        best = topics[np.lexsort((topics, -scores, ~is_fit[topics], ~is_mined))[:top]]
        found.append([candidates.labels[topic] for topic in best])
    return found


def _occurrences(candidates: Candidates, wanted: Mask) -> Matrix:
    """How often each wanted candidate is in each document."""
    everywhere = np.ones(len(candidates.mentions.phrases), np.bool_)
    return candidates.within(wanted)[0] @ candidates.mentions.matrix(everywhere)
