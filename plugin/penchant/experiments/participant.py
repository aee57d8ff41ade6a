"""The file that a participant hands to a study: figures, with kinds in place of names."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from penchant.config.settings import BASELINES, RESERVED, VARIANTS
from penchant.experiments import effects
from penchant.experiments.evidence import ArmInfo, Duel, Flaggable, Purpose
from penchant.experiments.findings import Section, having
from penchant.experiments.report import METRICS, Evidence
from penchant.experiments.survey_figures import SurveyFigures
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import MEGABYTE, read_text

FORMAT = 1

_COMMON_ARMS = (*RESERVED, *VARIANTS, *BASELINES)
_MAX_BYTES = 5 * MEGABYTE
_Share = Annotated[float, Meta(ge=0, le=1)]
_Name = Annotated[str, Meta(pattern=r"\A[\w./+@-]{1,80}\Z")]


class Arm(Struct, frozen=True):
    name: _Name
    purpose: Purpose
    kind: _Name | None
    has_network: bool
    may_know_future: bool
    figures: dict[str, _Share]


class Trial(Struct, frozen=True):
    counts: dict[str, Annotated[int, Meta(ge=0)]]
    arms: list[Arm]


class Interleaving(Struct, frozen=True):
    arms: tuple[_Name, _Name]
    share: _Share
    """The first arm's, of the wins."""


class Rates(Struct, frozen=True):
    flagged: _Share
    held_out: _Share


class _Stamp(Struct, frozen=True):
    penchant_study: int


class Participant(_Stamp, frozen=True):
    id: str
    """Random, and the same in each of one person's files."""
    exported: date
    trials: dict[Evidence, Trial]
    interleaving: list[Interleaving]
    hold_out: dict[effects.Reaction, Rates]
    survey: SurveyFigures | None

    def __post_init__(self) -> None:
        for evidence, trial in self.trials.items():
            if any(arm.figures.keys() != METRICS[evidence].keys() for arm in trial.arms):
                raise ValueError(f"each {evidence} arm needs {', '.join(METRICS[evidence])}")

    @property
    def contents(self) -> list[str]:
        parts = {
            effects.INTERLEAVING: self.interleaving,
            effects.HOLD_OUT: self.hold_out,
            "survey": self.survey,
        }
        return [*self.trials, *(name for name, part in parts.items() if part)]


def encoded(participant: Participant) -> bytes:
    return msgspec.json.format(msgspec.json.encode(participant)) + b"\n"


def read_participant(path: Path) -> Participant:
    text = read_text(path, _MAX_BYTES)
    try:
        if (version := msgspec.json.decode(text, type=_Stamp).penchant_study) > FORMAT:
            raise UnreadableError(f"its format is {version}, which takes a newer Penchant")
        return msgspec.json.decode(text, type=Participant)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UnreadableError(f"not a file from `penchant experiment export`: {error}") from None


def trial_of(section: Section) -> Trial:
    arms = {arm.name: arm.info for arm in section.arms}
    return Trial(
        dict(section.counts),
        [
            Arm(
                name,
                purpose,
                arm.info.kind or None,
                arm.info.has_network,
                arm.info.may_know_future,
                {key: round(figure.value, 6) for key, figure in arm.figures.items()},
            )
            for arm in section.arms
            for name, purpose in _public_names(arm.name, arms)
        ],
    )


def interleaving_of(duels: Sequence[Duel], kinds: Mapping[str, str]) -> list[Interleaving]:
    """Takes the kind of each source. A pair is left out if either arm has no public name."""

    def public(arm: str) -> str | None:
        source, slash, variant = arm.partition("/")
        if source in kinds and variant in ("", "network", "alone"):
            return kinds[source] + slash + variant
        return arm if arm in _COMMON_ARMS else None

    found = []
    for pair, sample in effects.win_shares(duels).items():
        first, second = map(public, pair)
        if first and second and first != second and sample.difference(*pair):
            found.append(Interleaving((first, second), sample.estimate(pair[0]).value))
    return found


def hold_out_of(messages: Sequence[Flaggable]) -> dict[effects.Reaction, Rates]:
    groups = effects.FLAGGED, effects.HELD_OUT
    return {
        reaction: Rates(*(sample.estimate(group).value for group in groups))
        for reaction, sample in effects.flag_rates(messages).items()
    }


def _public_names(arm: str, arms: Mapping[str, ArmInfo]) -> Iterator[tuple[str, Purpose]]:
    """None for an arm that the user named. People set the network switch differently, so a source
    that was tried both ways also stands for the way that it is set."""
    info = arms[arm]
    if info.purpose is Purpose.SOURCE:
        yield info.kind, Purpose.SOURCE
    if info.purpose is Purpose.EQUAL_SIZE:
        yield f"{info.kind}/equal", info.purpose
    elif info.purpose in (Purpose.SOURCE, Purpose.NETWORK):
        if any(arms[other].source == info.source for other in having(arms, Purpose.NETWORK)):
            yield f"{info.kind}/{'network' if info.has_network else 'alone'}", Purpose.NETWORK
    elif arm in _COMMON_ARMS:
        yield arm, info.purpose
