"""The table in which the user keeps calls for papers and impact figures."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.plain import MEGABYTE, read_text
from penchant_profiles.formats.table import column_key, header_of, read_table

_COLUMNS = {
    "venue": ("venue", "conference", "journal", "name"),
    "call": ("call", "call for papers", "cfp", "topics", "scope"),
    "deadline": ("deadline",),
    "impact": ("impact", "impact factor"),
}
_MAX_BYTES = 20 * MEGABYTE
_FIGURE = re.compile(r"\+?(\d{0,6}[.,]?\d{1,17}(?:[eE][-+]?0?\d)?)")
_LAST_DAY = 36 * 3600  # until it has ended anywhere on earth
_SUMMARIES = ("total", "totals", "grandtotal", "subtotal", "sum", "average", "mean", "median")
_NOTHING = ("", "-", "n/a", "na", "none", "tba", "tbd", "rolling")


class Call(NamedTuple):
    venue: str
    text: str
    deadline: float | None
    impact: float | None

    def is_open(self, now: float) -> bool:
        return self.deadline is None or now < self.deadline + _LAST_DAY


def read_calls(path: Path, complain: Callable[[str], None]) -> list[Call]:
    """A cell that cannot be read is complained of, and counts as empty."""
    text = read_text(path, _MAX_BYTES)
    expected = [name for names in _COLUMNS.values() for name in names]
    header = header_of(text, expected).columns
    columns = {
        column: next((key for key in map(column_key, names) if key in header), "")
        for column, names in _COLUMNS.items()
    }
    if not columns["venue"] or sum(map(bool, columns.values())) < 2:
        raise UnreadableError("needs a header row with venue, and call, deadline or impact")
    calls = []
    for row in read_table(text, expected):
        venue, call, deadline, impact = (
            row.get(key, "") if key else "" for key in columns.values()
        )
        if not (venue := " ".join(venue.split())):
            complain("a row has no venue")
            continue
        if column_key(venue) in _SUMMARIES:
            continue
        day, figure = read_date(deadline) if deadline else None, _FIGURE.fullmatch(impact)
        if day is None and deadline.lower() not in _NOTHING:
            complain(
                f"{venue!r}: the deadline {deadline!r} is no clear date; write it as 2030-12-31"
            )
        if not figure and impact.lower() not in _NOTHING:
            complain(f"{venue!r}: the impact {impact!r} is not a number such as 3.5")
        calls.append(Call(venue, call, day, float(figure[1].replace(",", ".")) if figure else None))
    return calls
