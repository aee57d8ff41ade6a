"""Puts the experiment's questions to the figures, and words the answers."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from statistics import fmean

from penchant.config.settings import BLEND, LOCAL, ONLINE, UNIGRAMS
from penchant.experiments.evidence import ArmInfo, Purpose
from penchant.experiments.findings import FUTURE_CAVEAT, FUTURE_MARK, Answer, having, listed, marked
from penchant.experiments.inference import Difference, Sample, corrected

MARGIN = 0.05
"""Arms are about equal when the whole interval of their difference lies within this."""

_UNTESTED = "Too little data."
_GROWTH = [1.05**step for step in range(1, 200)]


@dataclass(frozen=True)
class Contest:
    """Tests between arms, as their leader fared in them."""

    tests: list[Difference]

    @cached_property
    def rivals(self) -> list[Difference]:
        """The leader's tests, closest first."""
        both_ways = [*self.tests, *(test.flipped() for test in self.tests)]
        return sorted(max(_by_arm(both_ways), key=_standing), key=lambda test: test.gain)

    @property
    def leader(self) -> str:
        return self.rivals[0].first

    @property
    def beaten(self) -> list[str]:
        return _beaten(self.rivals)

    @property
    def is_even(self) -> bool:
        return all(map(_is_even, self.rivals))

    @property
    def is_decided(self) -> bool:
        return bool(self.tests) and bool(self.beaten or self.is_even)

    def more_needed(self) -> int:
        """How much more data would decide it, if the gains stayed as they are."""

        def decides(factor: float) -> bool:
            return Contest(corrected([test.grown(factor) for test in self.tests])).is_decided

        factor = _GROWTH[bisect_left(_GROWTH, True, hi=len(_GROWTH) - 1, key=decides)]
        more = math.ceil(max(test.count for test in self.tests) * (factor - 1))
        step: int = 10 ** (len(str(more)) - 1)
        return math.ceil(more / step) * step


