"""Calendar periods that suit the dates of someone's writing."""

from typing import NamedTuple

import numpy as np

from penchant_filters.mail.policy import DAY
from penchant_profiles.text.terms import Floats, Indices

_MOST = 26
_STRAYS = 0.02  # so that a few very old dates do not squeeze all others into one period
_THURSDAY = 3  # the weekday from which days are counted


class Periods(NamedTuple):
    unit: str
    names: list[str]
    places: Indices
    """Of each time's period; negative before the first."""


def periods_of(times: Floats) -> Periods:
    """Weeks, months, quarters or years: the shortest that are not too many, nor mostly empty."""
    if not len(times):
        return Periods("year", [], np.zeros(0, np.int64))
    days = (times // DAY).astype(np.int64)
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    units = {
        "week": (days + _THURSDAY) // 7,
        "month": months,
        "quarter": months // 3,
        "year": months // 12,
    }
    unit = next((unit for unit in units if _suits(units[unit])), "year")
    numbers = units[unit]
    first = int(numbers[numbers > numbers.max() - _MOST].min())
    names = [_name(unit, number) for number in range(first, numbers.max() + 1)]
    return Periods(unit, names, numbers - first)


def _suits(numbers: Indices) -> bool:
    first = np.quantile(numbers, _STRAYS, method="lower")
    count = numbers.max() - first + 1
    return bool(count <= _MOST and 2 * len(np.unique(numbers[numbers >= first])) > count)


def _name(unit: str, number: int) -> str:
    if unit == "week":
        return str(np.datetime64(7 * number - _THURSDAY, "D"))
    if unit == "month":
        return str(np.datetime64(number, "M"))
    return f"{1970 + number // 4} Q{number % 4 + 1}" if unit == "quarter" else str(1970 + number)
