"""The strongest terms of each model, where they come from, and how far the sources agree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.errands import apart
from penchant.operations.models.corrections import Corrections, languages_of
from penchant.operations.models.profiling import best_rows, spelled_by
from penchant.store.holdings import held
from penchant_profiles.model.term_model import TermModel
from penchant_profiles.model.usage import PINNED, share
from penchant_profiles.text.terms import Floats, Indices, TermIds, look_up

TERMS = 100
"""Of each model."""
_SPELLED_HERE = 1_000_000  # characters; to read more would hold up the daemon's other threads


@dataclass(frozen=True, slots=True)
class Feature:
    text: str
    id: int
    example: int
    """The key of the document that it is spelled after."""
    weight: float
    parts: dict[str, float]
    """What each source that has it adds to its probability in the blend, the most first."""
    pin: str | None = None


class Overlap(NamedTuple):
    pair: tuple[str, str]
    share: float
    """Of their use of single words: 1 if they are alike, and 0 if they have none in common."""


@dataclass(frozen=True, slots=True)
class Portrait:
    features: dict[str, list[Feature]]
    """By model, the best first."""
    shares: dict[str, float]
    """Each source's say in the blend."""
    documents: dict[str, int]
    overlaps: list[Overlap]
    languages: set[str]

    def named(self, text: str) -> Feature | None:
        return next((one for one in self._all() if one.text == text), None)

    def shared_by(self, pair: tuple[str, str]) -> list[str]:
        both = [one for one in self._all() if one.parts.keys() >= set(pair)]
        both.sort(key=lambda one: -min(one.parts[name] for name in pair))
        return list(dict.fromkeys(one.text for one in both))

    def _all(self) -> Iterator[Feature]:
        return (one for features in self.features.values() for one in features)


def portray(home: Home) -> Portrait:
    snapshot = home.snapshots.current()
    if not snapshot:
        return Portrait({}, {}, {}, [], set())
    sources = {name: snapshot.model(name) for name in snapshot.summary.sources}
    shares, listed = _shares(home, snapshot), listed_rows(snapshot)
    examples = {
        term: example
        for arm, rows in reversed(listed.items())  # so that all spell a term as the blend does
        for model in [snapshot.model(arm)]
        for term, example in zip(
            model.ids[rows].tolist(), model.examples[rows].tolist(), strict=True
        )
    }
    is_long = sum(home.store.documents.sizes(examples.values()).values()) > _SPELLED_HERE
    pairs = list(examples.items())
    spelled = apart(home, spelled_by, pairs) if is_long else spelled_by(home, pairs)
    spelled |= snapshot.summary.pins

    def features(model: TermModel, rows: Indices) -> list[Feature]:
        ids, found = model.ids[rows], dict[str, Feature]()
        added = {
            name: np.maximum(shares[name], 1e-9) * look_up(one.ids, one.probability, ids)
            for name, one in sources.items()
        }
        for at, (term, weight) in enumerate(zip(ids.tolist(), model.salience[rows], strict=True)):
            parts = sorted(((float(added[name][at]), name) for name in added), reverse=True)
            if (text := spelled.get(term)) and text not in found:  # a word can have two stems
                by_source = {name: part for part, name in parts if part}
                found[text] = Feature(text, term, examples[term], float(weight), by_source)
        return list(found.values())

    return Portrait(
        {arm: features(snapshot.model(arm), rows) for arm, rows in listed.items()},
        shares,
        {name: len(snapshot.taste(name).keys) for name in sources},
        _overlaps(sources),
        languages_of(home, set(examples.values())),
    )


def listed_rows(snapshot: Snapshot) -> dict[str, Indices]:
    summary = snapshot.summary
    arms = [BLEND] * snapshot.has_profile + list(summary.sources)
    return {arm: best_rows(snapshot.model(arm), TERMS + len(summary.pins)) for arm in arms}


def as_it_stands(home: Home, portrait: Portrait) -> Portrait:
    """With the pins, bans and deletions that have come since the fit."""
    corrections, sources = Corrections(home, portrait.languages), home.config.feeding("profile")
    examples = {one.example for features in portrait.features.values() for one in features}
    present = held(home.store.database, examples, sources)

    def standing(features: list[Feature]) -> list[Feature]:
        return [
            replace(one, pin=pin, parts={k: v for k, v in one.parts.items() if k in sources})
            for one in features
            if (pin := corrections.pin_of(one.text))
            or (one.example in present and not corrections.is_banned(one.text))
        ]

    features = {
        arm: standing(some) for arm, some in portrait.features.items() if arm in (BLEND, *sources)
    }
    known = {one.pin: one for some in reversed(features.values()) for one in some if one.pin}
    pinned = [
        replace(known.get(pin) or Feature(pin, 0, PINNED, 1, {}, pin), weight=1)
        for pin in dict.fromkeys(home.config.profile.pin)
    ]
    blend = pinned + [one for one in features.pop(BLEND, []) if not one.pin]
    return replace(
        portrait,
        features={BLEND: blend, **features},
        shares={name: part for name, part in portrait.shares.items() if name in sources},
        overlaps=[one for one in portrait.overlaps if set(one.pair) <= set(sources)],
    )


def _shares(home: Home, snapshot: Snapshot) -> dict[str, float]:
    """Close to the fit's own, which goes by logarithmic counts that a snapshot does not keep."""
    shares = {
        name: share(
            float(taste.occurrences[taste.model.lengths == 1].sum()),
            settings.weight if (settings := home.config.sources.get(name)) else 0,
        )
        for name in snapshot.summary.sources
        for taste in [snapshot.taste(name)]
    }
    return {name: part / (sum(shares.values()) or 1) for name, part in shares.items()}


def _overlaps(sources: dict[str, TermModel]) -> list[Overlap]:
    words: dict[str, tuple[TermIds, Floats]] = {
        name: (model.ids[model.lengths == 1], model.probability[model.lengths == 1])
        for name, model in sources.items()
    }
    overlaps = [
        Overlap((one, other), float(np.minimum(rates, look_up(*words[other], ids)).sum()))
        for one, other in combinations(words, 2)
        for ids, rates in [words[one]]
    ]
    return sorted(overlaps, key=lambda one: -one.share)
