"""Queries and relevance judgments in the formats of TREC."""

import csv
import re
from collections import defaultdict
from html import unescape
from pathlib import Path

from penchant_profiles.errors import PenchantError, UnreadableError
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, read_text

_TOPIC_START = re.compile(r"<top(?:ic)?(?=[\s>])", re.I)
_NUMBER = re.compile(r"""<num>\s*(?:number:)?\s*([^\s<]+)|number=["']([^"']+)""", re.I)
_TITLE = re.compile(r"<(?:title|query)>\s*(?:topic:)?([^<]+)", re.I)
_LINE = re.compile(r'"?([^\s,;:"]+)"?([\s,;:])[\s,;:]*([^\s,;:].*)')
_JUDGMENT = "TOPIC 0 DOCUMENT GRADE"
_GRADE = re.compile(r"-?\d{1,4}(?:\.0+)?")


def read_queries(path: Path) -> dict[str, str]:
    """Topics with <num> and <title>, or one id and its query on each line."""
    text, queries = _read(path), {}
    if len(topics := _TOPIC_START.split(text)) > 1:
        for count, topic in enumerate(topics[1:], 1):
            number, title = _NUMBER.search(topic), _TITLE.search(topic)
            if not (number and title):
                raise PenchantError(f"{path}: topic {count} lacks a number or a title")
            queries[_topic(number[1] or number[2])] = " ".join(unescape(title[1]).split())
        return queries
    for line in text.splitlines():
        if not line.startswith("#") and (found := _LINE.fullmatch(line.strip())):
            # In CSV, quotes only hold a cell together. They do not ask for a phrase.
            is_csv = found[2] in ",;" or found[0].startswith('"')
            words = _cells(found[3], found[2]) if is_csv else [found[3]]
            queries[_topic(found[1])] = " ".join(words)
    if not queries:
        raise PenchantError(f"{path} has no queries: give an id and a query on each line")
    return queries


def read_judgments(path: Path) -> dict[str, dict[str, int]]:
    """By topic and document. A line is a topic, perhaps an iteration, a document and a grade."""
    judged = defaultdict[str, dict[str, int]](dict)
    for number, line in enumerate(_read(path).splitlines(), 1):
        separator = next((one for one in "\t;," if line.strip().count(one) >= 2), None)
        cells = _cells(line, separator) if separator else line.split()
        if not cells or line.startswith("#"):
            continue
        if len(cells) >= 3 and _GRADE.fullmatch(cells[-1]):
            document = " ".join(cells[2:-1]) if len(cells) > 3 else cells[1]
            judged[_topic(cells[0])][document] = int(float(cells[-1]))
        elif judged or (cells[1:] and cells[0][-1].isdigit()):  # or else it is a heading
            raise PenchantError(f"{path}, line {number}: expected {_JUDGMENT}")
    if not judged:
        raise PenchantError(f"{path} has no judgments: give {_JUDGMENT} on each line")
    return judged


def _cells(line: str, separator: str) -> list[str]:
    """Those that are not empty."""
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row if cell.strip()]


def _topic(name: str) -> str:
    """TREC's topics say 051 where its judgments say 51."""
    return name.lower().lstrip("0") or "0"


def _read(path: Path) -> str:
    try:
        return read_text(path, MAX_TEXT_BYTES)
    except UnreadableError as error:
        raise PenchantError(f"{path}: {error}") from None
