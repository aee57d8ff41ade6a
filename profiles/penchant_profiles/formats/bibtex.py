"""BibTeX and biblatex, one entry at a time, so that a broken one costs only itself."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.tex_field import tex_field_text

ENTRY = re.compile(r"(?:^\ufeff?|\},?)[ \t]*+(@)[ \t]*+([a-zA-Z]++)\s*+[{(]", re.M)
MAX_FIELD_LENGTH = 1_000_000
"""Each @string can double the one before it."""

_SPACE = r"(?:\s++|%.*+)*+"
_KEY = re.compile(r"\s*+([^,={}\n]*+)\s*+(?:,|(?=\}))")
_FIELD = re.compile(r"(?:[\s,]++|%.*+)*+(?:(?P<name>[^\s=,{}()\"#%]++)\s*+=\s*+|(?P<end>[})]))")
_BARE = re.compile(r"[^\s,{}()\"#%]*")
_JOIN = re.compile(rf"{_SPACE}#{_SPACE}")
_DELIMITER = re.compile(r'[{}"]')
_AND = re.compile(r"[{}]|(?<=\s)and(?=\s)", re.I)
_VENUES = ("journal", "journaltitle", "booktitle")
_USED = {"title", "subtitle", "abstract", "keywords", "keyword", "author", "doi", *_VENUES}
_USED |= {"date", "year", "month", "day"}


def records(text: str) -> Iterator[tuple[str, dict[str, str] | UnreadableError]]:
    strings: dict[str, str] = {}
    line, counted = 1, 0
    for start, following in pairwise(chain(ENTRY.finditer(text), [None])):
        assert start
        line, counted = line + text.count("\n", counted, start.start(1)), start.start(1)
        body = text[start.end() : following.start(1) if following else len(text)]
        kind, label = start[2].lower(), f"entry at line {line}"
        try:
            if kind == "string":
                strings |= _fields(body, 0, strings)
            elif kind not in ("comment", "preamble"):
                key = _KEY.match(body)
                fields = _fields(body, key.end() if key else 0, strings)
                used = {name: value for name, value in fields.items() if name in _USED}
                yield label, used | {"id": key[1].strip() if key else ""}
        except UnreadableError as error:
            yield label, UnreadableError(f"is broken: {error}")
    if not ENTRY.search(text):
        raise UnreadableError("not BibTeX: it has no entry such as @article{...}")


def as_csl(fields: dict[str, str]) -> dict[str, Any]:
    def text(*names: str) -> str:
        return tex_field_text(next(filter(None, map(fields.get, names)), ""))

    date = text("date").partition("/")[0]  # biblatex may give a range
    return {
        "id": fields["id"],
        "doi": fields.get("doi"),
        "title": ": ".join(filter(None, [text("title"), text("subtitle")])),
        "abstract": text("abstract"),
        "keyword": text("keywords", "keyword"),
        "author": [name for name in _names(fields.get("author", "")) if name not in ("", "others")],
        "container-title": text(*_VENUES),
        "issued": date or "-".join(filter(None, map(text, ["year", "month", "day"]))),
        "year": text("year"),
    }


def _fields(body: str, at: int, strings: Mapping[str, str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    while (field := _FIELD.match(body, at)) and not field["end"]:
        value, at = _value(body, field.end(), strings)
        fields.setdefault(field["name"].lower(), value)  # as in BibTeX, the first counts
    if not field:
        rest = " ".join(body[at : at + 40].split()).lstrip(", ")
        raise UnreadableError(f"expected a field at {rest!r}" if rest else "it is never closed")
    return fields


def _value(body: str, at: int, strings: Mapping[str, str]) -> tuple[str, int]:
    """And where it ends. A name that no @string defines, such as a month, stands for itself."""
    value = ""
    while True:
        if body.startswith(("{", '"'), at):
            end = _closing(body, at)
            value += body[at + 1 : end - 1]
        else:
            name = bare[0] if (bare := _BARE.match(body, at)) else ""
            end = at + len(name)
            value += strings.get(name.lower(), name)
        if len(value) > MAX_FIELD_LENGTH:
            raise UnreadableError(f"a field is over the limit of {MAX_FIELD_LENGTH:,} characters")
        if not (join := _JOIN.match(body, end)):
            return value, end
        at = join.end()


def _closing(body: str, start: int) -> int:
    depth, closer = 0, "}" if body[start] == "{" else '"'
    for mark in _DELIMITER.finditer(body, start + 1):
        if mark[0] == closer and not depth and not body.startswith('\\"', mark.start() - 1):
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    raise UnreadableError("a brace or quote is never closed")


def _names(authors: str) -> Iterator[str]:
    """{Smith and Sons} is one name."""
    depth, start = 0, 0
    for mark in _AND.finditer(authors):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth and mark[0] != "}":
            yield tex_field_text(authors[start : mark.start()])
            start = mark.end()
    yield tex_field_text(authors[start:])
