"""Fetches many messages so that one which the server cannot serve costs that one alone."""

from collections.abc import Iterator

from imapclient.exceptions import IMAPClientAbortError

from penchant_profiles.errors import UnreadableError
from penchant_profiles.sources.imap.connection import (
    MAX_MESSAGE_BYTES,
    Connection,
    Fetched,
    Selected,
)

_BATCH = 100
_MAX_FAILURES_IN_A_ROW = 20  # finding one bad message in a batch takes up to nine


def fetch_each(
    connection: Connection, folder: Selected, uids: list[int], limit: int = MAX_MESSAGE_BYTES
) -> Iterator[tuple[int, Fetched | UnreadableError]]:
    """A batch that fails is halved until the message to blame is alone, and fails twice so."""
    batches = [uids[start : start + _BATCH] for start in range(0, len(uids), _BATCH)][::-1]
    failures, suspect = 0, None
    while batches:
        batch = batches.pop()
        try:
            messages = list(connection.messages(batch, limit))
        except (UnreadableError, IMAPClientAbortError) as error:
            if (failures := failures + 1) > _MAX_FAILURES_IN_A_ROW:
                raise
            # Dovecot hangs up on a message that it cannot read.
            if isinstance(error, IMAPClientAbortError):
                connection.reconnect()
                if connection.select(folder.name).validity != folder.validity:
                    raise
            if len(batch) > 1:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            elif batch != suspect:
                batches.append(suspect := batch)
            else:
                yield batch[0], UnreadableError(f"the server cannot send it ({error})")
        else:
            failures = 0
            yield from ((message.uid, message) for message in messages)
