"""The files attached to a mail."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.mail import attached_files, read_mail
from penchant_profiles.formats.plain import MEGABYTE
from penchant_profiles.formats.readers import READERS

MAX_ATTACHMENTS = 20
_HEADERS_END = re.compile(rb"\n\r?\n")
_MAY_HAVE_FILES = re.compile(rb"\ncontent-type:\s*(?:multipart/(?!alternative)|application/)")
_FILE_NAME = re.compile(rb"name[*\d]{0,5} ?=")


def may_have_attachments(raw: bytes) -> bool:
    """By the headers alone."""
    end = _HEADERS_END.search(raw)
    return _MAY_HAVE_FILES.search(b"\n" + raw[: end and end.start()].lower()) is not None


def over_limit(megabytes: float) -> str:
    return f"larger than the limit of {megabytes:g} MB"


def read_attachments(raw: bytes, megabytes: float) -> Iterator[Document | UnreadableError]:
    if not _FILE_NAME.search(raw.lower()):  # most mail in parts has a footer or a signature only
        return
    readable = (
        (name, reader, data)
        for name, data in attached_files(raw)
        if (reader := READERS.get(PurePath(name).suffix.lower()))
    )
    try:
        files = list(islice(readable, MAX_ATTACHMENTS))
    except Exception as error:  # the mail itself may be as good as ever
        yield UnreadableError(f"has attachments that cannot be told apart: {describe(error)}")
        return
    if not files:
        return
    if len(raw) > megabytes * MEGABYTE:
        yield UnreadableError(f"{files[0][0]} is in a message {over_limit(megabytes)}")
        return
    mail = read_mail(raw)
    for name, reader, data in files:
        try:
            title, text = reader.read(data)
        except UnreadableError as error:
            yield UnreadableError(f"{name} {error}")
        else:
            yield Document(
                kind=Kind.ATTACHMENT,
                id=f"{mail.id}/{name.replace('/', '_')}",
                title=title,
                text=text,
                people=mail.people,
                thread=mail.thread,
                written=mail.written,
            )
