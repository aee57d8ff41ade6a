"""CSV as exported, and as a spreadsheet saves it again."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import MAX_TEXT_BYTES

_MAX_ROWS_ABOVE_HEADER = 30

csv.field_size_limit(MAX_TEXT_BYTES)


def column_key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def read_table(
    text: str, expected: Collection[str], escape: str | None = None
) -> Iterator[dict[str, str]]:
    """Rows by `column_key`, from below the row that names most of the `expected` columns."""
    wanted = set(map(column_key, expected))

    def rows(delimiter: str) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=delimiter, escapechar=escape, skipinitialspace=True)

    candidates = [
        (len(wanted.intersection(map(column_key, row))), len(row), -number, delimiter)
        for delimiter in ",;\t|"
        for number, row in enumerate(islice(rows(delimiter), _MAX_ROWS_ABOVE_HEADER))
    ]
    if not candidates:
        raise UnreadableError("is empty")
    matches, _, number, delimiter = max(candidates, key=lambda candidate: candidate[:3])
    if not matches:
        raise UnreadableError(f"has no header row with any of the columns {', '.join(expected)}")
    below = islice(rows(delimiter), -number, None)
    header = list(map(column_key, next(below)))
    for row in below:
        if any(cells := [cell.strip() for cell in row]) and list(map(column_key, row)) != header:
            yield dict(zip(header, cells, strict=False))
