"""What experiments gather, before any figure is worked out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from penchant_profiles.text.terms import Floats, Indices, Mask


class Purpose(StrEnum):
    """The question that an arm is there to answer."""

    SOURCE = "source"  # one source as it is configured, under its own name
    NETWORK = "network"  # NAME/network or NAME/alone: the same with its network switch flipped
    EQUAL_SIZE = "equal size"  # NAME/equal: cut to as many words as the smallest source has
    CURVE = "curve"  # NAME/1000: cut to its latest words
    MIX = "mix"  # blend, online, local, blend/unigrams, and those declared in the config
    LEARNED = "learned"  # the score that flags go by
    BASELINE = "baseline"  # baseline/random, baseline/sender, baseline/none


@dataclass(frozen=True, slots=True)
class ArmInfo:
    purpose: Purpose
    source: str = ""
    """For an arm of one source, its name, which is the user's own and may be private."""
    kind: str = ""
    origin: str = ""
    """online, local, both, or empty for a baseline."""
    has_network: bool = False
    words: int = 0
    """On a curve, how many words it was cut to."""
    may_know_future: bool = False
    """In a replay, it has text with no date."""


@dataclass(frozen=True, slots=True)
class MailTrial:
    """Each array has one place for each message that has had its chance to be answered."""

    arms: dict[str, ArmInfo]
    scores: dict[str, Floats]
    """NaN where the arm had no model at the time."""
    is_wanted: Mask
    threads: Indices
    flag_share: float
    """The share of mail that the settings allow to be flagged."""


@dataclass(frozen=True, slots=True)
class SearchTrial:
    """Each list has one place for each query."""

    arms: dict[str, ArmInfo]
    rankings: dict[str, list[list[str]]]
    grades: list[dict[str, int]]
    """By document id. Above 0 is relevant, and each query has at least one such."""


class Duel(NamedTuple):
    """One result opened from an interleaved list."""

    arms: tuple[str, str]
    query: str
    """A hash. A query always gets the same draft, so its duels are not independent."""
    winner: str | None
    """None if both arms had put the result there."""


class Flaggable(NamedTuple):
    """A message that deserved a flag while there was a hold-out."""

    is_held_out: bool
    is_read: bool
    is_replied: bool
    thread: int


class Estimate(NamedTuple):
    """A figure and its 95% interval, which one thread or one person cannot give."""

    value: float
    low: float | None = None
    high: float | None = None


type Cell = str | int | float | Estimate | None


@dataclass(frozen=True, slots=True)
class Table:
    """Figures ready for the terminal, CSV or a page. None is a figure that cannot be had."""

    title: str
    columns: tuple[str, ...]
    rows: Sequence[tuple[Cell, ...]]
    note: str = ""
