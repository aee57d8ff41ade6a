"""The later pass over an account, for attachments, once all text has been read."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from penchant_profiles.document import Document
from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.attachments import over_limit, read_attachments
from penchant_profiles.formats.plain import MEGABYTE
from penchant_profiles.formats.readers import READERS
from penchant_profiles.sources.base import Change, Checkpoint, Found, Known, Role
from penchant_profiles.sources.imap.budget import Budget
from penchant_profiles.sources.imap.connection import Connection
from penchant_profiles.sources.imap.fetching import fetch_each
from penchant_profiles.sources.imap.places import ATTACHMENTS, about, folder_of

WAITING, _DONE = "waiting", "done"

_SECONDS_PER_PASS = 60  # the rest waits, so that news in other folders does not
# An encoded name hides its suffix, so the usual media types count too.
_SUFFIXES = "|".join(map(re.escape, READERS))
_HAS_READABLE = re.compile(
    rf"pdf|officedocument|opendocument|epub|rtf|(?:{_SUFFIXES})(?:\?=)?['\"]", re.I
)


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
                    yield Checkpoint(container, _DONE, [over_limit(megabytes)])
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
        results = [raw] if isinstance(raw, Exception) else list(read_attachments(raw, math.inf))
    except OSError:  # no fault of the message, which goes on waiting
        return
    except Exception as error:  # no message may stop the rest
        results = [error]
    for result in results:
        if isinstance(result, Document):
            yield Found(container, result.identity, result, Role.ATTACHMENT)
    yield Checkpoint(
        container, _DONE, [describe(one) for one in results if isinstance(one, Exception)]
    )
