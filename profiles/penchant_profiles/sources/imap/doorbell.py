"""A connection that does nothing but IDLE on the inbox."""

import selectors
import time

from imapclient import IMAPClient

from penchant_profiles.sources.imap.folders import INBOX, select

_RENEW_SECONDS = 120  # routers drop a silent connection long before the standard's 29 minutes
_POLL_SECONDS = 15


class Doorbell:
    """Says that something happened, never what: the caller then looks, on another connection.

    The bell is listening again before the caller looks, so no mail falls between the two. Reading
    only through `idle_done` avoids `idle_check`, which spins on a closed connection and breaks
    on a line that arrives in two packets.
    """

    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self._can_idle = client.has_capability("IDLE")
        select(client, INBOX)
        self._listen()

    def wait(self, seconds: float) -> bool:
        """Whether the inbox may have changed. Without IDLE, it rings on a schedule."""
        with selectors.DefaultSelector() as selector:
            selector.register(self._client.socket(), selectors.EVENT_READ)
            if not selector.select(seconds) and time.monotonic() < self._renew_at:
                return False
        self.close()
        self._listen()
        return True

    def close(self) -> None:
        if self._can_idle:
            self._client.idle_done()

    def _listen(self) -> None:
        self._client.noop()  # news that is still pending would make `idle` raise
        self._client._imap.untagged_responses.clear()  # or it piles up for as long as we listen
        if self._can_idle:
            self._client.idle()
        self._renew_at = time.monotonic() + (_RENEW_SECONDS if self._can_idle else _POLL_SECONDS)
