"""CSV as exported, and as a spreadsheet saves it again."""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import MAX_TEXT_BYTES

_MAX_ROWS_ABOVE_HEADER = 30
_HEAD = 100_000
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")  # StringIO takes four bytes a character

csv.field_size_limit(MAX_TEXT_BYTES)


class Header(NamedTuple):
    columns: list[str]
    """By `column_key`. Empty if no row names an expected column."""
    row: int
    delimiter: str


def column_key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def header_of(text: str, expected: Collection[str], escape: str | None = None) -> Header:
    """The row that names most of the `expected` columns."""
    wanted = set(map(column_key, expected))
    candidates = (
        Header(list(map(column_key, row)), number, delimiter)
        for delimiter in ",;\t|"
        for number, row in enumerate(
            islice(_rows(text[:_HEAD], delimiter, escape), _MAX_ROWS_ABOVE_HEADER)
        )
    )
    return max(
        (one for one in candidates if wanted.intersection(one.columns)),
        key=lambda one: (len(wanted.intersection(one.columns)), len(one.columns), -one.row),
        default=Header([], 0, ","),
    )


def read_table(
    text: str, expected: Collection[str], escape: str | None = None
) -> Iterator[dict[str, str]]:
    """Rows by `column_key`, from below the header."""
    if not text:
        raise UnreadableError("is empty")
    columns, number, delimiter = header_of(text, expected, escape)
    if not columns:
        raise UnreadableError(f"has no header row with any of the columns {', '.join(expected)}")
    try:
        for row in islice(_rows(text, delimiter, escape), number + 1, None):
            if any(cells := [cell.strip() for cell in row]) and not _repeats(columns, row):
                yield dict(zip(columns, cells, strict=False))
    except csv.Error as error:
        raise UnreadableError(f"is not CSV: {error}") from None


def _rows(text: str, delimiter: str, escape: str | None) -> Iterator[list[str]]:
    lines = (line[0] for line in _LINE.finditer(text))
    return csv.reader(lines, delimiter=delimiter, escapechar=escape, skipinitialspace=True)


def _repeats(columns: list[str], row: list[str]) -> bool:
    """Files that were pasted together have their header more than once."""
    return len(row) == len(columns) and all(
        map(str.__eq__, columns, map(column_key, row), strict=True)
    )
