"""Gathers what the user wrote, and estimates their usage of terms per source and blended."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Self

from penchant.config.settings import BLEND, UNIGRAMS, Config
from penchant.home import Home
from penchant.operations.experiments.surveying import with_answers
from penchant.operations.expertise.expertise_profile import OwnTopics
from penchant.operations.models.arms import Arm, arms_of
from penchant.operations.models.naming import own_names
from penchant.operations.models.vectors import vectors_for
from penchant_profiles.model.copies import repeats
from penchant_profiles.model.usage import (
    Usage,
    blend,
    estimate,
    latest_words,
    only,
    term_id,
    with_pins,
)
from penchant_profiles.sources.base import Role, expanded
from penchant_profiles.sources.kinds import uses
from penchant_profiles.text.analyser import readings
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import MAX_PHRASE_WORDS, TermIds, find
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

    def up_to(self, last_key: int) -> Writings:
        parts = self.documents, self.mail, self.network
        return Writings(*(tuple(key for key in part if key <= last_key) for part in parts))


@dataclass(frozen=True, slots=True)
class Usages:
    arms: dict[str, Usage]
    members: dict[str, set[int]]
    """By arm, the documents whose words are in it, with the copies that were counted once."""
    languages: frozenset[str]
    pins: dict[int, str]


def writings_of(home: Home, config: Config) -> dict[str, Writings]:
    stored = home.store.documents
    return {
        name: Writings(
            tuple(sorted(set(stored.with_role(name, Role.OWN)) - _only_read(home, config, name))),
            tuple(stored.own_mail(name, config.me)),
            tuple(stored.with_role(name, Role.NETWORK)),
        )
        for name in config.feeding("profile")
    }


def arms_for(config: Config, writings: Mapping[str, Writings]) -> dict[str, Arm]:
    written = [name for name, one in writings.items() if one.own]
    return arms_of(config, written, [name for name in written if writings[name].network])


class Modeller:
    """Estimates any arm's usage. What several arms share is estimated once."""

    def __init__(self, home: Home, config: Config) -> None:
        self._home, self._config = home, config
        self.languages = {FALLBACK}
        """Of all that has been estimated so far."""
        self._writings: Mapping[str, Writings] = {}
        self._names = frozenset[str]()
        self._listings = cache(home.store.documents.own_listings)
        self._vectors = lru_cache(maxsize=1)(partial(vectors_for, home))
        self._topics = OwnTopics(home, config)
        self._word_counts: dict[int, int] = {}
        self._usages: dict[object, Usage] = {}
        self._older_usages: dict[object, Usage] = {}

    def take(self, writings: Mapping[str, Writings]) -> Self:
        """Makes these the text that it works on."""
        if writings != self._writings:
            own = [one.own for one in writings.values()]
            self._names = frozenset(own_names(self._home, self._config, own))
            self._writings, self._older_usages, self._usages = writings, self._usages, {}
        return self

    def usage(self, arm: Arm, terms: TermIds | None = None) -> Usage:
        """With `terms`, only their rows, which is quicker."""
        parts = [
            (usage if terms is None else only(usage, find(terms, usage.ids)[0]), weight)
            for usage, weight in self.parts(arm).values()
        ]
        usage = parts[0][0] if len(parts) == 1 else blend(parts)
        return usage if arm.phrases else only(usage, usage.lengths == 1)

    def parts(self, arm: Arm) -> dict[str, tuple[Usage, float]]:
        """Each of its sources' usage and weight. A source that is named counts even at weight 0."""
        return {
            name: (
                self._usage_of(written, arm.words, arm.topics),
                self._config.sources[name].weight or 1,
            )
            for name, written in self.counted_once(arm).items()
        }

    def counted_once(self, arm: Arm) -> dict[str, Writings]:
        """The writings that an arm is made from, with each paper left in one source only."""
        listings = []
        for name in sorted(arm.sources, key=lambda name: -self._config.sources[name].weight):
            keys = set(self._writings[name].documents)
            listings += [one for one in self._listings(name) if one.key in keys]
        repeated = {(one.source, one.key) for one in repeats(listings)}
        return {
            name: Writings(
                tuple(key for key in written.documents if (name, key) not in repeated),
                written.mail,
                written.network if arm.has_network(self._config, name) else (),
            )
            for name, written in self._writings.items()
            if name in arm.sources
        }

    def word_count(self, source: str) -> int:
        keys = self._writings[source].own
        uncounted = vectors_for(self._home, [key for key in keys if key not in self._word_counts])
        self._word_counts |= {key: vector.word_count for key, vector in uncounted.items()}
        return sum(self._word_counts.get(key, 0) for key in keys)

    def _usage_of(self, written: Writings, words: int | None, topics: bool = False) -> Usage:
        recipe = written, words, topics, self._names
        if recipe not in self._usages:
            self._usages[recipe] = self._older_usages.get(recipe) or (
                self._topics.usage(written.own, self._usage_of(written, words))
                if topics
                else self._estimate(written, words)
            )
        return self._usages[recipe]

    def _estimate(self, written: Writings, words: int | None) -> Usage:
        own = self._vectors(written.own)
        dates = self._home.store.documents.dates(own, time.time())
        spoken = {language for vector in own.values() for language in vector.languages}
        self.languages.update(spoken)
        return estimate(
            own if words is None else latest_words(own, dates, words),
            mail=set(written.mail),
            written=dates,
            network=list(vectors_for(self._home, written.network).values()),
            banned=_readings([*self._config.profile.ban, *self._names], spoken),
        )


def estimate_usages(home: Home, config: Config, writings: Mapping[str, Writings]) -> Usages:
    modeller, arms = Modeller(home, config).take(writings), arms_for(config, writings)
    usages = {name: modeller.usage(arms[name]) for name in arms if name not in (BLEND, UNIGRAMS)}
    parts = modeller.parts(arms[BLEND])
    languages = frozenset(modeller.languages)
    usages = with_answers(home, parts, languages) | usages
    pins = {words: pin for pin in config.profile.pin for words in pin_readings(pin, languages)}
    # Pins stay out of a source's own model, which would otherwise get the credit for them.
    usages[BLEND] = with_pins(usages[BLEND], pins)
    usages[UNIGRAMS] = only(usages[BLEND], usages[BLEND].lengths == 1)
    return Usages(
        {name: usage for name, usage in usages.items() if len(usage.ids)},
        {
            name: {key for one in arms.get(name, arms[BLEND]).sources for key in writings[one].own}
            for name in usages
        },
        languages,
        {term_id(words): " ".join(normalise(pin).split()) for words, pin in pins.items()},
    )


def pin_readings(pin: str, languages: Iterable[str]) -> set[tuple[int, ...]]:
    found = readings(pin, languages)
    return {words for words in found if len(words) <= MAX_PHRASE_WORDS and GAP not in words}


def _only_read(home: Home, config: Config, name: str) -> set[int]:
    """The documents of sources that lie inside this one and are not to feed the profile."""
    outer = expanded(config.sources[name].target)
    return {
        key
        for other, source in config.sources.items()
        if "profile" not in uses(source) and outer in expanded(source.target).parents
        for key in home.store.documents.with_role(other, Role.OWN)
    }


def _readings(phrases: Iterable[str], languages: Collection[str]) -> set[tuple[int, ...]]:
    return {words for phrase in phrases for words in readings(phrase, languages)}
