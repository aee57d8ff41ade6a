"""Bytes to text, and the size limits that every reader shares."""

from pathlib import Path

lazy import chardet

from penchant_profiles.errors import UnreadableError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE
"""For a file that is read whole. A mailbox is streamed and has no limit."""
MAX_TEXT_BYTES = 20 * MEGABYTE
"""For the text of one document: about ten thousand pages."""


def decode(data: bytes, declared: str | None = None) -> str:
    """The declared encoding (UTF-8 if none) where it fits, or else chardet's answer."""
    try:
        text = data.decode(declared or "utf-8")
        if "\0" not in text:  # UTF-16 without a byte-order mark passes for UTF-8
            return text.removeprefix("\ufeff")
    except LookupError, ValueError:
        pass
    encoding = chardet.detect(data)["encoding"] or "utf-8"
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def refuse_above(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableError(f"larger than the limit of {limit // MEGABYTE} MB")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    refuse_above(path.stat().st_size, limit)
    return path.read_bytes()


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return unix_lines(decode(read_bytes(path, limit)))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def valid_unicode(text: str) -> str:
    """File names, JSON and UTF-7 can all hold half a surrogate pair, which cannot be stored."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
