"""Puts what matched in the order that suits the user, and learns from what they open."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from penchant.caches.snapshot import OPENED, Snapshot
from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.models.choosing import require_model
from penchant.operations.models.vectors import vectors_for
from penchant.store.store import Counter
from penchant_filters.evidence import Evidence, Weights, term_reasons
from penchant_filters.score import Reason
from penchant_filters.search.matching import Matches
from penchant_filters.search.query import Query
from penchant_filters.search.rerank import affinity, personal_evidence, recency, standardised
from penchant_filters.search.signals import Page, Signal
from penchant_filters.search.weights import learn_weights
from penchant_profiles.document import Document, digest
from penchant_profiles.model.term_model import Origins
from penchant_profiles.text.analyser import (
    EMPTY_VECTOR,
    Vector,
    spell,
    spellings,
    vectors_of,
    wordings_of,
)
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import Floats, Indices, is_among
from penchant_profiles.text.words import normalise, stem

type Reasons = tuple[Reason, ...]

_BATCH = 1000
_OPENING = 4000  # characters
_MAX_UNFITTED = 250
_HALF_TRUST_OPENED = 2
_WORTH_SAYING = 0.4
_WORDING = {
    Signal.OPENED_FOR_QUERY: "you opened it for this query",
    Signal.OPENED: "you opened it before",
    Signal.LIKE_OPENED: "it is like results that you opened",
    Signal.RECENCY: "you tend to open results of this age",
}


@dataclass(frozen=True, slots=True)
class Ranking:
    """Each array has one place for each thing that was ranked, in the order given."""

    parts: dict[str, Floats]
    """What each signal adds to the scores, under a name that `--explain` can show."""
    reasons: Callable[[Mapping[int, Document]], list[Reasons]]
    """Why the documents at some places were moved."""
    signals: Mapping[Signal, Floats] = field(default_factory=dict)
    """The same before they were weighted, for clicks to learn from."""

    @property
    def scores(self) -> Floats:
        first, *others = self.parts.values()
        return sum(others, first)


@dataclass(frozen=True, slots=True)
class _Candidates:
    keys: Indices
    """0 for one that is not stored."""
    relevance: Floats
    written: Indices
    vectors: Callable[[Indices], list[Vector]]
    """Of those at some places."""
    are_indexed: bool = False


def plain_ranking(relevance: Floats) -> Ranking:
    return Ranking({Signal.QUERY.value: relevance}, lambda documents: [()] * len(documents))


def rank_matches(home: Home, query: Query, matches: Matches, profile: str | None) -> Ranking:
    """Of stored documents."""

    def vectors(places: Indices) -> list[Vector]:
        found = vectors_for(home, keys := matches.keys[places].tolist())
        return [found.get(key, EMPTY_VECTOR) for key in keys]

    candidates = _Candidates(
        matches.keys, matches.scores, matches.written, vectors, are_indexed=True
    )
    return _rank(home, query, candidates, profile)


def rank_documents(
    home: Home, query: Query, documents: Sequence[Document], relevance: Floats, profile: str | None
) -> Ranking:
    """Of another program's hits. The query may be empty, and `relevance` on any scale."""
    candidates = _Candidates(
        np.array([home.store.documents.key_of(one.identity) or 0 for one in documents], np.int64),
        relevance,
        np.array([one.written or 0 for one in documents], np.int64),
        lambda places: vectors_of(documents[place] for place in places),
    )
    return _rank(home, query, candidates, profile)


def note_click(
    home: Home, query: Query, matches: Matches, ranking: Ranking, opened: int, passed: Sequence[int]
) -> None:
    """`opened` and `passed` are places: of the hit, and of the others on its page."""
    places, scores = np.array([opened, *passed]), ranking.scores
    shown = matches.order(scores, places)
    ranks = np.argsort(shown) + 1 + np.count_nonzero(scores > scores[places].max())
    signals = {name: values[places].round(3).tolist() for name, values in ranking.signals.items()}
    page, clicks = Page(ranks.tolist(), signals), home.store.clicks
    with home.store.database.transaction():
        weights = learn_weights([page, *clicks.pages()])
        clicks.add(int(matches.keys[opened]), _query_hash(query), page, weights, time.time())
        home.store.advance(Counter.REVISION)  # the daemon then refits


