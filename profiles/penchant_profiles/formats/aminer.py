"""AMiner's dumps: tagged text, and JSON with a record to a line or spread over several.

They run to many gigabytes, so the raw bytes are searched and only the records hit are parsed.
"""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.csl import without_markup
from penchant_profiles.formats.nested import all_at, text_at
from penchant_profiles.formats.packed import text_blocks
from penchant_profiles.formats.papers import Author, Paper
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, MEGABYTE, decode

AT = " @ "
"""An author whom the dump gives no id is known as "name @ affiliation"."""
NOWHERE = "-"

_GLANCE = 1 << 16
_FIRST_TAG = re.compile(rb"\n#(?:index|\*)")
_TAG = re.compile(r"^#(index|year|conf|citation|[*@otc!])(.*)", re.M)
_FIRST_OBJECT = re.compile(rb"(\s*+\[?\s*+)\{[ \t]*(\n)?")
_AMINERS_FIELDS = re.compile(rb'"(?:n_citation|indexed_abstract)"')
_MONGO_NUMBER = re.compile(r"(?<=: )Number(?:Int|Long)\((-?\d+)\)")
_NOT_PLAIN = re.compile(r"[^a-z0-9 .-]+", re.I | re.A)
_ANY_SPELLING = r"(?:\\u\w{4}|&#?\w{1,8};|[^a-z0-9 .\n-]){1,100}+"


class Dump:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.is_damaged = False
        """Whether a record that was looked at could not be parsed."""
        start = b"\n" + next(text_blocks(path, _GLANCE))
        first_object = _FIRST_OBJECT.match(start)
        self._is_json = bool(first_object)
        if first_object and b'"title"' in start and re.search(rb'"(authors|n_citation)"', start):
            before, is_spread = first_object.groups()
            indent = before.rpartition(b"\n")[2].strip(b"[")
            self._boundary = b"\n" + indent + b"{" if is_spread else b"\n"
        elif b"\n#*" in start and b"\n#@" in start and not first_object:
            self._boundary = _FIRST_TAG.findall(start)[0]
        else:
            raise UnreadableError(
                "is not one of AMiner's dumps of papers, such as AMiner-Paper.txt or "
                "dblp.v12.json; a .rar, .7z or .tar must be unpacked first"
            )
        self._has_bare_names = bool(re.search(rb'"authors"\s*:\s*\[\s*"', start))
        self.is_unmistakable = not self._is_json or bool(_AMINERS_FIELDS.search(start))

    def has_more_than(self, limit: int) -> bool:
        count = 0
        for block in self._blocks():
            count += len(self._records(block))
            if count > limit:
                return True
        return False

    def batches(self) -> Iterator[list[Paper]]:
        """Every paper, a megabyte at a time."""
        for block in self._blocks():
            yield [paper for record in self._records(block) for paper in self._papers(record)]

    def batches_by(self, authors: Collection[str]) -> Iterator[list[Paper]]:
        """The papers of authors given by id or name, and some of others that look alike."""
        pattern = self._pattern(authors)
        for block in self._blocks():
            papers, end = [], 0
            while hit := pattern.search(block, end):
                start = max(block.rfind(self._boundary, 0, hit.end()), 0)
                end = block.find(self._boundary, hit.end()) % (len(block) + 1)
                papers += self._papers(block[start:end])
            yield papers

    def _blocks(self) -> Iterator[bytes]:
        """Each holds whole records."""
        rest = b"\n"
        for block in text_blocks(self._path):
            rest += block
            if (cut := rest.rfind(self._boundary)) > 0:
                yield rest[:cut]
                rest = rest[cut:]
            if len(rest) > MAX_TEXT_BYTES:
                limit = MAX_TEXT_BYTES // MEGABYTE
                raise UnreadableError(f"goes on for over {limit} MB with no line between records")
        yield rest

    def _records(self, block: bytes) -> list[bytes]:
        first, *others = block.split(self._boundary)
        records = [first, *(self._boundary + one for one in others)]
        return [one for one in records if (b"{" if self._is_json else b"#") in one]

    def _pattern(self, authors: Collection[str]) -> re.Pattern[bytes]:
        ids = "|".join(re.escape(one) for one in authors if is_id(one))
        names = "|".join(_spellings(one.partition(AT)[0]) for one in authors if not is_id(one))
        if not self._is_json:
            return re.compile(rf"\n#@(?:[^\n]*[;,])? *(?i:{names or '(?!)'})".encode())
        by_id = rf'id"\s*:\s*(?:"|Number\w+\()?(?:{ids})\b'
        field = r'authors"\s*:\s*\[(?:\s*"[^"]*",)*' if self._has_bare_names else r'name"\s*:'
        by_name = rf'{field}\s*" *(?i:{names})'
        return re.compile("|".join([by_id] * bool(ids) + [by_name] * bool(names)).encode())

    def _papers(self, record: bytes) -> list[Paper]:
        text = decode(record)
        if not self._is_json:
            return [paper] if (paper := _tagged_paper(text)).title else []
        listed = "[" + _MONGO_NUMBER.sub(r"\1", text).strip(" \t\n[],") + "]"
        try:
            papers = list(map(_json_paper, json.loads(listed, strict=False)))
        except ValueError, RecursionError:
            self.is_damaged = True
            return []
        return [paper for paper in papers if paper.title]


