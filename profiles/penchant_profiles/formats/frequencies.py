"""A word-frequency list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from penchant_profiles.errors import PenchantError, UnreadableError
from penchant_profiles.formats.plain import read_text
from penchant_profiles.formats.table import read_table
from penchant_profiles.text.words import normalise

_WORD_COLUMNS = ("word", "term", "token", "lemma")
_COUNT_COLUMNS = ("count", "freq", "frequency")
_NUMBER = r"\d[\d.,'’ _]*?(?:e[-+]?\d+)?"
_LINES = (
    re.compile(rf"(?P<word>[^\s,;|]+)[\s,;|]+(?P<count>{_NUMBER})"),
    re.compile(rf"(?P<count>{_NUMBER})[\s,;|]+(?P<word>[^\s,;|]+)"),
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’ _])\d{3}(?:\1\d{3})*")


def read_frequencies(path: Path) -> dict[str, float]:
    """Each word's probability."""
    text = normalise(read_text(path))
    try:
        entries = [(word, _count(word, count)) for word, count in _table(text) or _lines(text)]
    except UnreadableError as error:
        raise PenchantError(f"{path}: {error}") from None
    if entries[-1:] == [("total", sum(count for _, count in entries[:-1]))]:
        entries.pop()
    if not (total := sum(count for _, count in entries)):
        raise PenchantError(f"{path} has no line with a word and a count")
    probabilities: defaultdict[str, float] = defaultdict(float)
    for word, count in entries:
        if count:
            probabilities[word] += count / total
    return dict(probabilities)


def _table(text: str) -> list[tuple[str, str]]:
    """Empty unless a header names both columns."""
    try:
        rows = list(read_table(text, _WORD_COLUMNS + _COUNT_COLUMNS))
    except UnreadableError:
        return []
    word, count = (
        next((name for name in names if rows and name in rows[0]), None)
        for names in (_WORD_COLUMNS, _COUNT_COLUMNS)
    )
    return [(row.get(word, ""), row.get(count, "")) for row in rows] if word and count else []


def _lines(text: str) -> Iterator[tuple[str, str]]:
    is_heading = True
    for number, line in enumerate(text.replace('"', "").splitlines(), 1):
        line = line.strip(" \t,;|")
        if entry := _LINES[0].fullmatch(line) or _LINES[1].fullmatch(line):
            is_heading = False
            yield entry["word"], entry["count"]
        elif line and not is_heading and not line.startswith("#"):
            raise UnreadableError(f"line {number}: expected a word and a count: {line[:60]!r}")


def _count(word: str, text: str) -> float:
    """Counts are whole numbers as a rule, so 1.234 and 1,234 both exceed a thousand."""
    plain = re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text.replace(",", ".")
    if not re.fullmatch(r"\d+(\.\d*)?(e[-+]?\d{1,2})?", plain):
        raise UnreadableError(f"the count of {word!r} is {text!r}, which is not a number")
    return float(plain)
