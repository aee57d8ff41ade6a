"""The CSV that Zotero and Google Scholar export."""

from collections.abc import Iterator
from typing import Any

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.table import column_key, header_of, read_table

_BESIDE_TITLE = ("Author", "Authors", "Abstract Note")
_EXPECTED = ("Title", *_BESIDE_TITLE)
_USED = {*map(column_key, _EXPECTED), "abstract", "key", "doi", "date", "publicationyear", "year"}
_USED |= {"manualtags", "automatictags", "keywords", "publicationtitle", "publication"}


def has_header(text: str) -> bool:
    columns = header_of(text, _EXPECTED).columns
    return "title" in columns and any(column_key(name) in columns for name in _BESIDE_TITLE)


def records(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    if not has_header(text):
        raise UnreadableError("not a bibliography: no header row has both Title and Author")
    for number, row in enumerate(read_table(text, _EXPECTED), 1):
        yield f"entry {number}", {name: cell for name, cell in row.items() if name in _USED}


def as_csl(row: dict[str, str]) -> dict[str, Any]:
    return {
        "id": row.get("key"),
        "doi": row.get("doi"),
        "title": row.get("title"),
        "abstract": row.get("abstractnote") or row.get("abstract"),
        "keyword": [row.get(name) for name in ("manualtags", "automatictags", "keywords")],
        "author": (row.get("author") or row.get("authors") or "").split(";"),
        "container-title": row.get("publicationtitle") or row.get("publication"),
        "issued": row.get("date"),
        "year": (row.get("publicationyear") or row.get("year") or "").removesuffix(".0"),
    }
