"""Personalised search."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.modelling import vectors_for
from penchant.operations.scoring import require_model
from penchant_filters.score import Evidence, Reason, Score
from penchant_filters.search.index import DamagedIndexError, Matches
from penchant_filters.search.query import Query, parse_query
from penchant_filters.search.rerank import personal_evidence, rerank
from penchant_filters.search.snippets import snippet
from penchant_profiles.document import Document
from penchant_profiles.text.analyser import EMPTY_VECTOR
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.terms import Floats, Indices


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    score: Score
    snippet: str
    sources: tuple[str, ...]


def search(
    home: Home, text: str, *, profile: str | None = None, plain: bool = False, limit: int = 10
) -> list[Hit]:
    """Every match is reranked, unless `plain` is set or there is no profile yet."""
    query = parse_query(text)
    matches = _matches(home, query)
    arm = profile or BLEND
    snapshot = require_model(home, profile)[0] if profile else home.snapshots.current()
    if plain or not snapshot or arm not in snapshot.summary.arms:
        snapshot = None
    scores = matches.scores
    if snapshot and len(scores):
        personal = _personal_scores(home, snapshot, arm, matches.keys)
        scores = rerank(scores, personal, query.length, home.config.search.personal_weight)
    # A little extra, since the index can be a moment behind a deletion.
    best = np.lexsort((matches.keys, -scores))[: limit + 20]
    places = dict(zip(matches.keys[best].tolist(), best.tolist(), strict=True))
    documents = dict(islice(home.store.documents.read(places), limit))
    evidence = _evidence(home, snapshot, arm, list(documents)) if snapshot else None
    hits = []
    for row, (key, document) in enumerate(documents.items()):
        reasons = [Reason("query", " ".join(query.words), float(matches.scores[places[key]]))]
        if snapshot and evidence:
            reasons += evidence.reasons(row, document, snapshot.origins)
        sources = tuple(dict.fromkeys(one.source for one in home.store.documents.locations(key)))
        score = Score(float(scores[places[key]]), tuple(reasons))
        hits.append(Hit(document, score, snippet(document.text, query), sources))
    return hits


def _matches(home: Home, query: Query) -> Matches:
    try:
        return home.index.matches(query)
    except DamagedIndexError:
        from penchant.operations.jobs import Job, request

        request(home, Job.REINDEX)
        return home.index.matches(query)


def _personal_scores(home: Home, snapshot: Snapshot, arm: str, keys: Indices) -> Floats:
    scores = snapshot.personal_scores(arm, keys)
    later = np.flatnonzero(np.isnan(scores))
    for start in range(0, len(later), 1000):
        some = later[start : start + 1000]
        scores[some] = _evidence(home, snapshot, arm, keys[some].tolist()).totals
    return scores


def _evidence(home: Home, snapshot: Snapshot, arm: str, keys: list[int]) -> Evidence:
    vectors = vectors_for(home, keys)
    run = Run.of([vectors.get(key, EMPTY_VECTOR) for key in keys])
    return personal_evidence(bags_of(run), snapshot.model(arm))