def _rank(home: Home, query: Query, candidates: _Candidates, profile: str | None) -> Ranking:
    snapshot = home.snapshots.current()
    if profile:
        snapshot, profile = require_model(home, profile)
    personal_weight, keys = home.config.search.personal_weight, candidates.keys
    if not personal_weight or not len(keys):
        return plain_ranking(candidates.relevance)
    signals = _signals(home, query, candidates, snapshot, profile)
    weights = home.store.clicks.weights()
    parts = {
        signal.value: values * (1 if signal is Signal.QUERY else personal_weight * weights[signal])
        for signal, values in signals.items()
        if weights[signal]
    }

    def learned(place: int) -> Reasons:
        added = {signal: float(parts[signal][place]) for signal in _WORDING if signal in parts}
        if added.get(Signal.OPENED_FOR_QUERY):
            added.pop(Signal.OPENED, None)  # it goes without saying
        return tuple(
            Reason("learned", _WORDING[signal], value)
            for signal, value in added.items()
            if value > _WORTH_SAYING
        )

    def reasons(documents: Mapping[int, Document]) -> list[Reasons]:
        if not snapshot or Signal.PROFILE not in parts or not documents:
            return list(map(learned, documents))
        places = np.array(list(documents))
        evidence = _evidence(snapshot, profile or BLEND, keys[places], candidates.vectors(places))
        found = _spelt_reasons(list(documents.values()), evidence.leading(), snapshot.origins)
        return [(*terms, *learned(place)) for place, terms in zip(documents, found, strict=True)]

    return Ranking(parts, reasons, signals)


def _spelt_reasons(
    documents: list[Document], leading: list[Weights], origins: Origins
) -> Iterator[list[Reason]]:
    """A document's weightiest terms recur, so its opening is mostly enough to spell them."""
    openings = wordings_of(map(_opening, documents))
    for document, terms, spelled in zip(documents, leading, spell(openings, leading), strict=True):
        if terms and not spelled:
            spelled = spellings(document, terms)
        yield term_reasons(terms, spelled, origins)


def _opening(document: Document) -> Document:
    if len(document.text) <= _OPENING:
        return document
    return replace(document, text=document.text[:_OPENING].rpartition(" ")[0])


def _signals(
    home: Home,
    query: Query,
    candidates: _Candidates,
    snapshot: Snapshot | None,
    profile: str | None,
) -> dict[Signal, Floats]:
    general = {Signal.RECENCY: recency(candidates.written, time.time())}
    if snapshot and (arm := profile or BLEND) in snapshot.summary.arms:
        general[Signal.PROFILE] = _affinity(snapshot, arm, candidates)
    if opened := home.store.clicks.opened():
        general[Signal.OPENED] = is_among(candidates.keys, opened).astype(np.float64)
        # A model that is asked for by name stands alone, so that models compare fairly.
        if snapshot and not profile and (known := snapshot.summary.opened):
            trust = known / (known + _HALF_TRUST_OPENED)
            general[Signal.LIKE_OPENED] = trust * _affinity(snapshot, OPENED, candidates)
    # A longer query knows what it wants, so the user's habits have less to say about it.
    signals = {Signal.QUERY: standardised(candidates.relevance)}
    signals |= {one: general[one] / query.length**2 for one in Signal if one in general}
    if times := home.store.clicks.opened_for(_query_hash(query)):
        places = np.flatnonzero(is_among(candidates.keys, times))
        signals[Signal.OPENED_FOR_QUERY] = shares = np.zeros(len(candidates.keys))
        shares[places] = [times[key] for key in candidates.keys[places].tolist()]
        shares /= max(times.values())
    return signals


def _affinity(snapshot: Snapshot, arm: str, candidates: _Candidates) -> Floats:
    personal = snapshot.personal_scores(arm, candidates.keys)
    unknown = np.flatnonzero(np.isnan(personal))
    if len(unknown) > _MAX_UNFITTED and candidates.are_indexed and snapshot.has_scores(arm):
        # A sync can run far ahead of the model. Until the next fit, the weaker matches are average.
        unknown = unknown[np.argsort(-candidates.relevance[unknown])[:_MAX_UNFITTED]]
    for start in range(0, len(unknown), _BATCH):
        some = unknown[start : start + _BATCH]
        evidence = _evidence(snapshot, arm, candidates.keys[some], candidates.vectors(some))
        personal[some] = evidence.totals
    if (is_left := np.isnan(personal)).any():
        personal[is_left] = np.median(personal[~is_left])
    return affinity(personal)


def _evidence(snapshot: Snapshot, arm: str, keys: Indices, vectors: list[Vector]) -> Evidence:
    return personal_evidence(bags_of(Run.of(vectors)), keys, snapshot.taste(arm))


def _query_hash(query: Query) -> str | None:
    """The same whatever the words' order, case, accents and English endings."""
    stems = sorted({stem(normalise(word), FALLBACK) for word in query.words})
    return digest(*stems) if stems else None