@dataclass(frozen=True, slots=True)
class Inquiry:
    """Each question is one family of tests, corrected together."""

    arms: Mapping[str, ArmInfo]
    sample: Sample

    def contest(self, purpose: Purpose) -> Contest:
        return Contest(self._tests(combinations(having(self.arms, purpose), 2)))

    def verdict(self, contest: Contest, does: str) -> str:
        """Of a contest that is decided."""
        sentence = self._outcome(contest, does)
        return f"{sentence}{FUTURE_CAVEAT * (FUTURE_MARK in sentence)}."

    def answers(self) -> list[Answer]:
        return [
            self._either(
                "Online or local?", ONLINE, LOCAL, "It takes a source of each sort to tell."
            ),
            self._network(),
            self._either("Phrases or unigrams?", BLEND, UNIGRAMS, "Not measured here."),
            self._at_equal_size(),
            self._baselines(),
        ]

    def label(self, arm: str) -> str:
        return marked(arm, self.arms[arm])

    def _either(self, question: str, first: str, second: str, if_missing: str) -> Answer:
        if not self.arms.keys() >= {first, second}:
            return Answer(question, if_missing)
        if not (tests := self._tests([(first, second)])):
            return Answer(question, _UNTESTED)
        [test] = Contest(tests).rivals
        names = {BLEND: "phrases", UNIGRAMS: "unigrams"}
        ahead, behind = (marked(names.get(a, a), self.arms[a]) for a in (test.first, test.second))
        if test.is_clear:
            return Answer(
                question, f"{ahead.capitalize()}, by {test.gain:.3f} over {behind}.", tests
            )
        state = "About equal" if _is_even(test) else "Not clear yet"
        return Answer(question, f"{state}: {ahead} {test.gain:+.3f} against {behind}.", tests)

    def _network(self) -> Answer:
        question = "Does the network help?"
        switched = having(self.arms, Purpose.SOURCE) + having(self.arms, Purpose.NETWORK)
        sides = {(self.arms[arm].source, self.arms[arm].has_network): arm for arm in switched}
        pairs = [
            (arm, sides[source, False])
            for (source, has_network), arm in sides.items()
            if has_network and (source, False) in sides
        ]
        if not pairs:
            return Answer(question, "No source here has a network.")
        tests = self._tests(pairs)
        effects: dict[str, list[str]] = {}
        for test in tests:
            clear = "it helps" if test.gain > 0 else "it hurts"
            unclear = "it changes little for" if _is_even(test) else "not clear yet for"
            is_unsure = any(self.arms[arm].may_know_future for arm in (test.first, test.second))
            source = self.arms[test.first].source + FUTURE_MARK * is_unsure
            effect = clear if test.is_clear else unclear
            effects.setdefault(effect, []).append(f"{source} ({test.gain:+z.3f})")
        text = "; ".join(f"{effect} {listed(sources)}" for effect, sources in effects.items())
        return Answer(question, f"{text[0].upper()}{text[1:]}." if text else _UNTESTED, tests)

    def _at_equal_size(self) -> Answer:
        question = "At equal size?"
        if len(having(self.arms, Purpose.EQUAL_SIZE)) < 2:
            return Answer(question, "It takes a replay of mail with two sources to tell.")
        contest = self.contest(Purpose.EQUAL_SIZE)
        if not contest.tests:
            return Answer(question, _UNTESTED)
        if contest.is_decided:
            return Answer(question, f"{self._outcome(contest, 'does')}.", contest.tests)
        return Answer(
            question, f"Not clear yet: {self.label(contest.leader)} leads.", contest.tests
        )

    def _baselines(self) -> Answer:
        question = "Does anything beat the baselines?"
        entrants = having(self.arms, Purpose.SOURCE, Purpose.MIX, Purpose.LEARNED)
        baselines = having(self.arms, Purpose.BASELINE)
        if not (tests := self._tests(product(entrants, baselines))):
            return Answer(question, _UNTESTED if baselines else "Not measured here.")
        tests = max(_by_arm(tests), key=lambda own: (len(_beaten(own)), _standing(own)))
        best, beaten = tests[0].first, _beaten(tests)
        others = [one for one in baselines if one not in beaten]
        if not beaten:
            return Answer(question, "Nothing clearly does.", tests)
        if not others:
            return Answer(question, f"Yes, {self.label(best)} beats them all.", tests)
        text = f"{self.label(best)} beats {self._listed(beaten)}"
        return Answer(question, f"{text}, but not clearly {self._listed(others)}.", tests)

    def _outcome(self, contest: Contest, does: str) -> str:
        leader, beaten = contest.leader, contest.beaten
        others = [test.second for test in contest.rivals if test.second not in beaten]
        if not beaten:
            return f"{self._listed([leader, *others])} are about equal"
        rest = f", but not clearly better than {self._listed(others)}" if others else ""
        return f"{self.label(leader)} {does} better than {self._listed(beaten)}{rest}"

    def _listed(self, arms: Sequence[str]) -> str:
        return listed([self.label(arm) for arm in arms])

    def _tests(self, pairs: Iterable[tuple[str, str]]) -> list[Difference]:
        return corrected([test for pair in pairs if (test := self.sample.difference(*pair))])


def _by_arm(tests: Iterable[Difference]) -> Iterable[list[Difference]]:
    by_arm: dict[str, list[Difference]] = {}
    for test in tests:
        by_arm.setdefault(test.first, []).append(test)
    return by_arm.values()


def _standing(tests: Sequence[Difference]) -> tuple[bool, float]:
    """Unbeaten winners first, then by paired gain: in a study, means are over different people."""
    clear = [test.gain for test in tests if test.is_clear]
    return min(clear, default=0) > 0, fmean(test.gain for test in tests)


def _beaten(tests: Iterable[Difference]) -> list[str]:
    return [test.second for test in tests if test.is_clear and test.gain > 0]


def _is_even(test: Difference) -> bool:
    return abs(test.gain) + test.reach < MARGIN
