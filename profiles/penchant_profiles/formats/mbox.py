"""Splits an mbox into messages without holding it in memory."""

import re
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path

from penchant_profiles.formats.plain import MAX_FILE_BYTES, refuse_above

# An unescaped "From " in a body is not a separator: a true one has a header on the next line.
_SEPARATOR = re.compile(rb"\nFrom [^\n]{0,500}\n(?=[!-9;-~]{1,100}:)")
# Only the first line can tell: in any other mbox, nothing escapes a "From " after a bare CR.
_OLD_MAC_START = re.compile(rb"From [^\r\n]{0,500}\r[!-9;-~]{1,100}:")
_ESCAPED = re.compile(rb"\n>(>*From )")
_BLOCK = 1 << 22
_LONGEST_SEPARATOR = 1000


def is_mbox(path: Path) -> bool:
    with path.open("rb") as file:
        return begins_mbox(file.read(2 * _LONGEST_SEPARATOR))


def begins_mbox(data: bytes) -> bool:
    opening = _opening(data[: 2 * _LONGEST_SEPARATOR])
    return bool(_SEPARATOR.match(b"\n" + opening) or _OLD_MAC_START.match(opening))


def split_mbox(path: Path, offset: int = 0) -> Iterator[bytes]:
    pending, searched = bytearray(b"\n"), 0
    for block in _blocks(path, offset):
        pending += block
        start = 0
        for separator in _SEPARATOR.finditer(pending[searched:]):
            yield from _message(pending[start : searched + separator.start()])
            start = searched + separator.end()
        del pending[:start]
        refuse_above(len(pending), MAX_FILE_BYTES)
        searched = max(len(pending) - _LONGEST_SEPARATOR, 0)
    yield from _message(pending)


def _blocks(path: Path, offset: int) -> Iterator[bytes]:
    """From the first separator on, in lines that end with a line feed."""
    with path.open("rb") as file:
        file.seek(offset)
        opening = _opening(file.read(2 * _LONGEST_SEPARATOR))
        file.seek(file.tell() - len(opening))
        if _OLD_MAC_START.match(opening):
            with TextIOWrapper(file, "latin-1") as text:  # for its universal newlines
                yield from iter(lambda: text.read(_BLOCK).encode("latin-1"), b"")
        else:
            yield from iter(lambda: file.read(_BLOCK), b"")


def _opening(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").lstrip()


def _message(data: bytearray) -> Iterator[bytes]:
    if raw := bytes(data).strip():
        yield (_ESCAPED.sub(rb"\n\1", raw) if b">From " in raw else raw) + b"\n"
