"""The dates that `after:` and `before:` take."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from penchant_profiles.errors import PenchantError
lazy from penchant_profiles.formats.dates import read_date

_DAYS_AGO = {"today": 0, "yesterday": 1}
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def start_of(text: str) -> float:
    """The local midnight at which the day, month or year begins."""
    with suppress(OverflowError, ValueError):
        if day := _day(text.lower().strip()):
            return datetime.combine(day, time()).timestamp()
    raise PenchantError(
        f"{text!r} is not one date; write it like 2024-03-05, 2024-03, 2024, yesterday or 3w"
    )


def _day(text: str) -> date | None:
    if text in _DAYS_AGO:
        return date.today() - timedelta(_DAYS_AGO[text])
    if ago := re.fullmatch(r"(\d+)([dwmy])", text):
        return date.today() - timedelta(int(ago[1]) * _DAYS_IN[ago[2]])
    moment = read_date(text) if re.search(r"\d{4}", text) else None
    return None if moment is None else datetime.fromtimestamp(moment, UTC).date()
