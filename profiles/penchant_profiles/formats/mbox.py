"""Splits an mbox into messages without holding it in memory."""

import re
from collections.abc import Iterator
from pathlib import Path

from penchant_profiles.formats.plain import MAX_FILE_BYTES, refuse_above

# An unescaped "From " in a body is not a separator: a true one has a header on the next line.
_SEPARATOR = re.compile(rb"\nFrom [^\n]{0,500}\n(?=[!-9;-~]{1,100}:)")
_ESCAPED = re.compile(rb"\n>(>*From )")
_BLOCK = 1 << 22
_LONGEST_SEPARATOR = 1000


def is_mbox(path: Path) -> bool:
    with path.open("rb") as file:
        return begins_mbox(file.read(2 * _LONGEST_SEPARATOR))


def begins_mbox(data: bytes) -> bool:
    return _SEPARATOR.match(b"\n" + _opening(data[: 2 * _LONGEST_SEPARATOR])) is not None


def split_mbox(path: Path, offset: int = 0) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(offset)
        pending = bytearray(b"\n" + _opening(file.read(_BLOCK)))
        searched = 0
        while True:
            start = 0
            for separator in _SEPARATOR.finditer(pending[searched:]):
                yield from _message(pending[start : searched + separator.start()])
                start = searched + separator.end()
            del pending[:start]
            refuse_above(len(pending), MAX_FILE_BYTES)
            searched = max(len(pending) - _LONGEST_SEPARATOR, 0)
            if not (block := file.read(_BLOCK)):
                break
            pending += block
        yield from _message(pending)


def _opening(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").lstrip()


def _message(data: bytearray) -> Iterator[bytes]:
    if raw := bytes(data).strip():
        yield (_ESCAPED.sub(rb"\n\1", raw) if b">From " in raw else raw) + b"\n"
