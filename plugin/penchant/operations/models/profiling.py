"""The term model as a person reads it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from penchant.config.settings import BLEND, Config
from penchant.home import Home
from penchant.operations.models.backgrounds import background_for, listed_frequencies
from penchant.operations.models.choosing import arm_named, no_model
from penchant.operations.models.freshness import current_snapshot
from penchant.operations.models.modelling import (
    Modeller,
    arms_for,
    estimate_usages,
    writings_of,
)
from penchant_profiles.model import paper
from penchant_profiles.model.term_model import Origins, Tally, TermModel, origins_of, term_model
from penchant_profiles.model.usage import share
from penchant_profiles.text.analyser import own_words, spellings
from penchant_profiles.text.background import general_frequencies
from penchant_profiles.text.terms import Indices


@dataclass(frozen=True, slots=True)
class Term:
    term: str
    weight: float
    sources: tuple[str, ...]


def overridden(config: Config, background: str | None, network: bool | None) -> Config:
    if background is not None:
        config = replace(config, profile=replace(config.profile, background=background))
    if network is not None:
        sources = {name: replace(one, network=network) for name, one in config.sources.items()}
        config = replace(config, sources=sources)
    return config


def top_terms(home: Home, config: Config, profile: str | None, top: int) -> list[Term]:
    """The default model: from the snapshot if it was fitted with these settings, else afresh."""
    arm = arm_named(config, profile)
    snapshot = current_snapshot(home) if config == home.config else None
    if snapshot and arm in snapshot.summary.arms:
        return _read_out(home, snapshot.model(arm), snapshot.summary.pins, snapshot.origins, top)
    usages = estimate_usages(home, config, writings_of(home, config))
    if arm not in usages.arms:
        return _nothing(home, arm)
    background = background_for(home, config, usages.languages)
    empty = Tally(usages.arms[arm].ids)
    models = {name: term_model(one, background, empty, empty) for name, one in usages.arms.items()}
    sources = {name: model for name, model in models.items() if name in config.sources}
    return _read_out(home, models[arm], usages.pins, origins_of(sources, usages.pins), top)


def paper_terms(home: Home, config: Config, profile: str | None, top: int) -> list[Term]:
    """The paper's model. Several sources are mixed as in the default blend, before equation 1."""
    by_source, shares = {}, {}
    written = writings_of(home, config)
    arm = arms_for(config, written).get(arm_named(config, profile))
    counted = Modeller(home, config).take(written).counted_once(arm) if arm else {}
    for name, writings in counted.items():
        if own := paper.count_unigrams(_texts(home, writings.own)):
            network = paper.count_unigrams(_texts(home, writings.network))
            by_source[name] = paper.user_probabilities(own, network)
            shares[name] = share(own.total(), 1 if profile == name else config.sources[name].weight)
    if not (total := sum(shares.values())):
        return _nothing(home, profile or BLEND)
    mixed: defaultdict[str, float] = defaultdict(float)
    for name in filter(shares.__getitem__, by_source):
        for term, probability in by_source[name].items():
            mixed[term] += probability * (shares[name] / total)
    scores = paper.term_scores(mixed, listed_frequencies(config) or general_frequencies("en"))
    return [
        Term(term, weight, tuple(name for name, terms in by_source.items() if term in terms))
        for term, weight in list(scores.items())[:top]
    ]


def best_rows(model: TermModel, count: int) -> Indices:
    """Pins first, then by weight."""
    rows = np.flatnonzero(model.salience > 0)
    if len(rows) > count:
        rows = np.flatnonzero(model.salience >= np.partition(model.salience, -count)[-count])
    return rows[np.lexsort((model.examples[rows] >= 0, -model.salience[rows]))[:count]]


def spelled_by(home: Home, examples: Iterable[tuple[int, int]]) -> dict[int, str]:
    """Given pairs of a term and the key of a document that has it. That may have been deleted."""
    by_example = defaultdict(list)
    for term, example in examples:
        by_example[example].append(term)
    spelled: dict[int, str] = {}
    for key, document in home.store.documents.read(by_example):
        spelled |= spellings(document, by_example[key])
    return spelled


def _nothing(home: Home, arm: str) -> list[Term]:
    if arm == BLEND or arm in home.config.feeding("profile"):
        return []
    raise no_model(home, arm)


def _texts(home: Home, keys: Sequence[int]) -> Iterator[str]:
    for _, document in home.store.documents.read(keys):
        yield from own_words(document)


def _read_out(
    home: Home, model: TermModel, pins: Mapping[int, str], origins: Origins, top: int
) -> list[Term]:
    rows = best_rows(model, 2 * top + len(pins))
    examples = zip(model.ids[rows].tolist(), model.examples[rows].tolist(), strict=True)
    spelled = {**pins, **spelled_by(home, examples)}
    # One word can have two stems, as it is used in two languages.
    terms: dict[str, Term] = {}
    for term, weight in zip(model.ids[rows].tolist(), model.salience[rows].tolist(), strict=True):
        if term in spelled and len(terms) < top:
            terms.setdefault(spelled[term], Term(spelled[term], weight, origins(term)))
    return list(terms.values())
