"""Pools participants. A person counts once, however much mail or many sources they have."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from penchant.experiments import effects
from penchant.experiments.evidence import ArmInfo, Table
from penchant.experiments.findings import Section, counted, in_order
from penchant.experiments.inference import MIN_PEOPLE, Panel, Sample
from penchant.experiments.participant import Participant, Trial
from penchant.experiments.report import (
    METRICS,
    TITLES,
    Evidence,
    compared,
    survey_section,
    too_little,
)

_PEOPLE = "participant", "participants"


def pooled(people: Sequence[Participant]) -> list[Section]:
    sections = [
        _trials([one.trials[evidence] for one in people if evidence in one.trials], evidence)
        for evidence in Evidence
    ]
    survey = survey_section([one.survey for one in people if one.survey])
    return in_order([*sections, _interleaving(people), _hold_out(people), survey])


def _trials(trials: Sequence[Trial], evidence: Evidence) -> Section | None:
    if not trials:
        return None
    every = [arm for trial in trials for arm in trial.arms]
    undated = {arm.name for arm in every if arm.may_know_future}
    arms = {
        arm.name: ArmInfo(
            arm.purpose,
            source=arm.kind or "",
            kind=arm.kind or "",
            has_network=arm.has_network,
            may_know_future=arm.name in undated,
        )
        for arm in every
    }
    samples = {
        metric: Panel([_means((a.name, a.figures[metric]) for a in one.arms) for one in trials])
        for metric in METRICS[evidence]
    }
    section = Section(
        evidence,
        f"{TITLES[evidence]}: {counted(len(trials), *_PEOPLE)}",
        metrics=METRICS[evidence],
        counts={"participants": len(trials)},
        legend="Means over those who have the arm, with 95% intervals. Different arms may be "
        "different people's; the paired tests take those who have both.",
    )
    does = "ranks searches" if evidence is Evidence.SEARCH else "predicts replies"
    section = compared(section, arms, samples, does, _PEOPLE)
    having = Counter(name for one in trials for name in {arm.name for arm in one.arms})
    rows = [(arm.label, having[arm.name]) for arm in section.arms]
    if min(having.values(), default=0) < len(trials):
        section = replace(
            section, tables=[Table("Who has what", ("arm", "people"), rows), *section.tables]
        )
    missing = MIN_PEOPLE - len(trials)
    return too_little(section, missing, _PEOPLE) if missing > 0 else section


def _interleaving(people: Sequence[Participant]) -> Section | None:
    by_pair: dict[tuple[str, str], list[dict[str, float]]] = {}
    for person in people:
        shares: dict[tuple[str, str], list[tuple[str, float]]] = {}
        for one in person.interleaving:
            both = zip(one.arms, (one.share, 1 - one.share), strict=True)
            shares.setdefault((min(one.arms), max(one.arms)), []).extend(both)
        for pair, theirs in shares.items():
            by_pair.setdefault(pair, []).append(_means(theirs))
    count = sum(bool(person.interleaving) for person in people)
    panels = {pair: Panel(theirs) for pair, theirs in by_pair.items()}
    title = f"Interleaved searches: {counted(count, *_PEOPLE)}"
    return effects.share_section(title, panels) if count else None


def _hold_out(people: Sequence[Participant]) -> Section | None:
    panels: dict[effects.Reaction, Sample] = {}
    for reaction in effects.Reaction:
        if rates := [one.hold_out[reaction] for one in people if reaction in one.hold_out]:
            panels[reaction] = Panel(
                [{effects.FLAGGED: one.flagged, effects.HELD_OUT: one.held_out} for one in rates]
            )
    count = sum(bool(person.hold_out) for person in people)
    return effects.rate_section(f"Hold-out: {counted(count, *_PEOPLE)}", panels) if count else None


def _means(figures: Iterable[tuple[str, float]]) -> dict[str, float]:
    by_name: dict[str, list[float]] = {}
    for name, figure in figures:
        by_name.setdefault(name, []).append(figure)
    return {name: fmean(values) for name, values in by_name.items()}
