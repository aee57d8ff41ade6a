"""Sources in which a person can be looked up by name. The user picks; Penchant never does."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from penchant_profiles.sources.base import Source, SourceSettings

MAX_CANDIDATES = 10
_NAME = re.compile(r"[^\d/:@]+")


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    name: str
    detail: str
    """What tells namesakes apart: affiliations, how many papers, a title."""


class FindsPeople(Source):
    """By default the target is a name, or else one person's ids with commas between."""

    @abstractmethod
    def candidates(self, name: str) -> list[Candidate]: ...

    def name_to_find(self) -> str | None:
        """None if the settings say exactly who is meant."""
        target = self.settings.target.strip()
        return target if _NAME.fullmatch(target) else None

    def choosing(self, ids: Sequence[str]) -> SourceSettings:
        """Services often split one person in two, so the user may pick several."""
        return replace(self.settings, target=",".join(ids))
