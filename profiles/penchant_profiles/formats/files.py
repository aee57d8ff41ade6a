"""Which reader a file needs, and the documents in it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from penchant_profiles.document import Document, Kind, digest
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.attachments import may_have_attachments, read_attachments
from penchant_profiles.formats.declared_authors import read_with_authors
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.formats.mbox import begins_mbox, is_mbox, split_mbox
from penchant_profiles.formats.plain import read_bytes, valid_unicode
from penchant_profiles.formats.readers import READERS
lazy from penchant_profiles.formats.bibliographies import bibliography_entries

FOLDER_SUFFIXES = (*READERS, ".eml", ".mbox")
BIBLIOGRAPHY_SUFFIXES = (".bib", ".bibtex", ".ris", ".json", ".csv")

_HEAD = 1 << 16
_MAY_BE_MAIL = (".txt", ".org")  # a Maildir's file, or a mailbox, may be named for its host
_HEADER_BLOCK = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}")
_SENDER = re.compile(rb"(?im)(?:^|\xbf)from:.*@")


class Entry(NamedTuple):
    """One document of a file, not yet parsed, so that one already known costs little."""

    item: str
    """Changes when the document does."""
    label: str
    """Where in the file it is, for an error message. Empty if the file holds only this."""
    read: Callable[[], Document]
    attached: Callable[[], Iterable[Document | UnreadableError]] = tuple
    mail_size: int = 0
    """In bytes, if it is a mail. Then `read` can be sent to another process."""


def entries(
    path: Path,
    skip_mail: Callable[[bytes], bool] = lambda raw: False,
    attachment_megabytes: float = 0,
) -> Iterator[Entry]:
    """By suffix. A file with any other suffix is taken for mail, which often has none."""
    suffix = path.suffix.lower()
    if suffix in BIBLIOGRAPHY_SUFFIXES:
        yield from bibliography_entries(path)
    elif suffix in READERS and not (suffix in _MAY_BE_MAIL and _is_saved_mail(path)):
        title, text, authors = read_with_authors(
            suffix, read_bytes(path, READERS[suffix].max_bytes)
        )
        name, written = valid_unicode(str(path)), path.stat().st_mtime
        document = Document(Kind.FILE, name, title, text, authors, written=written)
        yield Entry(document.identity, "", lambda: document)
    else:
        yield from mail_entries(path, skip_mail, attachment_megabytes)


def _is_saved_mail(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(20_000)
    if (headers := _HEADER_BLOCK.match(head)) and _SENDER.search(headers[0]):
        return True
    return b"From " in head and is_mbox(path)


def mail_entries(
    path: Path, skip: Callable[[bytes], bool], attachment_megabytes: float = 0, start: int = 0
) -> Iterator[Entry]:
    """An mbox is read from the byte `start`."""
    where = f" after byte {start:,}" if start else ""
    with path.open("rb", buffering=0) as file:  # once is enough for most of a Maildir's files
        head, has_more = file.read(_HEAD), file.read(1)
    is_box = begins_mbox(head)
    raws = split_mbox(path, start) if is_box else [read_bytes(path) if has_more else head]
    for number, raw in enumerate(raws, 1):
        if not raw.strip() or skip(raw):
            continue
        label, read = f"message {number}{where}" if is_box else "", partial(read_mail, raw)
        if attachment_megabytes and may_have_attachments(raw):
            # Under another limit it is another item, and so is read again.
            item = digest(raw, f"{attachment_megabytes:g}")
            attached = partial(read_attachments, raw, attachment_megabytes)
            yield Entry(item, label, read, attached, len(raw))
        else:
            yield Entry(digest(raw), label, read, mail_size=len(raw))
