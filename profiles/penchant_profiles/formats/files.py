"""Which reader a file needs, and the documents in it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from penchant_profiles.document import Document, Kind, digest
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.formats.markdown import markdown_text
from penchant_profiles.formats.mbox import is_mbox, split_mbox
from penchant_profiles.formats.plain import (
    MAX_FILE_BYTES,
    MAX_TEXT_BYTES,
    decode,
    read_bytes,
    unix_lines,
    valid_unicode,
)

_HEADER_BLOCK = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}")
_SENDER = re.compile(rb"(?im)(?:^|\xbf)from:.*@")


class Entry(NamedTuple):
    """One document of a file, not yet parsed, so that one already known costs little."""

    item: str
    """Changes when the document does."""
    label: str
    """Where in the file it is, for an error message. Empty if the file holds only this."""
    read: Callable[[], Document]


class Reader(NamedTuple):
    parse: Callable[[bytes], tuple[str, str]]
    """To a title, which may be empty, and the text."""
    max_bytes: int = MAX_TEXT_BYTES


# The heavier libraries are imported by the first file that needs them.
def _html(data: bytes) -> tuple[str, str]:
    from penchant_profiles.formats.html import html_text

    return html_text(decode(data))


def _pdf(data: bytes) -> tuple[str, str]:
    from penchant_profiles.formats.pdf import pdf_text

    return "", pdf_text(data)


def _docx(data: bytes) -> tuple[str, str]:
    from penchant_profiles.formats.docx import docx_text

    return "", docx_text(data)


def _markdown(data: bytes) -> tuple[str, str]:
    return markdown_text(unix_lines(decode(data)))


def _plain(data: bytes) -> tuple[str, str]:
    text = unix_lines(decode(data))
    if text.count("\0") > max(len(text) // 100, 3):
        raise UnreadableError("is not text")
    return "", text


TITLE_AND_TEXT = {
    ".txt": Reader(_plain),
    ".text": Reader(_plain),
    ".md": Reader(_markdown),
    ".markdown": Reader(_markdown),
    ".html": Reader(_html),
    ".htm": Reader(_html),
    ".pdf": Reader(_pdf, MAX_FILE_BYTES),
    ".docx": Reader(_docx, MAX_FILE_BYTES),
}
FOLDER_SUFFIXES = (*TITLE_AND_TEXT, ".eml", ".mbox")


def entries(path: Path, skip_mail: Callable[[bytes], bool] = lambda raw: False) -> Iterator[Entry]:
    """By suffix. A file with any other suffix is taken for mail, which often has none."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        yield from bibliography_entries(path)
    elif suffix in TITLE_AND_TEXT and not (suffix == ".txt" and _is_saved_mail(path)):
        reader = TITLE_AND_TEXT[suffix]
        title, text = reader.parse(read_bytes(path, reader.max_bytes))
        document = Document(
            kind=Kind.FILE,
            id=valid_unicode(str(path)),
            title=valid_unicode(title),
            text=valid_unicode(text).strip(),
            written=path.stat().st_mtime,
        )
        yield Entry(document.identity, "", lambda: document)
    else:
        yield from mail_entries(path, skip_mail)


def _is_saved_mail(path: Path) -> bool:
    with path.open("rb") as file:
        headers = _HEADER_BLOCK.match(file.read(20_000))
    return is_mbox(path) or bool(headers and _SENDER.search(headers[0]))


def mail_entries(path: Path, skip: Callable[[bytes], bool]) -> Iterator[Entry]:
    is_box = is_mbox(path)
    for number, raw in enumerate(split_mbox(path) if is_box else [read_bytes(path)], 1):
        if raw.strip() and not skip(raw):
            yield Entry(digest(raw), f"message {number}" if is_box else "", partial(read_mail, raw))


def bibliography_entries(path: Path) -> Iterator[Entry]:
    from penchant_profiles.formats.csl import csl_document, csl_records

    for number, record in enumerate(csl_records(path), 1):
        yield Entry(digest(repr(record)), f"entry {number}", partial(csl_document, record))
