"""The survey as a file to fill in with a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from penchant.home import Home
from penchant.operations.experiments import surveying
from penchant.operations.sheets import write_csv
from penchant_profiles.errors import PenchantError, UnreadableError
from penchant_profiles.formats.plain import MEGABYTE, decode, read_bytes, unix_lines
from penchant_profiles.formats.table import column_key, header_of, read_table
from penchant_profiles.model.answers import IRRELEVANT, MAX_SPECIFICITY, Answer, Side
from penchant_profiles.text.words import fold, normalise

_SIDES = {side.value: side for side in Side} | {
    "work": Side.PROFESSIONAL,
    "w": Side.PROFESSIONAL,
    "private": Side.PERSONAL,
    "b": Side.BOTH,
}
"""Not "p", which in a sheet could stand for either side."""

_COLUMNS = {
    "term": "term",
    "relevant": "relevant (yes/no)",
    "specificity": "specificity (1-5)",
    "profile": "profile (professional/personal/both)",
}
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")
_SPECIFICITY = re.compile(rf"([1-{MAX_SPECIFICITY}])(?:[.,]0+)?")
_MAX_BYTES = 5 * MEGABYTE
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def rows(home: Home) -> list[dict[str, Any]]:
    return [
        {
            "term": term,
            "relevant": answer and answer.is_relevant,
            "specificity": answer and answer.specificity,
            "profile": answer and answer.side,
        }
        for term, answer in surveying.questions(home)
    ]


def write_sheet(home: Home, path: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise PenchantError(f"the sheet is written as CSV; name it {path.with_suffix('.csv')}")
    if path.is_file():
        raise PenchantError(f"{path} exists and may hold answers; give another name")
    words = {True: "yes", False: "no", None: None}
    cells = [row | {"relevant": words[row["relevant"]]} for row in rows(home)]
    titled = [{title: row[key] or "" for key, title in _COLUMNS.items()} for row in cells]
    write_csv(path, list(_COLUMNS.values()), titled)


def read_sheet(home: Home, path: Path) -> tuple[int, list[str]]:
    """Saves every clear answer. Tells how many there were, and what is wrong with the others."""
    terms = home.store.survey.terms()
    known = {_plain(term): term for term in terms} | {term: term for term in terms}
    given: defaultdict[str, set[Answer]] = defaultdict(set)
    problems = []
    for row in _read_rows(path):
        typed = row.get("term", "")
        term = known.get(typed) or known.get(_plain(typed))
        try:
            if not (answer := _answer(row)):
                continue
            if not term:
                raise PenchantError("it is not in the survey" if typed else "its row has no term")
            given[term].add(answer)
        except PenchantError as error:
            problems.append(f"{_quoted(typed) if typed else 'an answer'}: {error}")
    problems += [f"{term!r}: its rows disagree" for term in given if len(given[term]) > 1]
    clear = {term: answers.pop() for term, answers in given.items() if len(answers) == 1}
    surveying.answer(home, clear)
    return len(clear), problems


def _read_rows(path: Path) -> list[dict[str, str]]:
    keys = {column_key(name): key for key, title in _COLUMNS.items() for name in (key, title)}
    try:
        if (data := read_bytes(path, _MAX_BYTES)).startswith(_WORKBOOKS):
            raise UnreadableError("is a workbook; save it as CSV")
        text = unix_lines(decode(data))
        found = {keys.get(name) for name in header_of(text, keys).columns}
        if missing := [key for key in ("term", "relevant") if key not in found]:
            raise UnreadableError(f"has no column named {' or '.join(missing)}")
        table = read_table(text, keys)
        return [{keys[name]: row[name] for name in row if name in keys} for row in table]
    except UnreadableError as error:
        raise PenchantError(f"{path}: {error}") from None


def _answer(row: Mapping[str, str]) -> Answer | None:
    """None for a row that was left blank."""
    relevant, specificity, side = (
        _plain(row.get(key, "")) for key in ("relevant", "specificity", "profile")
    )
    if relevant in _NO:
        return IRRELEVANT
    if not (relevant or specificity or side):
        return None
    if relevant not in (*_YES, ""):
        raise PenchantError(f"relevant is {_quoted(relevant)}, not yes or no")
    if not (number := _SPECIFICITY.fullmatch(specificity)):
        raise PenchantError(f"specificity is {_quoted(specificity)}, not 1 to {MAX_SPECIFICITY}")
    if side not in _SIDES:
        raise PenchantError(f"profile is {_quoted(side)}, not professional, personal or both")
    return Answer(int(number[1]), _SIDES[side])


def _quoted(cell: str) -> str:
    return repr(cell[:80]) if cell else "blank"


def _plain(cell: str) -> str:
    return " ".join(fold(normalise(cell)).lstrip("'").split())
