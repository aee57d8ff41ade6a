"""Scores that explain themselves."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Reason:
    kind: Literal["profile", "query", "learned", "sender", "header", "rule"]
    term: str
    weight: float
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    reasons: tuple[Reason, ...] = ()
