"""Bibliographies in CSL JSON, as Zotero, Pandoc and Crossref write them."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from penchant_profiles.document import Document, Kind, Person, digest
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.papers import orcid_in
from penchant_profiles.formats.plain import valid_unicode

_TAG = re.compile(r"</?(?:jats:[\w-]+|mml:\w+|i|b|em|strong|sub|sup|span|p|scp?)\b[^<>]*>")
_NAME_PARTS = ("given", "dropping-particle", "non-dropping-particle", "family", "suffix")


def records(text: str) -> Iterator[tuple[str, Any]]:
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"not CSL JSON: {error.msg.removesuffix(' at')} "
            f"at line {error.lineno}, column {error.colno}"
        ) from None
    except RecursionError:
        raise UnreadableError("not CSL JSON: it is nested too deeply") from None
    if isinstance(content, dict):
        content = content.get("items") or content.get("references") or [content]
    if not isinstance(content, list):
        raise UnreadableError("not CSL JSON: expected a list of entries")
    return ((f"entry {number}", record) for number, record in enumerate(content, 1))


def csl_document(record: Any) -> Document:
    fields = _fields(record)
    title, abstract = without_markup(fields.get("title")), without_markup(fields.get("abstract"))
    if not title and not abstract:
        raise UnreadableError("has neither a title nor an abstract")
    authors = fields.get("author") or []
    people = map(_person, authors if isinstance(authors, list) else [authors])
    words = map(str.strip, re.split("[,;]", without_markup(fields.get("keyword"))))
    keywords = ", ".join(filter(None, words))
    # The full stop keeps the abstract's last word and the first keyword from being a phrase.
    parts = (
        [abstract.removesuffix("."), keywords] if abstract and keywords else [abstract + keywords]
    )
    return Document(
        kind=Kind.PAPER,
        id=_text(fields.get("id")) or _text(fields.get("doi")) or digest(title, abstract),
        title=title,
        text=".\n".join(parts),
        people=tuple(person for person in people if person.name),
        venue=without_markup(fields.get("container-title")),
        written=_issued(fields.get("issued")) or _issued(fields.get("year")),
    )


def without_markup(value: Any) -> str:
    """Publishers leave tags and entities in titles and abstracts."""
    spaced = re.sub(r"</(?:jats:)?(?:p|title)>", " ", _text(value))
    return " ".join(unescape(_TAG.sub("", spaced)).split())


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise UnreadableError("is not an entry with fields")
    return {name.lower(): value for name, value in record.items()}


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else valid_unicode(str(value)).strip()


def _person(author: Any) -> Person:
    if not isinstance(author, dict):
        return Person(without_markup(author))
    parts = _fields(author)
    name = " ".join(filter(None, [_text(parts.get(part)) for part in _NAME_PARTS]))
    return Person(
        without_markup(parts.get("literal") or name or parts.get("name")),
        orcid=orcid_in(_text(parts.get("orcid"))),
        affiliation=_affiliation(parts.get("affiliation")),
    )


def _affiliation(given: Any) -> str:
    """Crossref's is a list of objects with a name."""
    places = given if isinstance(given, list) else [given]
    names = (place.get("name") if isinstance(place, dict) else place for place in places)
    return "; ".join(filter(None, map(without_markup, names)))


def _issued(issued: Any) -> float | None:
    match issued:
        case {"date-parts": [[*parts], *_]}:
            return read_date("-".join(_text(part).removesuffix(".0") for part in parts))
        case {"raw": text} | {"literal": text}:
            return read_date(_text(text))
    return read_date(_text(issued))
