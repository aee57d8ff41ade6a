"""What a message's flags say about what the user did."""

from enum import StrEnum

from penchant_filters.mail.policy import ANSWERED, FLAGGED, SEEN


class Outcome(StrEnum):
    READ = "read"
    REPLIED = "replied"
    STARRED = "starred"
    UNFLAGGED = "unflagged"


def outcomes_of(flags: frozenset[str], *, is_ours: bool) -> set[Outcome]:
    """`is_ours`: Penchant set the flag and has not yet seen it removed."""
    signs = {
        Outcome.READ: SEEN in flags,
        Outcome.REPLIED: ANSWERED in flags,
        Outcome.STARRED: FLAGGED in flags and not is_ours,
        Outcome.UNFLAGGED: FLAGGED not in flags and is_ours,
    }
    return {outcome for outcome, holds in signs.items() if holds}
