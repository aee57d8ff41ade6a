"""Dates as exports and people spell them."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from dateutil import parser

_START_OF_YEAR = datetime(1, 1, 1)
_MAX_LENGTH = 100
_SERIAL = re.compile(r"[2-5]\d{4}(?:[.,]\d+)?")  # a spreadsheet's count of days: 1954 to 2064
_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)


@lru_cache(maxsize=10_000)
def read_date(text: str) -> float | None:
    """A missing day or month is the first. 01/02/2024 could be two days, so it is unknown."""
    if len(text) > _MAX_LENGTH:
        return None
    if _SERIAL.fullmatch(text):
        return round((_DAY_ZERO + timedelta(float(text.replace(",", ".")))).timestamp())
    try:
        moment = parser.parse(text, default=_START_OF_YEAR, ignoretz=True)
        other = parser.parse(
            text, default=_START_OF_YEAR, ignoretz=True, dayfirst=not text[:4].isdigit()
        )
    except ValueError, ArithmeticError:
        return None
    is_known = moment == other and moment.year > _START_OF_YEAR.year
    return moment.replace(tzinfo=UTC).timestamp() if is_known else None


def latest_moment(written: float) -> float:
    """A bare year, month or day is stored as its start. This is its end."""
    if written % 86_400:
        return written
    start = datetime.fromtimestamp(written, UTC)
    return written + 86_400 * (1 if start.day > 1 else 31 if start.month > 1 else 366)
