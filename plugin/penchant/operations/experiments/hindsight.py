"""The models as they would have been at any time in the past."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np

from penchant.experiments.evidence import Purpose
from penchant.home import Home
from penchant.operations.models.arms import Arm
from penchant.operations.models.backgrounds import background_for
from penchant.operations.models.modelling import (
    Modeller,
    Writings,
)
from penchant.operations.models.vectors import vectors_for
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_profiles.formats.dates import latest_moment
from penchant_profiles.model.term_model import Tally, term_model
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.terms import Floats

_BACKGROUND_MESSAGES = 4000


def _ladder(growth: float) -> list[int]:
    return list(
        accumulate(range(400), lambda size, _: max(size + 1, int(size * growth)), initial=0)
    )


# A model is made again once its text has grown by a step. The steps are counted from the first
# document, so nothing that comes later can move them.
_WRITING_STEPS, _MAIL_STEPS = _ladder(1.07), _ladder(1.4)


def after_parents(home: Home, times: dict[int, float]) -> dict[int, float]:
    """An answer is no older than what it answers, whatever the writer's clock said."""
    parents = home.store.documents.parents_dates(times)
    return times | {key: max(times[key], at) for key, at in parents.items()}


class Timeline:
    """Documents in the order in which they came to be."""

    def __init__(self, times: Mapping[int, float], steps: Sequence[int]) -> None:
        self.keys = sorted(times, key=lambda key: (times[key], key))
        self._times = [times[key] for key in self.keys]
        self.undated = bisect_right(self._times, -math.inf)
        self._steps = steps

    def known_before(self, time: float) -> int:
        """How many of the keys a model of that time has."""
        count = bisect_left(self._times, time)
        return max(self._steps[bisect_right(self._steps, count) - 1], self.undated)


class Hindsight:
    def __init__(self, home: Home, writings: Mapping[str, Writings], undated: Collection[str]):
        self._home, self._writings = home, writings
        self._modeller = Modeller(home, home.config)
        self.own, self.network = {}, {}
        for name, written in writings.items():
            is_dated = name not in undated
            self.own[name] = Timeline(self._times(written.own, is_dated), _WRITING_STEPS)
            self.network[name] = Timeline(self._times(written.network, is_dated), _MAIL_STEPS)
        stored = home.store.documents
        mail = after_parents(home, stored.times(stored.mail(), math.inf))
        self._mail = Timeline(mail, _MAIL_STEPS)
        self._tally = lru_cache(maxsize=1)(self._tally_of)
        self._background = lru_cache(maxsize=1)(partial(background_for, home, home.config))

    def era(self, time: float) -> tuple[int, ...]:
        """Equal for two times at which every model is the same."""
        timelines = self._mail, *self.own.values(), *self.network.values()
        return tuple(one.known_before(time) for one in timelines)

    def scores(self, arms: Mapping[str, Arm], keys: list[int], time: float) -> dict[str, Floats]:
        """Of some mail, by those arms that had a model at that time."""
        past = {name: self._writings_before(name, time) for name in self._writings}
        bags = mail_bags(list(vectors_for(self._home, keys).values()))
        terms, modeller = np.unique(bags.ids), self._modeller
        modeller.take(past)
        least = min(filter(None, map(modeller.word_count, past)), default=0)
        usages = {
            name: modeller.usage(
                replace(arm, words=least) if arm.purpose is Purpose.EQUAL_SIZE else arm, terms
            )
            for name, arm in arms.items()
        }
        background = self._background(frozenset(modeller.languages))
        tally = self._tally(self._mail.known_before(time))
        return {
            name: mail_evidence(bags, term_model(usage, background, tally, tally)).totals
            for name, usage in usages.items()
            if usage.size and len(bags.sizes) == len(keys)  # or a message was deleted just now
        }

    def word_count(self, source: str) -> int:
        """Of all its own text."""
        self._modeller.take(self._writings)
        return self._modeller.word_count(source)

    def _writings_before(self, name: str, time: float) -> Writings:
        own, network, written = self.own[name], self.network[name], self._writings[name]
        known = set(own.keys[: own.known_before(time)])
        return Writings(
            tuple(key for key in written.documents if key in known),
            tuple(key for key in written.mail if key in known),
            tuple(network.keys[: network.known_before(time)]),
        )

    def _times(self, keys: Collection[int], is_dated: bool) -> dict[int, float]:
        stored, times = self._home.store.documents, dict.fromkeys(keys, -math.inf)
        if is_dated:
            times |= {key: latest_moment(at) for key, at in stored.dates(keys, math.inf).items()}
            times = after_parents(self._home, times)
        return times

    def _tally_of(self, count: int) -> Tally:
        keys = self._mail.keys[max(count - _BACKGROUND_MESSAGES, 0) : count]
        bags = bags_of(Run.of(list(vectors_for(self._home, keys).values())))
        tally = Tally(np.unique(bags.ids))
        tally.add(bags)
        return tally