def is_id(author: str) -> bool:
    return bool(re.fullmatch(r"[a-f]*[0-9][0-9a-f]*", author))


def _spellings(name: str) -> str:
    """A pattern for the name's bytes. Beyond ASCII, it may be escaped or in any encoding."""
    parts = _NOT_PLAIN.split(" ".join(name.split()))
    return _ANY_SPELLING.join(re.escape(part).replace(r"\ ", " +") for part in parts)


def _author(known_as: str, name: str, affiliation: str) -> Author:
    place = affiliation.replace(";", ",") or NOWHERE
    return Author(known_as if is_id(known_as) else f"{name}{AT}{place}", name, affiliation)


def _tagged_paper(text: str) -> Paper:
    tags = {tag: without_markup(value) for tag, value in _TAG.findall(text)}
    listed = tags.get("@", "")
    has_semicolons = ";" in listed or text.lstrip().startswith("#index")
    names, places = listed.split(";" if has_semicolons else ","), tags.get("o", "").split(";")
    if len(places) != len(names):  # whose is whose cannot be told
        places = [""] * len(names)
    return Paper(
        id=tags.get("index", ""),
        title=tags.get("*", ""),
        authors=tuple(
            _author("", name.strip(), place.strip(f" {NOWHERE}"))
            for name, place in zip(names, places, strict=True)
            if name.strip()
        ),
        venue=tags.get("c") or tags.get("conf", ""),
        date=tags.get("t") or tags.get("year", ""),
        abstract=tags.get("!", ""),
    )


def _json_paper(record: Any) -> Paper:
    return Paper(
        id=_id(record),
        title=text_at(record, "title"),
        authors=tuple(
            _author(_id(one), text_at(one, "name") or text_at(one), text_at(one, "org"))
            for one in all_at(record, "authors")
        ),
        venue=text_at(record, "venue", "raw") or text_at(record, "venue"),
        date=text_at(record, "year"),
        abstract=text_at(record, "abstract") or _indexed_abstract(record),
    )


def _id(record: Any) -> str:
    return text_at(record, "id") or text_at(record, "_id")


def _indexed_abstract(record: Any) -> str:
    match record:
        case {"indexed_abstract": {"InvertedIndex": dict(index)}}:
            placed = [(int(str(at)), word) for word in index for at in all_at(index[word])]
            return without_markup(" ".join(word for _, word in sorted(placed)))
    return ""
