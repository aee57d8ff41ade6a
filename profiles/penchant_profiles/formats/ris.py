"""RIS, as reference managers and publishers write it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise, takewhile
from typing import Any

from penchant_profiles.errors import UnreadableError

# Text that was pasted from a page has no-break spaces, and dashes for hyphens.
START = re.compile(r"^\ufeff?[^\S\n]*+TY[^\S\n]*+[-–]", re.M | re.I)

# Strict enough that a wrapped line such as "UV-light" or "it - and" is no tag.
_TAG = re.compile(
    r"^[^\S\n]*+([A-Z][A-Z0-9]|[A-Za-z][A-Za-z0-9](?=\s\s|\t))[^\S\n]++[-–](?!\S)", re.M
)
_VENUES = ("JF", "JO", "T2", "BT", "JA")


def records(text: str) -> Iterator[tuple[str, list[tuple[str, str]] | UnreadableError]]:
    """A record that lacks its ER ends where the next begins. If the last lacks it, and the one
    before did not, the file ends in an error, as a BibTeX file does that is cut short."""
    if not START.search(text):
        raise UnreadableError("not RIS: it has no line that begins with TY  -")
    starts = chain((start.end() for start in START.finditer(text)), [len(text)])
    expects_end = True
    for number, (start, end) in enumerate(pairwise(starts), 1):
        body = text[start:end] if end == len(text) else text[start : text.rfind("\n", start, end)]
        _, *parts = _TAG.split(body)
        tags = list(map(str.upper, parts[::2]))
        fields = zip(tags, map(str.strip, parts[1::2]), strict=True)
        yield f"entry {number}", list(takewhile(lambda field: field[0] != "ER", fields))
        if end == len(text) and expects_end and "ER" not in tags:
            line = text.count("\n", 0, start) + 1
            yield f"entry {number}", UnreadableError(f"at line {line} has no ER to end it")
        expects_end = "ER" in tags


def as_csl(record: list[tuple[str, str]]) -> dict[str, Any]:
    values = defaultdict[str, list[str]](list)
    for tag, value in record:
        if value:
            values[tag].append(value)

    def first(*tags: str) -> str:
        return next((values[tag][0] for tag in tags if values[tag]), "")

    def lines(*tags: str) -> list[str]:
        """EndNote puts further keywords on lines without a tag."""
        return [line for tag in tags for value in values[tag] for line in value.split("\n")]

    title = first("TI", "T1")
    # Pure, known by giving the date twice, puts a subtitle where the others put the journal.
    is_pure = first("PY") and first("PY") == first("Y1")
    if is_pure and values["T2"] and ("T1", "T2") in pairwise(tag for tag, _ in record):
        title += f": {values['T2'].pop(0)}"
    year, date = first("PY", "Y1"), first("DA")
    return {
        "id": first("ID"),
        "doi": first("DO"),
        "title": title or first("BT", "CT"),
        "abstract": " ".join(values["AB"] or values["N2"]),
        "keyword": lines("KW"),
        "author": lines("AU") or lines("A1"),
        "container-title": first(*_VENUES),
        "issued": "-".join(filter(None, (date if year[:4] in date else year).split("/")[:3])),
        "year": year[:4],
    }
