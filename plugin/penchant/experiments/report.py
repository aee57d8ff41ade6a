"""Ranks the arms of a trial, of mail or of searches, and says what that shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from penchant.experiments import metrics, survey_figures
from penchant.experiments.coverage import ENOUGH_REPLIES, in_common
from penchant.experiments.evidence import ArmInfo, MailTrial, Purpose, SearchTrial, Table
from penchant.experiments.findings import (
    FUTURE_NOTE,
    Answer,
    ArmResult,
    Need,
    Section,
    counted,
    having,
    listed,
    marked,
)
from penchant.experiments.inference import (
    MIN_UNITS,
    Bootstrap,
    Sample,
    ratios,
    renumbered,
    resample,
)
from penchant.experiments.questions import Inquiry
from penchant_profiles.text.terms import Floats, Indices


class Evidence(StrEnum):
    LIVE = "live"
    REPLAY = "replay"
    SEARCH = "search"


TITLES = {
    Evidence.LIVE: "Mail as it arrived",
    Evidence.REPLAY: "Replay of past mail",
    Evidence.SEARCH: "Replay of searches",
}
_MAIL_METRICS = {"auc": "AUC", "ap": "average precision", "precision": "precision@budget"}
METRICS = {
    Evidence.LIVE: _MAIL_METRICS,
    Evidence.REPLAY: _MAIL_METRICS,
    Evidence.SEARCH: {"ndcg": f"nDCG@{metrics.DEPTH}", "ap": "average precision", "auc": "AUC"},
}
_REPLIES, _QUERIES = ("reply", "replies"), ("query", "queries")


def mail_section(whole: MailTrial, evidence: Evidence) -> Section:
    trial, left_out = in_common(whole)
    threads, is_wanted = renumbered(trial.threads), trial.is_wanted
    messages, replies = len(is_wanted), int(is_wanted.sum())
    section = Section(
        evidence,
        f"{TITLES[evidence]}: {counted(messages, 'message', 'messages')}, {replies:,} answered",
        notes=list(_absences(whole, left_out, evidence)),
        metrics=METRICS[evidence],
        sources={name: whole.arms[name] for name in having(whole.arms, Purpose.SOURCE)},
        counts={"messages": messages, "replies": replies},
        legend="AUC is how often a message that you answered outscored one that you did not; 0.5 "
        f"is chance. The flag budget is the top {trial.flag_share * 100:g}% of mail. In brackets: "
        "95% intervals.",
    )
    wanted, others = (len(np.unique(threads[side])) for side in (is_wanted, ~is_wanted))
    if trial.arms and wanted and others:
        orderings = [metrics.Ordering(trial.scores[arm], is_wanted, threads) for arm in trial.arms]
        figures = resample(
            int(threads.max()) + 1,
            lambda weights: np.array([one.measure(weights, trial.flag_share) for one in orderings]),
        )
        scarcest = threads[is_wanted if wanted <= others else ~is_wanted]
        samples = _samples(section, trial.arms, figures, scarcest)
        section = compared(section, trial.arms, samples, "predicts your replies", _REPLIES)
    if wanted < MIN_UNITS:
        return too_little(section, MIN_UNITS - wanted, _REPLIES)
    if others < MIN_UNITS:
        return too_little(
            section, MIN_UNITS - others, ("unanswered message", "unanswered messages")
        )
    return section if trial.arms else replace(section, verdict=_lone([]))


def search_section(trial: SearchTrial) -> Section:
    count = len(trial.grades)
    section = Section(
        Evidence.SEARCH,
        f"{TITLES[Evidence.SEARCH]}: {counted(count, *_QUERIES)}",
        metrics=METRICS[Evidence.SEARCH],
        counts={"queries": count},
        legend="nDCG is 1 when the best results come first. In brackets: 95% intervals.",
    )
    if count:
        figures = np.stack([_query_figures(trial, query) for query in range(count)], axis=-1)
        queries = np.arange(count)
        samples = _samples(section, trial.arms, ratios(figures, np.ones(count), queries), queries)
        section = compared(section, trial.arms, samples, "ranks your searches", _QUERIES)
    return too_little(section, MIN_UNITS - count, _QUERIES) if count < MIN_UNITS else section


def survey_section(figures: Sequence[survey_figures.SurveyFigures]) -> Section | None:
    tables = survey_figures.tables(figures)
    title = "Survey" if len(figures) == 1 else f"Survey: {len(figures):,} participants"
    return Section("survey", title, tables=tables) if tables else None


def compared(
    section: Section,
    arms: Mapping[str, ArmInfo],
    samples: Mapping[str, Sample],
    does: str,
    units: tuple[str, str],
) -> Section:
    """Fills in the section. The first of the samples is the metric that is tested."""
    results = [
        ArmResult(arm, info, {metric: sample.estimate(arm) for metric, sample in samples.items()})
        for arm, info in arms.items()
    ]
    results.sort(key=lambda result: -result.lead.value)
    ranked = [result for result in results if result.info.purpose is not Purpose.CURVE]
    inquiry = Inquiry({one.name: one.info for one in ranked}, next(iter(samples.values())))
    contest, answers = inquiry.contest(Purpose.SOURCE), inquiry.answers()
    sources = [inquiry.label(arm) for arm in having(arms, Purpose.SOURCE)]
    curves = _curves(results)
    metric = next(iter(section.metrics.values()))
    tables = [
        _test_table([Answer("", "", contest.tests), *answers], inquiry, metric),
        _curve_table(curves, metric),
    ]
    need, verdict = None, inquiry.verdict(contest, does) if contest.is_decided else _lone(sources)
    if contest.tests and not contest.is_decided:
        verdict = (need := Need(contest.more_needed(), units)).verdict
    return replace(
        section,
        verdict=verdict,
        need=need,
        is_decided=contest.is_decided,
        winner=contest.leader if contest.tests and contest.beaten else None,
        source_tests=contest.tests,
        answers=answers,
        notes=[*section.notes, *[FUTURE_NOTE] * any(one.may_know_future for one in arms.values())],
        arms=ranked,
        curves=curves,
        tables=[table for table in tables if table.rows],
    )


def too_little(section: Section, missing: int, units: tuple[str, str]) -> Section:
    need = Need(missing, units, is_least=True)
    return replace(section, verdict=need.verdict, need=need, answers=(), is_thin=True)


def _samples(
    section: Section, arms: Mapping[str, ArmInfo], figures: Floats, groups: Indices
) -> dict[str, Sample]:
    return {
        metric: Bootstrap(dict(zip(arms, figures[:, at], strict=True)), groups)
        for at, metric in enumerate(section.metrics)
    }


def _query_figures(trial: SearchTrial, query: int) -> Floats:
    grades, rankings = trial.grades[query], [trial.rankings[arm][query] for arm in trial.arms]
    pool = len(set(grades).union(*rankings))
    return np.array(
        [
            (
                metrics.ndcg(ranking, grades),
                metrics.average_precision(ranking, grades),
                metrics.ranking_auc(ranking, grades, pool),
            )
            for ranking in rankings
        ]
    )


def _lone(sources: Sequence[str]) -> str:
    """The verdict when no two sources could be tested."""
    if len(sources) > 1:
        return "Too little data: no two sources have enough in common to be compared."
    if sources:
        return f"Only {sources[0]} can be measured, and it takes two sources to compare."
    return "No profile source can be measured, and it takes two to compare."


def _absences(trial: MailTrial, left_out: Mapping[str, int], evidence: Evidence) -> Iterator[str]:
    sources = having(trial.arms, Purpose.SOURCE)
    for source in filter(left_out.__contains__, sources):
        remedy = (
            f"It joins in by {ENOUGH_REPLIES}; `penchant experiment replay` need not wait."
            if evidence is Evidence.LIVE
            else "Its text is too new. If its dates are wrong, as those of copied "
            f"files can be, add `--undated {source}`."
        )
        yield (
            f"{source} is left out: it had a model for {left_out[source]:,} of the "
            f"{trial.is_wanted.sum():,} messages that you answered. {remedy}"
        )
    others = [arm for arm in left_out if arm not in sources]
    if others := [arm for arm in others if trial.arms[arm].purpose is not Purpose.CURVE]:
        yield f"Left out until they have scored half of the answered mail: {listed(others)}."


def _curves(results: Sequence[ArmResult]) -> dict[str, list[ArmResult]]:
    curves: dict[str, list[ArmResult]] = {}
    for result in sorted(results, key=lambda one: (one.info.source, one.info.words)):
        if result.info.purpose is Purpose.CURVE:
            curves.setdefault(result.info.source, []).append(result)
    return curves


def _curve_table(curves: Mapping[str, Sequence[ArmResult]], metric: str) -> Table:
    rows = [
        (marked(source, point.info), point.info.words, point.lead)
        for source, points in curves.items()
        for point in points
    ]
    return Table(
        "Learning curve", ("source", "words", metric), rows, "Each source cut to its latest words."
    )


def _test_table(answers: Sequence[Answer], inquiry: Inquiry, metric: str) -> Table:
    rows = [
        (f"{inquiry.label(one.first)} vs {inquiry.label(one.second)}", one.estimate, one.corrected)
        for answer in answers
        for one in answer.tests
    ]
    note = "p is corrected for all the comparisons that one question takes; intervals are not."
    return Table("Paired tests", ("pair", f"gain in {metric}", "p"), rows, note)
