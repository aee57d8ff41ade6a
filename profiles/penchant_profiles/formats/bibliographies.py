"""Which format a bibliography is in, and its entries. Each reader turns them into CSL records."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from penchant_profiles.document import Document, digest
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats import bibtex, csl, reference_table, ris
from penchant_profiles.formats.files import BIBLIOGRAPHY_SUFFIXES, Entry
from penchant_profiles.formats.plain import decode, read_text, unix_lines
from penchant_profiles.formats.readers import READERS

_HEAD = 100_000


class _Format(NamedTuple):
    records: Callable[[str], Iterator[tuple[str, Any]]]
    """Each with where it is. A broken one is an UnreadableError, which is not raised."""
    as_csl: Callable[[Any], Any]


_JSON = _Format(csl.records, lambda record: record)
_BIBTEX = _Format(bibtex.records, bibtex.as_csl)
_RIS = _Format(ris.records, ris.as_csl)
_TABLE = _Format(reference_table.records, reference_table.as_csl)
_BY_SUFFIX = dict(zip(BIBLIOGRAPHY_SUFFIXES, (_BIBTEX, _BIBTEX, _RIS, _JSON, _TABLE), strict=True))

_JSON_START = re.compile(r'\s*+(?:\[\s*+[{\]]|\{\s*+")')
_CSL_FIELD = re.compile(r'"(?:issued|container-title)"\s*:|"author"\s*:\s*\[', re.I)
_COMMENT = re.compile(r"^[ \t]*%.*", re.M)


def bibliography_entries(path: Path) -> Iterator[Entry]:
    """The content tells the format. Where it does not, the suffix says whose error to give."""
    text = read_text(path)
    form = _format_of(text[:_HEAD]) or _BY_SUFFIX.get(path.suffix.lower())
    if not form:
        raise UnreadableError("is not BibTeX, RIS, CSL JSON, or Zotero's or Google Scholar's CSV")
    for label, record in form.records(text):
        yield Entry(digest(repr(record)), label, partial(_document, form, record))


def is_bibliography(path: Path) -> bool:
    """By its opening. Notes that quote a BibTeX entry are not one, nor is any JSON or CSV."""
    suffix = path.suffix.lower()
    if suffix in READERS and suffix != ".txt":  # a document, though it may hold a table of books
        return False
    with path.open("rb") as file:
        head = unix_lines(decode(file.read(_HEAD)))
    form = _format_of(head)
    if form is _JSON:
        return bool(_CSL_FIELD.search(head)) and '"title"' in head.lower()
    if form is _TABLE or suffix in BIBLIOGRAPHY_SUFFIXES:
        return form is not None
    opening = _COMMENT.sub("", head).lstrip()
    return bool(bibtex.ENTRY.match(opening) or ris.START.match(opening))


def _format_of(head: str) -> _Format | None:
    if _JSON_START.match(head):
        return _JSON
    starts = {_BIBTEX: bibtex.ENTRY.search(head), _RIS: ris.START.search(head)}
    places = {start.start(): form for form, start in starts.items() if start}
    # Neither an entry nor a comment that lists "title, author" is a header row.
    first = min(places, default=len(head))
    if reference_table.has_header(_COMMENT.sub("", head[:first])):
        return _TABLE
    return places.get(first)


def _document(form: _Format, record: Any) -> Document:
    if isinstance(record, UnreadableError):
        raise record
    return csl.csl_document(form.as_csl(record))
