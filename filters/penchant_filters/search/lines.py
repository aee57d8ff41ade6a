"""What a line of another program's output is about: a file, or an object in JSON."""

import json
import math
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import unquote

TEXT_FIELDS = ("text", "body", "content", "abstract", "summary", "description", "snippet")
TITLE_FIELDS = ("title", "subject", "name")
PATH_FIELDS = ("path", "file", "filename", "url", "data.path.text")  # the last is `rg --json`'s

_COLOUR = re.compile(rb"\x1b\[[\d;]*[mK]")
_DIVIDER = re.compile(rb"|--|Recoll query: .*|\d+ results(?: \(printing.*)?")
_RECOLL = re.compile(r"[^\t]+\t\[(file://[^\t]*)\]\t")
_LOCAL_URL = re.compile(r"file://(?:localhost)?(?=/)(?:/(?=[a-z]:/))?", re.I)
_AFTER_PATH = re.compile(r"[:\t\0]|-(?=\d+-)")  # the dash is for grep's lines of context
_MAX_PATH = 4096
_MAX_CUTS = 10


@dataclass(frozen=True, slots=True)
class Fields:
    """The names under which a record has each thing."""

    text: tuple[str, ...] = ()
    title: str | None = None
    path: str | None = None
    score: str | None = None


@dataclass(frozen=True, slots=True)
class Subject:
    """Lines with equal subjects stay together."""

    path: str = ""
    title: str = ""
    text: str = ""
    score: float | None = None
    is_hit: bool = False
    """Written as search engines write, so that its place in the input is a rank."""
    problem: str = ""


def subject_of(line: bytes, fields: Fields) -> Subject | None:
    """None for a line that only heads or divides others."""
    bare = _COLOUR.sub(b"", line).removeprefix(BOM_UTF8)
    if _DIVIDER.fullmatch(bare.strip()):
        return None
    text = os.fsdecode(bare)
    if is_json := text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return _of_record(json.loads(text, strict=False), fields)
    if fields.score:
        return Subject(problem=f"is not a JSON object, and so has no {fields.score!r}")
    if recoll := _RECOLL.match(text):
        text = recoll[1]
    path = file_named(text)
    if is_json and not os.path.lexists(path):
        return Subject(problem="is not valid JSON")
    return Subject(path, is_hit=bool(_LOCAL_URL.match(text)))


def file_named(text: str) -> str:
    """The first reading of a path, URL or grep line that is on disk, or else the plainest."""
    readings = list(dict.fromkeys(_readings(text[:_MAX_PATH])))
    return next(filter(os.path.lexists, readings), readings[0])


def words_in(value: Any) -> str:
    """A field may hold a list, or something that is not text."""
    if isinstance(value, list | tuple):
        return "\n".join(one for one in value if isinstance(one, str))
    return value if isinstance(value, str) else ""


def _readings(text: str) -> Iterator[str]:
    if url := _LOCAL_URL.match(text):
        path = text[url.end() :].rstrip("\r")
        yield path  # Recoll does not escape its URLs
        yield unquote(path.partition("#")[0], errors="surrogateescape")
        return
    yield from (text, text.rstrip("\r"), text.strip())
    cuts = list(islice(_AFTER_PATH.finditer(text), _MAX_CUTS))
    yield from (text[: cut.start()] for cut in reversed(cuts))


def _of_record(record: dict[str, Any], fields: Fields) -> Subject:
    def found(names: Iterable[str]) -> list[str]:
        return list(filter(None, (words_in(_value(record, name)) for name in names)))

    titles = found([fields.title] if fields.title else TITLE_FIELDS)
    texts = found(fields.text or (() if fields.path else TEXT_FIELDS))
    paths = found([fields.path] if fields.path else () if fields.text else PATH_FIELDS)
    score = _number(_value(record, fields.score)) if fields.score else None
    if not (titles or texts or paths) or (fields.score and score is None):
        lacking = f"number in {fields.score!r}" if titles or texts or paths else "text or path"
        return Subject(problem=f"has no {lacking}; it has {', '.join(record)}")
    return Subject(
        file_named(paths[0]) if paths and not texts else "",
        titles[0] if titles else "",
        "\n".join(texts),
        score,
        is_hit=not _value(record, PATH_FIELDS[-1]),
    )


def _value(record: Any, name: str) -> Any:
    """Case does not matter, and dots lead into nested objects."""
    if not isinstance(record, dict):
        return None
    if name in record:
        return record[name]
    first, _, rest = name.lower().partition(".")
    value = next((value for key, value in record.items() if key.lower() == first), None)
    return _value(value, rest) if rest else value


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return number if math.isfinite(number := float(value)) else None
    return None
