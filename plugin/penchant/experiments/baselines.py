"""Scores that need no profile, for the profiles to beat."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from penchant.store.documents import Exchange
from penchant_profiles.document import digest

_STRANGER = 0.1


def draw(*parts: str) -> float:
    """Evenly spread from 0 to 1, and the same for the same parts."""
    return int(digest(*parts)[:13], 16) / 16**13


class Senders:
    """The share of each sender's mail that the user had answered by some time."""

    def __init__(self, exchanges: Iterable[Exchange]) -> None:
        self._received = defaultdict[str, list[float]](list)
        self._answered = defaultdict[str, list[float]](list)
        for one in exchanges:
            self._received[one.sender].append(one.written)
            if one.answered is not None:
                self._answered[one.sender].append(max(one.answered, one.written))
        for times in (*self._received.values(), *self._answered.values()):
            times.sort()

    def score(self, sender: str, time: float) -> float:
        answered = bisect_left(self._answered.get(sender, []), time)
        return (answered + _STRANGER) / (bisect_left(self._received.get(sender, []), time) + 1)
