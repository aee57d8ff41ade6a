"""Keeps the reading of old mail within a provider's daily limit."""

import json
import time

from penchant_profiles.formats.plain import MEGABYTE
from penchant_profiles.sources.base import Checkpoint, Known
from penchant_profiles.sources.imap.places import SPENDING

GMAIL_MEGABYTES = 1000  # of 2,500 for all the user's devices; past that Gmail suspends the account
_HOUR = 3600


class Budget:
    """Over the last 24 hours, so that two days' worth is never spent around one midnight."""

    def __init__(self, megabytes: float | None, known: Known) -> None:
        self.limit = megabytes * MEGABYTE if megabytes else float("inf")
        oldest = time.time() // _HOUR - 24
        by_hour: dict[str, int] = json.loads(known.cursor(SPENDING) or "{}")
        self._by_hour = {hour: size for hour, size in by_hour.items() if int(hour) >= oldest}
        self._has_refused = False

    def allows(self, size: int = 1) -> bool:
        is_allowed = sum(self._by_hour.values()) + size <= self.limit
        self._has_refused |= not is_allowed
        return is_allowed

    def spend(self, size: int) -> None:
        hour = str(int(time.time() // _HOUR))
        self._by_hour[hour] = self._by_hour.get(hour, 0) + size

    def checkpoint(self) -> Checkpoint:
        limit = f"the daily {self.limit / MEGABYTE:g} MB are spent; older mail waits for tomorrow"
        return Checkpoint(SPENDING, json.dumps(self._by_hour), [limit] * self._has_refused)
