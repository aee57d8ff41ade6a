"""Which profile source helps most: for this user, and across the participants of a study."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from penchant.config.editing import editing
from penchant.experiments import effects
from penchant.experiments.evidence import ArmInfo, Purpose
from penchant.experiments.findings import Recommendation, Section, in_order
from penchant.experiments.report import Evidence, mail_section, search_section, survey_section
from penchant.experiments.weights import with_weights
from penchant.home import Home
from penchant.operations.experiments import observing, surveying
from penchant.operations.jobs import Job, request
lazy from penchant.operations.experiments import replaying

REPLAYED = 20_000

_TRY_REPLAY = "`penchant experiment replay` answers from the mail that you already have."
_NO_REPLIES = (
    "A replay takes mail that you received over three days ago, and the replies that you sent. Add "
    "both with `penchant source add`, check your addresses (`me` in the config), and run "
    "`penchant sync`."
)


class Judgments(NamedTuple):
    queries: Path
    qrels: Path


def report(home: Home, *replays: Section) -> list[Section]:
    """All that was gathered while Penchant ran, along with any replays."""
    live, *randomised = observed(home)
    if not live.is_decided and not replays:
        live = replace(live, notes=[*live.notes, _TRY_REPLAY])
    figures = surveying.figures(home)
    return in_order([live, *replays, *randomised, survey_section([figures] if figures else [])])


def observed(home: Home) -> list[Section]:
    """New mail, and then those of the randomised experiments that have begun."""
    sections = (
        _weighted(home, mail_section(observing.live_trial(home), Evidence.LIVE)),
        effects.interleaving_section(observing.duels(home)),
        effects.hold_out_section(observing.flaggables(home)),
    )
    return [one for one in sections if one]


def replay_mail(home: Home, limit: int = REPLAYED, undated: Collection[str] = ()) -> Section:
    trial = replaying.replay_mail(home, limit=limit, undated=undated)
    section = _weighted(home, mail_section(trial, Evidence.REPLAY))
    notes = [*section.notes] if trial.is_wanted.any() else [_NO_REPLIES]
    empty = {
        name: ArmInfo(Purpose.SOURCE, name, home.config.sources[name].kind)
        for name in home.config.feeding("profile")
        if name not in trial.arms
    }
    notes += [f"{name} is left out: none of your writing has been read from it." for name in empty]
    return replace(section, notes=notes, sources={**section.sources, **empty})


def replay_search(home: Home, judgments: Judgments) -> Section:
    return _weighted(home, search_section(replaying.replay_search(home, *judgments)))


def apply_weights(home: Home, sections: Sequence[Section]) -> Recommendation:
    """Writes the first recommendation that nothing stands in the way of."""
    if not (chosen := recommended(sections)).obstacle:
        write_weights(home, chosen.weights)
        request(home, Job.REFRESH)
    return chosen


def recommended(sections: Sequence[Section]) -> Recommendation:
    offered = [one.recommendation for one in sections if one.recommendation]
    nothing = Recommendation({}, "no two sources could be compared")
    return min(offered, key=lambda one: bool(one.obstacle), default=nothing)


def write_weights(home: Home, weights: Mapping[str, float]) -> None:
    with editing(home.paths.config) as document:
        sources: Any = document.get("sources")
        for name, weight in weights.items():
            home.config.source(name)
            sources[name]["weight"] = weight
    home.reload()


def _weighted(home: Home, section: Section) -> Section:
    return with_weights(section, {name: one.weight for name, one in home.config.sources.items()})
