"""Fits the models to the store as it stands and publishes them as a snapshot."""

import threading
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path

import msgspec
import numpy as np

from penchant.caches.snapshot import OPENED, Summary, write_snapshot
from penchant.config.settings import PERSONAL, WORK, Config
from penchant.home import Home
from penchant.operations.experiments.surveying import answers_stamp
from penchant.operations.mail.learning import learn
from penchant.operations.models.choosing import arm_named
from penchant.operations.models.freshness import current_snapshot, settings_hash
from penchant.operations.models.modelling import (
    Writings,
    estimate_usages,
    listed_frequencies,
    writings_of,
)
from penchant.operations.models.vectors import vectors_for
from penchant.operations.workers import Workers
from penchant.store.store import Counter
from penchant_filters.search.rerank import Taste, personal_evidence
from penchant_profiles.document import digest
from penchant_profiles.model.term_model import Tally, term_model
from penchant_profiles.model.usage import Usage, estimate
from penchant_profiles.text.analyser import readings
from penchant_profiles.text.background import background_for
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import Floats, TermIds

_BACKGROUND_SAMPLE = 30_000
_SMALL_COLLECTION = 2000
_NOTICEABLE_CHANGE = 200


class Fitter:
    def __init__(self, home: Home, workers: Workers | None) -> None:
        self._home = home
        self._workers = workers
        self._lock = threading.Lock()

    def fit_if_due(self) -> None:
        home = self._home
        with self._lock, home.store.attempting("updating the model"):
            if task := _due(home):
                with home.staging() as staging:
                    if self._workers:
                        self._workers.call(task, staging)
                    else:
                        task(home, staging)
                    home.snapshots.publish(staging, home.store.advance(Counter.MODEL))


def _due(home: Home) -> Callable[[Home, Path], None] | None:
    """The user's own documents count at once; others' once enough have come to matter."""
    if (snapshot := current_snapshot(home)) is None:
        return fit
    summary = snapshot.summary
    change = max(
        home.store.documents.last_key() - summary.last_key,
        abs(home.vectors.count() - summary.documents),
    )
    if change >= (1 if summary.documents < _SMALL_COLLECTION else _NOTICEABLE_CHANGE):
        return fit
    if summary.evidence != _evidence_hash(home, writings_of(home, home.config)):
        return fit
    return None if summary.reactions == _reactions_hash(home) else _relearn


def warm_up() -> None:
    """Loads what a fit of much text will need, for a process that is waiting to begin one."""
    import_module("sklearn.linear_model")
    background_for([FALLBACK], None)


def fit(home: Home, staging: Path) -> None:
    config, stored = home.config, home.store.documents
    writings = writings_of(home, config)
    evidence, reactions = _evidence_hash(home, writings), _reactions_hash(home)
    last_key, analysed = stored.last_key(), home.vectors.keys()
    searchable = analysed[np.isin(analysed, stored.searchable(config.feeding("search")))].tolist()
    usages = estimate_usages(home, config, writings)
    mail = analysed[np.isin(analysed, stored.mail())].tolist()
    arms, members = dict(usages.arms), dict(usages.members)
    opened = home.store.clicks.opened()
    if len((usage := _usage_of_opened(home, opened, mail)).ids):
        arms[OPENED], members[OPENED] = usage, set(opened)
    tastes: dict[str, Taste] = {}
    if arms:
        terms = np.unique(np.concatenate([usage.ids for usage in arms.values()]))
        in_mail = _tally(home, terms, mail)
        in_index = in_mail if searchable == mail else _tally(home, terms, searchable)
        background = background_for(usages.languages, listed_frequencies(config))
        for arm, usage in arms.items():
            model = term_model(usage, background, in_mail, in_index)
            tastes[arm] = Taste.of(model, usage, members[arm])
    keys, personal = _personal_scores(home, _searched_by(config, tastes), searchable)
    models = {arm: tastes[arm].model for arm in usages.arms}
    lesson = learn(home, models)
    summary = Summary(
        settings=settings_hash(config),
        evidence=evidence,
        reactions=reactions,
        documents=len(analysed),
        last_key=last_key,
        sources=tuple(name for name in writings if name in models),
        arms=tuple(models),
        opened=len(members.get(OPENED, ())),
        pins=usages.pins,
        calibrations=lesson.calibrations,
        has_threshold=lesson.has_threshold,
    )
    write_snapshot(staging, summary, tastes, lesson.learned, keys, personal)


def _relearn(home: Home, staging: Path) -> None:
    """The learner takes only the latest mail, while new models must score every document."""
    if (snapshot := current_snapshot(home)) is None:  # the caches were deleted this instant
        return fit(home, staging)
    reactions = _reactions_hash(home)
    lesson = learn(home, {arm: snapshot.model(arm) for arm in snapshot.summary.arms})
    summary = msgspec.structs.replace(
        snapshot.summary,
        reactions=reactions,
        calibrations=lesson.calibrations,
        has_threshold=lesson.has_threshold,
    )
    return snapshot.write_relearned(staging, summary, lesson.learned)


def _usage_of_opened(home: Home, opened: Mapping[int, float], mail: list[int]) -> Usage:
    vectors = vectors_for(home, opened)
    languages = {language for vector in vectors.values() for language in vector.languages}
    banned = {words for ban in home.config.profile.ban for words in readings(ban, languages)}
    return estimate(vectors, mail=vectors.keys() & mail, written=opened, banned=banned)


def _tally(home: Home, terms: TermIds, keys: list[int]) -> Tally:
    tally = Tally(terms)
    for batch in home.vectors.batches(keys[:: len(keys) // _BACKGROUND_SAMPLE + 1]):
        tally.add(bags_of(Run.of(list(batch.values()))))
    return tally


def _searched_by(config: Config, tastes: Mapping[str, Taste]) -> dict[str, Taste]:
    """Variants are made for the report. A search that names one scores its matches itself."""
    named = {WORK, PERSONAL, *(arm_named(config, one) for one in config.experiment.interleave)}
    return {arm: taste for arm, taste in tastes.items() if "/" not in arm or arm in named}


def _personal_scores(
    home: Home, tastes: Mapping[str, Taste], searchable: list[int]
) -> tuple[list[int], dict[str, Floats]]:
    keys: list[int] = []
    scores: dict[str, list[Floats]] = {arm: [np.zeros(0)] for arm in tastes}
    for batch in home.vectors.batches(searchable if tastes else []):
        keys += batch
        bags = bags_of(Run.of(list(batch.values())))
        for arm, taste in tastes.items():
            scores[arm].append(personal_evidence(bags, np.array(list(batch)), taste).totals)
    return keys, {arm: np.concatenate(parts) for arm, parts in scores.items()}


def _evidence_hash(home: Home, writings: Mapping[str, Writings]) -> str:
    opened = sorted(home.store.clicks.opened())
    interleaved = home.config.experiment.interleave
    return digest(msgspec.json.encode([writings, opened, answers_stamp(home), interleaved]))


def _reactions_hash(home: Home) -> str:
    return digest(msgspec.json.encode(sorted(home.store.reactions.all().items())))
