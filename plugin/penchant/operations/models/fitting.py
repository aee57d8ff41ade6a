"""Fits the models to the store as it stands and publishes them as a snapshot."""

import threading
import time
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
from penchant.operations.models.backgrounds import background_for
from penchant.operations.models.choosing import arm_named
from penchant.operations.models.freshness import current_snapshot, settings_hash
from penchant.operations.models.modelling import (
    Writings,
    estimate_usages,
    writings_of,
)
from penchant.operations.models.vectors import Bagged, vectors_for
from penchant.store.store import Counter
from penchant_filters.mail.policy import DAY
from penchant_filters.search.rerank import Taste, personal_evidence
from penchant_profiles.document import digest
from penchant_profiles.model.term_model import Tally, term_model
from penchant_profiles.model.usage import Usage, estimate
from penchant_profiles.text.analyser import readings
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import Floats

_BACKGROUND_SAMPLE = 30_000
_SMALL_COLLECTION = 2000
_NOTICEABLE_CHANGE = 200
_TRIFLE = 0.01  # of a source's documents
type _Task = Callable[[Home, Path], None]


class Fitter:
    def __init__(self, home: Home, run: Callable[[_Task, Path], None]) -> None:
        self._home = home
        self._run = run
        self._lock = threading.Lock()

    def fit_if_due(self, *, may_wait: bool = False) -> None:
        """With `may_wait`, not for a trifle more of the user's writing."""
        home = self._home
        with self._lock, home.store.attempting("updating the model"):
            if task := _due(home, may_wait):
                with home.staging() as staging:
                    self._run(task, staging)
                    home.snapshots.publish(staging, home.store.advance(Counter.MODEL))


def _due(home: Home, may_wait: bool) -> _Task | None:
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
    writings = writings_of(home, home.config)
    if may_wait and _is_trifle(summary, writings):
        writings = {name: one.up_to(summary.last_key) for name, one in writings.items()}
    if summary.evidence != _evidence_hash(home, writings):
        return fit
    return None if summary.reactions == _reactions_hash(home) else _relearn


def _is_trifle(summary: Summary, writings: Mapping[str, Writings]) -> bool:
    """Whether what has been added since the fit can wait. A fit scores every document, so one for
    each sent mail or new file would make it cost more with every year of the archive."""
    return (
        summary.documents >= _SMALL_COLLECTION
        and 0 <= time.time() - summary.fitted < DAY
        and all(
            sum(key > summary.last_key for key in keys) <= _TRIFLE * len(keys)
            for one in writings.values()
            for keys in (one.own, one.network)
        )
    )


def warm_up(home: Home) -> None:
    """Loads what a fit of much text will need, for a process that is waiting to begin one."""
    background_for(home, home.config, [FALLBACK])
    import_module("sklearn.linear_model")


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
    terms = np.unique(np.concatenate([estimate({}).ids, *(usage.ids for usage in arms.values())]))
    bagged = Bagged(home, terms, is_worth_keeping=len(searchable) < _BACKGROUND_SAMPLE)
    if arms:
        in_index = _tally(bagged, searchable)
        in_mail = in_index if mail == searchable else _tally(bagged, mail)
        background = background_for(home, config, usages.languages)
        for arm, usage in arms.items():
            model = term_model(usage, background, in_mail, in_index)
            tastes[arm] = Taste.of(model, usage, members[arm])
    keys, personal = _personal_scores(bagged, _searched_by(config, tastes), searchable)
    del bagged
    models = {arm: tastes[arm].model for arm in usages.arms}
    lesson = learn(home, models)
    summary = Summary(
        settings=settings_hash(config),
        evidence=evidence,
        reactions=reactions,
        documents=len(analysed),
        last_key=last_key,
        fitted=time.time(),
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


def _tally(bagged: Bagged, keys: list[int]) -> Tally:
    tally = Tally(bagged.terms)
    for _, bags in bagged.batches(keys[:: len(keys) // _BACKGROUND_SAMPLE + 1]):
        tally.add(bags)
    return tally


def _searched_by(config: Config, tastes: Mapping[str, Taste]) -> dict[str, Taste]:
    """Variants are made for the report. A search that names one scores its matches itself."""
    named = {WORK, PERSONAL, *(arm_named(config, one) for one in config.experiment.interleave)}
    return {arm: taste for arm, taste in tastes.items() if "/" not in arm or arm in named}


def _personal_scores(
    bagged: Bagged, tastes: Mapping[str, Taste], searchable: list[int]
) -> tuple[list[int], dict[str, Floats]]:
    keys: list[int] = []
    scores: dict[str, list[Floats]] = {arm: [np.zeros(0)] for arm in tastes}
    for batch, bags in bagged.batches(searchable if tastes else []):
        keys += batch
        for arm, taste in tastes.items():
            scores[arm].append(personal_evidence(bags, np.array(batch), taste).totals)
    return keys, {arm: np.concatenate(parts) for arm, parts in scores.items()}


def _evidence_hash(home: Home, writings: Mapping[str, Writings]) -> str:
    opened = sorted(home.store.clicks.opened())
    interleaved = home.config.experiment.interleave
    return digest(msgspec.json.encode([writings, opened, answers_stamp(home), interleaved]))


def _reactions_hash(home: Home) -> str:
    return digest(msgspec.json.encode(sorted(home.store.reactions.all().items())))
