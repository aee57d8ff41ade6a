"""The later pass over an account, for attachments, once all text has been read."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from penchant_profiles.document import Document
from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.attachments import read_attachments
from penchant_profiles.formats.plain import MEGABYTE
from penchant_profiles.sources.base import Change, Checkpoint, Found, Known, Role
from penchant_profiles.sources.imap.budget import Budget
from penchant_profiles.sources.imap.connection import Connection
from penchant_profiles.sources.imap.fetching import fetch_each
from penchant_profiles.sources.imap.places import ATTACHMENTS, about, folder_of

WAITING, _DONE = "waiting", "done"

_SECONDS_PER_PASS = 60  # the rest waits, so that news in other folders does not
_MAY_HAVE_FILES = re.compile(
    rb"^content-type:\s*(?:multipart/(?!alternative)|application/)", re.I | re.M
)
_HAS_READABLE = re.compile(r"pdf|docx|wordprocessingml|\.(?:txt|text|md|markdown|html?)\b", re.I)


def may_have_attachments(raw: bytes) -> bool:
    return _MAY_HAVE_FILES.search(raw.partition(b"\r\n\r\n")[0]) is not None


def attachment_changes(
    connection: Connection, known: Known, megabytes: float, budget: Budget
) -> Iterator[Change]:
    deadline = time.monotonic() + _SECONDS_PER_PASS
    megabytes = min(megabytes, budget.limit / MEGABYTE)  # or one message would wait for ever
    waiting = defaultdict(list)
    for container, cursor in known.cursors().items():
        if cursor == WAITING:
            waiting[folder_of(container)].append(container.rpartition(" ")[2])
    for name, items in waiting.items():
        with suppress(UnreadableError):
            folder = connection.select(name)
            uids = sorted(filter(None, map(folder.uid, items)), reverse=True)
            for uid, size, structure in connection.structures(uids):
                container = about(name, ATTACHMENTS, folder.item(uid))
                if not _HAS_READABLE.search(structure):
                    yield Checkpoint(container, _DONE)
                elif size > megabytes * MEGABYTE:
                    yield Checkpoint(
                        container, _DONE, [f"larger than the limit of {megabytes:g} MB"]
                    )
                elif time.monotonic() > deadline or not budget.allows(size):
                    return
                else:
                    budget.spend(size)
                    yield budget.checkpoint()
                    for _, message in fetch_each(connection, folder, [uid], limit=size):
                        yield from _read(
                            container, message if isinstance(message, Exception) else message.raw
                        )


def _read(container: str, raw: bytes | Exception) -> Iterator[Change]:
    try:
        results = [raw] if isinstance(raw, Exception) else list(read_attachments(raw))
    except Exception as error:  # no message may stop the rest
        results = [error]
    for result in results:
        if isinstance(result, Document):
            yield Found(container, result.identity, result, Role.ATTACHMENT)
    yield Checkpoint(
        container, _DONE, [describe(one) for one in results if isinstance(one, Exception)]
    )
