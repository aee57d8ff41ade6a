"""The two randomised experiments: interleaved searches, and flags held back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from penchant.experiments.evidence import Cell, Duel, Flaggable, Table
from penchant.experiments.findings import Answer, Section, counted
from penchant.experiments.inference import Bootstrap, Difference, Sample, corrected, ratios

INTERLEAVING, HOLD_OUT = "interleaving", "hold-out"
FLAGGED, HELD_OUT = "flagged", "held out"

_MIN_EXPECTED = 5
"""With fewer of an outcome to be expected in a group, its resamples say little of its spread."""


class Reaction(StrEnum):
    READ = "read"
    REPLIED = "replied"


def win_shares(duels: Sequence[Duel]) -> dict[tuple[str, str], Sample]:
    """For each pair of arms, their shares of the opened results that only one had put there."""
    by_pair: dict[tuple[str, str], list[Duel]] = {}
    for duel in duels:
        if duel.winner:
            by_pair.setdefault(_pair(duel), []).append(duel)
    samples: dict[tuple[str, str], Sample] = {}
    for pair, fought in by_pair.items():
        queries = np.unique([duel.query for duel in fought], return_inverse=True)[1]
        wins = np.array([[duel.winner == arm for duel in fought] for arm in pair], dtype=float)
        shares = ratios(wins, np.ones(len(fought)), queries)
        samples[pair] = Bootstrap(dict(zip(pair, shares, strict=True)), queries)
    return samples


def interleaving_section(duels: Sequence[Duel]) -> Section | None:
    if not duels:
        return None
    tally = Counter((_pair(duel), duel.winner) for duel in duels)
    rows: list[tuple[Cell, ...]] = [
        (" vs ".join(pair), *(tally[pair, winner] for winner in (*pair, None)))
        for pair in dict.fromkeys(map(_pair, duels))
    ]
    title = f"Interleaved searches: {counted(len(duels), 'result', 'results')} opened"
    section = share_section(title, win_shares(duels))
    wins = Table("Interleaving wins", ("pair", "wins", "losses", "ties"), rows)
    return replace(section, tables=[wins, *section.tables])


def share_section(title: str, shares: Mapping[tuple[str, str], Sample]) -> Section:
    tests = _tested({pair: sample.difference(*pair) for pair, sample in shares.items()})
    answers, rows = [], []
    for pair, sample in shares.items():
        test = tests.get(pair)
        leader = max(pair, key=lambda arm: sample.estimate(arm).value)
        state = "Too little data" if not test else "Clear" if test.is_clear else "Not clear yet"
        text = f"{state}: {leader} has {sample.estimate(leader).value:.0%} of the wins."
        answers.append(Answer(f"{pair[0]} or {pair[1]}?", text, [test] if test else []))
        rows.append((" vs ".join(pair), sample.estimate(pair[0]), test.corrected if test else None))
    table = Table("Share of the wins", ("pair", "share", "p"), rows, "The first arm's, ties aside.")
    return Section(INTERLEAVING, title, answers=answers, tables=[table] if rows else [])


def flag_rates(messages: Sequence[Flaggable]) -> dict[Reaction, Sample]:
    """How often flagged and held-out mail was read, and answered. Empty until there is both."""
    if len({one.is_held_out for one in messages}) < 2:
        return {}
    is_held_out, is_read, is_replied, threads = map(np.array, zip(*messages, strict=True))
    groups = np.array([~is_held_out, is_held_out])
    smaller = min((threads[group] for group in groups), key=len)
    samples: dict[Reaction, Sample] = {}
    for outcome, happened in ((Reaction.READ, is_read), (Reaction.REPLIED, is_replied)):
        rates = ratios(1.0 * groups * happened, 1.0 * groups, threads)
        expected = len(set(smaller)) * min(happened.mean(), 1 - happened.mean())
        figures = dict(zip((FLAGGED, HELD_OUT), rates, strict=True))
        samples[outcome] = Bootstrap(figures, smaller, is_testable=expected >= _MIN_EXPECTED)
    return samples


def hold_out_section(messages: Sequence[Flaggable]) -> Section | None:
    held = sum(one.is_held_out for one in messages)
    title = f"Hold-out: {len(messages) - held:,} flagged, {held:,} held out"
    return rate_section(title, flag_rates(messages)) if messages else None


def rate_section(title: str, rates: Mapping[Reaction, Sample]) -> Section:
    tests = _tested({key: sample.difference(FLAGGED, HELD_OUT) for key, sample in rates.items()})
    answers = [
        Answer(f"Does a flag get mail {done}?", _effect(tests.get(outcome)))
        for outcome, done in ((Reaction.READ, "read"), (Reaction.REPLIED, "answered"))
    ]
    rows: list[tuple[Cell, ...]] = []
    for outcome, sample in rates.items():
        test = tests.get(outcome)
        shares = (sample.estimate(group).value for group in (FLAGGED, HELD_OUT))
        rows.append(
            (outcome.value, *shares, *((test.estimate, test.corrected) if test else [None] * 2))
        )
    table = Table("The flag's effect", ("outcome", FLAGGED, HELD_OUT, "effect", "p"), rows)
    return Section(HOLD_OUT, title, answers=answers, tables=[table] if rows else [])


def _effect(test: Difference | None) -> str:
    if not test:
        return "Too little data."
    state = "Not clearly" if not test.is_clear else "Yes" if test.gain > 0 else "No, less often"
    return f"{state}: {test.gain * 100:+z.0f} percentage points."


def _tested[K](tests: Mapping[K, Difference | None]) -> dict[K, Difference]:
    made = {key: test for key, test in tests.items() if test}
    return dict(zip(made, corrected(list(made.values())), strict=True))


def _pair(duel: Duel) -> tuple[str, str]:
    return min(duel.arms), max(duel.arms)
