"""What a person says of a term in the survey."""

from enum import StrEnum

from msgspec import Struct

from penchant_profiles.errors import PenchantError

MAX_SPECIFICITY = 5


class Side(StrEnum):
    PROFESSIONAL = "professional"
    PERSONAL = "personal"
    BOTH = "both"


class Answer(Struct, frozen=True):
    specificity: int = 0
    """0 for an irrelevant term, which has no side."""
    side: Side | None = None

    def __post_init__(self) -> None:
        if self.specificity not in (range(1, MAX_SPECIFICITY + 1) if self.side else (0,)):
            raise PenchantError(
                f"a relevant term needs a specificity from 1 to {MAX_SPECIFICITY}, "
                "and professional, personal or both"
            )

    @property
    def is_relevant(self) -> bool:
        return self.side is not None

    def is_on(self, side: Side) -> bool:
        return self.side in (side, Side.BOTH)


IRRELEVANT = Answer()
