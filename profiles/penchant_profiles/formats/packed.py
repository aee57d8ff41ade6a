"""One large text file, perhaps in a gzip or a zip, read in blocks."""

import codecs
import gzip
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedIOBase
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import MAX_TEXT_BYTES
from penchant_profiles.formats.zipped import ZIP_DAMAGE, open_member

MAX_EXPANSION = 50
"""Prose and JSON shrink to about a fifth."""

_BLOCK = 1 << 20
_TEXT = (".txt", ".json", ".jsonl")


def text_blocks(path: Path, size: int = _BLOCK) -> Iterator[bytes]:
    """Not decoded, yet ASCII is itself and a line ends in a line feed; a CRLF gives two."""
    blocks = _unpacked(path, size)
    first = next(blocks, b"")
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        decoder = codecs.getincrementaldecoder("utf-16")("replace")
        first = decoder.decode(first).encode()
        blocks = (decoder.decode(block).encode() for block in blocks)
    yield first.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
    for block in blocks:
        yield block.replace(b"\r", b"\n")


def _unpacked(path: Path, size: int) -> Iterator[bytes]:
    try:
        with ExitStack() as stack:
            packed = stack.enter_context(path.open("rb"))
            file: IO[bytes] | BufferedIOBase = packed
            if packed.peek(4).startswith(b"\x1f\x8b"):
                file = stack.enter_context(gzip.GzipFile(fileobj=packed))
            elif packed.peek(4).startswith(b"PK\x03\x04"):
                file = stack.enter_context(_only_text(stack.enter_context(ZipFile(packed))))
            while block := file.read(size):
                if file.tell() > MAX_TEXT_BYTES + MAX_EXPANSION * packed.tell():
                    raise UnreadableError(f"expands to over {MAX_EXPANSION} times its size")
                yield block
    except (*ZIP_DAMAGE, gzip.BadGzipFile):
        raise UnreadableError("cannot be unpacked: it is cut short or damaged") from None


def _only_text(archive: ZipFile) -> IO[bytes]:
    texts = [
        member
        for member in archive.infolist()
        if (name := member.filename.rpartition("/")[2].lower()).endswith(_TEXT)
        and not name.startswith((".", "readme"))
    ]
    if len(texts) != 1:
        raise UnreadableError(f"holds {len(texts)} text files, not one; unpack it first")
    return open_member(archive, texts[0])
