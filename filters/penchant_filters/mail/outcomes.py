"""What a message's flags say about what the user did."""

from enum import Enum, StrEnum, auto

from penchant_filters.mail.policy import ANSWERED, FLAGGED, SEEN
from penchant_filters.mail.styles import MarkStyle


class Outcome(StrEnum):
    READ = "read"
    REPLIED = "replied"
    STARRED = "starred"
    UNFLAGGED = "unflagged"
    ARCHIVED = "archived"
    DELETED = "deleted"


class Reaction(Enum):
    """What is known of a message apart from the user's sent mail."""

    ENGAGED = auto()  # starred, or marked as answered
    MORE = auto()
    LESS = auto()  # asked for, or shown by taking the flag off unread mail


def outcomes_of(flags: frozenset[str], ours: MarkStyle | None) -> set[Outcome]:
    """`ours`: the mark that Penchant set, if it has not yet seen it removed."""
    signs = {
        Outcome.READ: SEEN in flags,
        Outcome.REPLIED: ANSWERED in flags,
        Outcome.STARRED: FLAGGED in flags and not (ours and ours.kind == "flag"),
        Outcome.UNFLAGGED: ours is not None and ours.sign not in flags,
    }
    return {outcome for outcome, holds in signs.items() if holds}
