"""Gathers what the user wrote, and estimates their usage of terms per source and blended."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from penchant.config.settings import BLEND, LOCAL, ONLINE, Config
from penchant.home import Home
from penchant.operations.naming import own_names
from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.formats.frequencies import read_frequencies
from penchant_profiles.model.copies import repeats
from penchant_profiles.model.usage import Usage, blend, estimate, term_id, with_pins
from penchant_profiles.sources.base import Role, expanded
from penchant_profiles.sources.kinds import kinds, uses
from penchant_profiles.text.analyser import Vector, readings, vector_of
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import MAX_PHRASE_WORDS
from penchant_profiles.text.words import GAP, normalise


@dataclass(frozen=True, slots=True)
class Writings:
    """One source's documents by key, as a model sees them."""

    documents: tuple[int, ...]
    mail: tuple[int, ...]
    network: tuple[int, ...]

    @property
    def own(self) -> tuple[int, ...]:
        return self.documents + self.mail


@dataclass(frozen=True, slots=True)
class Usages:
    arms: dict[str, Usage]
    languages: frozenset[str]
    pins: dict[int, str]


def writings_of(home: Home, config: Config) -> dict[str, Writings]:
    stored = home.store.documents
    return {
        name: Writings(
            tuple(sorted(set(stored.with_role(name, Role.OWN)) - _only_read(home, config, name))),
            tuple(stored.own_mail(name, config.me)),
            tuple(stored.with_role(name, Role.NETWORK) if config.sources[name].network else ()),
        )
        for name in config.feeding("profile")
    }


def counted_once(
    home: Home, config: Config, writings: Mapping[str, Writings], arm: str
) -> dict[str, Writings]:
    """The writings that a model is made from, with each paper left in one source only."""
    members = [
        name
        for name in writings
        if name == arm or (is_member(config, name, arm) and config.sources[name].weight)
    ]
    members.sort(key=lambda name: -config.sources[name].weight)
    listings = [one for name in members for one in home.store.documents.listings(name)]
    repeated = {(one.source, one.key) for one in repeats(listings)}
    return {
        name: replace(
            written, documents=tuple(k for k in written.documents if (name, k) not in repeated)
        )
        for name, written in writings.items()
        if name in members
    }


def estimate_usages(home: Home, config: Config, writings: Mapping[str, Writings]) -> Usages:
    names = own_names(home, config, [one.own for one in writings.values()])
    languages = {FALLBACK}

    @cache
    def usage_of(written: Writings) -> Usage:
        own = vectors_for(home, written.own)
        spoken = {language for vector in own.values() for language in vector.languages}
        languages.update(spoken)
        return estimate(
            own,
            mail=set(written.mail),
            written=home.store.documents.dates(own, time.time()),
            network=list(vectors_for(home, written.network).values()),
            banned=_readings([*config.profile.ban, *names], spoken),
        )

    def mixed(arm: str) -> Usage:
        parts = counted_once(home, config, writings, arm).items()
        return blend([(usage_of(written), config.sources[name].weight) for name, written in parts])

    alone = {name: usage_of(counted_once(home, config, writings, name)[name]) for name in writings}
    sources = {name: usage for name, usage in alone.items() if len(usage.ids)}
    pins = {words: pin for pin in config.profile.pin for words in pin_readings(pin, languages)}
    # Pins stay out of a source's own model, which would otherwise get the credit for them.
    arms = {BLEND: with_pins(mixed(BLEND), pins), **sources}
    online = [name for name in sources if is_member(config, name, ONLINE)]
    if 0 < len(online) < len(sources):
        arms |= {ONLINE: mixed(ONLINE), LOCAL: mixed(LOCAL)}
    return Usages(
        {arm: usage for arm, usage in arms.items() if len(usage.ids)},
        frozenset(languages),
        {term_id(words): " ".join(normalise(pin).split()) for words, pin in pins.items()},
    )


def vectors_for(home: Home, keys: Collection[int]) -> dict[int, Vector]:
    """From the cache, or from the text for those that the indexer has yet to reach."""
    vectors = home.vectors.read(keys)
    missing = home.store.documents.read(key for key in keys if key not in vectors)
    vectors |= {key: vector_of(document) for key, document in missing}
    return {key: vectors[key] for key in keys if key in vectors}


def pin_readings(pin: str, languages: Iterable[str]) -> set[tuple[int, ...]]:
    found = readings(pin, languages)
    return {words for words in found if len(words) <= MAX_PHRASE_WORDS and GAP not in words}


def listed_frequencies(config: Config) -> dict[str, float] | None:
    if not config.profile.background:
        return None
    path = expanded(config.profile.background)
    try:
        return read_frequencies(path)
    except OSError as error:
        raise PenchantError(f"cannot read the background list {path}: {describe(error)}") from None


def _only_read(home: Home, config: Config, name: str) -> set[int]:
    """The documents of sources that lie inside this one and are not to feed the profile."""
    outer = expanded(config.sources[name].target)
    return {
        key
        for other, source in config.sources.items()
        if "profile" not in uses(source) and outer in expanded(source.target).parents
        for key in home.store.documents.with_role(other, Role.OWN)
    }


def is_member(config: Config, source: str, arm: str) -> bool:
    """Whether a source is one of those that a model is made from."""
    origin = ONLINE if kinds()[config.sources[source].kind].is_online_profile else LOCAL
    return arm in (BLEND, origin, source)


def _readings(phrases: Iterable[str], languages: Collection[str]) -> set[tuple[int, ...]]:
    return {words for phrase in phrases for words in readings(phrase, languages)}
