"""Which mail may be flagged, and how good it must be."""

from collections import Counter
from collections.abc import Sequence
lazy from statistics import median

from msgspec import Struct

lazy from penchant_profiles.text.terms import Floats

DAY = 86_400
MAX_AGE = 3 * DAY
TIME_TO_ANSWER = 3 * DAY
"""Until then, silence says nothing."""
MIN_HISTORY = 10
"""With fewer messages to compare with, "the top tenth" means nothing."""

SEEN, ANSWERED, FLAGGED, DELETED = "\\seen", "\\answered", "\\flagged", "\\deleted"


class Candidate(Struct, frozen=True):
    """A message from someone else that is seen for the first time."""

    is_in_inbox: bool
    flags: frozenset[str]
    received: float | None


def threshold(scores: Floats, times: Sequence[float], share: float, per_day: float) -> float | None:
    """The score that the top `share` of past mail exceeds, or fewer if days are busy."""
    if len(scores) < MIN_HISTORY:
        return None
    passing = int(len(scores) * flag_share(times, share, per_day) + 1e-9)
    return (
        float(sorted(scores, reverse=True)[passing])
        if passing < len(scores)
        else float(min(scores)) - 1
    )


def flag_share(times: Sequence[float], share: float, per_day: float) -> float:
    usual_day = median(Counter(time // DAY for time in times).values() or [1])
    return min(share, per_day / usual_day)


def is_recent(received: float | None, written: float | None, now: float, newest: float) -> bool:
    """Both clocks must agree. The server's catches late delivery to us; the Date header, set
    against the newest mail in the account, catches old mail that was imported just now."""
    by_server = received is None or now - received < MAX_AGE
    return by_server and (written is None or newest - written < MAX_AGE)


def is_untouched(flags: frozenset[str]) -> bool:
    return flags.isdisjoint({SEEN, ANSWERED, FLAGGED, DELETED})


def may_be_flagged(candidate: Candidate, now: float) -> bool:
    return (
        candidate.is_in_inbox
        and is_untouched(candidate.flags)
        and is_recent(candidate.received, None, now, now)
    )
