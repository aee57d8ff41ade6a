"""Puts what matched in the order that suits the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.modelling import vectors_for
from penchant.operations.scoring import require_model
from penchant_filters.score import Evidence, Reason
from penchant_filters.search.matching import Matches
from penchant_filters.search.query import Query
from penchant_filters.search.rerank import personal_evidence, rerank
from penchant_profiles.document import Document
from penchant_profiles.text.analyser import EMPTY_VECTOR, vector_of
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.terms import Floats


@dataclass(frozen=True, slots=True)
class Ranking:
    """Each array has one place for each thing that was ranked, in the order given."""

    parts: dict[str, Floats]
    """What each signal adds to the scores, under a name that `--explain` can show."""
    reasons: Callable[[int, Document], tuple[Reason, ...]]
    """Why the document at a place was moved."""

    @property
    def scores(self) -> Floats:
        total: Floats = np.sum(list(self.parts.values()), axis=0)
        return total


def plain_ranking(relevance: Floats) -> Ranking:
    return Ranking({"query": relevance}, lambda place, document: ())


def rank_matches(home: Home, query: Query, matches: Matches, profile: str | None) -> Ranking:
    """Of stored documents."""
    snapshot, arm = _model(home, profile)
    if not snapshot or not len(matches.keys):
        return plain_ranking(matches.scores)
    personal = snapshot.personal_scores(arm, matches.keys)
    later = np.flatnonzero(np.isnan(personal))
    for start in range(0, len(later), 1000):
        keys = matches.keys[some := later[start : start + 1000]].tolist()
        vectors = vectors_for(home, keys)
        run = Run.of([vectors.get(key, EMPTY_VECTOR) for key in keys])
        personal[some] = personal_evidence(bags_of(run), snapshot.model(arm)).totals
    return _ranking(home, snapshot, arm, query, matches.scores, personal)


def rank_documents(
    home: Home, query: Query, documents: Sequence[Document], relevance: Floats, profile: str | None
) -> Ranking:
    """Of another program's hits. The query may be empty, and `relevance` on any scale."""
    snapshot, arm = _model(home, profile)
    if not snapshot or not documents:
        return plain_ranking(relevance)
    personal = _evidence(snapshot, arm, documents).totals
    return _ranking(home, snapshot, arm, query, relevance, personal)


def note_click(
    home: Home, query: Query, matches: Matches, ranking: Ranking, opened: int, passed: Sequence[int]
) -> None:
    """Nothing learns from clicks yet."""


def _model(home: Home, profile: str | None) -> tuple[Snapshot | None, str]:
    arm = profile or BLEND
    snapshot = require_model(home, profile)[0] if profile else home.snapshots.current()
    return snapshot if snapshot and arm in snapshot.summary.arms else None, arm


def _ranking(
    home: Home, snapshot: Snapshot, arm: str, query: Query, relevance: Floats, personal: Floats
) -> Ranking:
    def reasons(place: int, document: Document) -> tuple[Reason, ...]:
        return _evidence(snapshot, arm, [document]).reasons(0, document, snapshot.origins)

    weight = home.config.search.personal_weight
    return Ranking(rerank(relevance, personal, query.length, weight), reasons)


def _evidence(snapshot: Snapshot, arm: str, documents: Sequence[Document]) -> Evidence:
    run = Run.of(list(map(vector_of, documents)))
    return personal_evidence(bags_of(run), snapshot.model(arm))
