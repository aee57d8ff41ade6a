"""Fits the models to the store as it stands and publishes them as a snapshot."""

import threading
import time
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np

from penchant.caches.snapshot import Snapshot, Summary, write_snapshot
from penchant.config.settings import BLEND, Config
from penchant.home import Home
from penchant.operations.modelling import (
    Writings,
    estimate_usages,
    listed_frequencies,
    vectors_for,
    writings_of,
)
from penchant.operations.workers import Workers
from penchant.store.store import Counter
from penchant_filters.mail.policy import MIN_HISTORY, threshold
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.search.rerank import personal_evidence
from penchant_profiles.document import digest
from penchant_profiles.model.term_model import Tally, TermModel, term_model
from penchant_profiles.sources.base import expanded
from penchant_profiles.sources.kinds import KINDS, uses
from penchant_profiles.text.background import background_for
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.terms import Floats, TermIds

HISTORY = 2000
"""The threshold is set on this many of the latest messages."""

_BACKGROUND_SAMPLE = 30_000
_SMALL_COLLECTION = 2000
_NOTICEABLE_CHANGE = 200


class Fitter:
    def __init__(self, home: Home, workers: Workers) -> None:
        self._home = home
        self._workers = workers
        self._lock = threading.Lock()

    def is_due(self) -> bool:
        """The user's own documents count at once; others' once enough have come to matter."""
        home = self._home
        if (snapshot := current_snapshot(home)) is None:
            return True
        summary = snapshot.summary
        change = max(
            home.store.documents.last_key() - summary.last_key,
            abs(home.vectors.count() - summary.documents),
        )
        if change >= (1 if summary.documents < _SMALL_COLLECTION else _NOTICEABLE_CHANGE):
            return True
        return summary.evidence != _evidence_hash(writings_of(home, home.config))

    def fit_if_due(self) -> None:
        with self._lock, self._home.store.attempting("updating the model"):
            if self.is_due():
                with self._home.staging() as staging:
                    self._workers.call(fit, staging)
                    self._home.snapshots.publish(staging, self._home.store.advance(Counter.MODEL))


def current_snapshot(home: Home) -> Snapshot | None:
    """The latest snapshot, unless the settings have changed since."""
    snapshot = home.snapshots.current()
    return (
        snapshot if snapshot and snapshot.summary.settings == _settings_hash(home.config) else None
    )


def fit(home: Home, staging: Path) -> None:
    config, stored = home.config, home.store.documents
    writings = writings_of(home, config)
    last_key, analysed = stored.last_key(), set(home.vectors.keys())
    searchable = sorted(analysed.intersection(stored.searchable(config.feeding("search"))))
    usages = estimate_usages(home, config, writings)
    models: dict[str, TermModel] = {}
    if usages.arms:
        terms = np.unique(np.concatenate([usage.ids for usage in usages.arms.values()]))
        mail = sorted(analysed.intersection(stored.mail()))
        in_mail = _tally(home, terms, mail)
        in_index = in_mail if searchable == mail else _tally(home, terms, searchable)
        background = background_for(usages.languages, listed_frequencies(config))
        for arm, usage in usages.arms.items():
            models[arm] = term_model(usage, background, in_mail, in_index)
    keys, personal = _personal_scores(home, models, searchable if models else [])
    summary = Summary(
        settings=_settings_hash(config),
        evidence=_evidence_hash(writings),
        documents=len(analysed),
        last_key=last_key,
        sources=tuple(name for name in writings if name in models),
        arms=tuple(models),
        pins=usages.pins,
        threshold=_threshold(home, models[BLEND]) if BLEND in models else None,
    )
    write_snapshot(staging, summary, models, keys, personal)


def _tally(home: Home, terms: TermIds, keys: list[int]) -> Tally:
    tally = Tally(terms)
    for batch in home.vectors.batches(keys[:: len(keys) // _BACKGROUND_SAMPLE + 1]):
        tally.add(bags_of(Run.of(list(batch.values()))))
    return tally


def _personal_scores(
    home: Home, models: Mapping[str, TermModel], searchable: list[int]
) -> tuple[list[int], dict[str, Floats]]:
    keys: list[int] = []
    scores: dict[str, list[Floats]] = {arm: [np.zeros(0)] for arm in models}
    for batch in home.vectors.batches(searchable):
        keys += batch
        bags = bags_of(Run.of(list(batch.values())))
        for arm, model in models.items():
            scores[arm].append(personal_evidence(bags, model).totals)
    return keys, {arm: np.concatenate(parts) for arm, parts in scores.items()}


def _threshold(home: Home, model: TermModel) -> float | None:
    """From the accounts that are flagged, or from any mailbox while those hold too little."""
    config, stored = home.config, home.store.documents
    history = stored.incoming(config.of_kind("imap"), config.me, time.time(), HISTORY)
    if len(history) < MIN_HISTORY:
        mailboxes = [name for name, source in config.sources.items() if KINDS[source.kind].is_mail]
        history = stored.incoming(mailboxes, config.me, time.time(), HISTORY)
    # Mail that is about to be judged should not raise its own bar.
    waiting = {stored.key_of(arrival.identity) for arrival in home.store.log.waiting()}
    past = [key for key in history if key not in waiting]
    vectors = vectors_for(home, past if len(past) >= MIN_HISTORY else history)
    scores = mail_evidence(mail_bags(list(vectors.values())), model).totals
    times = [history[key] for key in vectors]
    return threshold(scores, times, config.mail.share, config.mail.per_day)


def _settings_hash(config: Config) -> str:
    sources = {
        name: (source.kind, source.target, uses(source), source.weight, source.network)
        for name, source in config.sources.items()
    }
    background = expanded(config.profile.background or "")
    edited = background.stat().st_mtime_ns if background.is_file() else 0
    flagging = config.mail.share, config.mail.per_day
    return digest(
        msgspec.json.encode([config.me, config.names, config.profile, edited, flagging, sources])
    )


def _evidence_hash(writings: Mapping[str, Writings]) -> str:
    return digest(msgspec.json.encode(writings))
