"""A connection that does nothing but IDLE on the inbox."""

import selectors
import time

from penchant_profiles.sources.imap.connection import Connection
from penchant_profiles.sources.imap.folders import INBOX

_RENEW_SECONDS = 120  # routers drop a silent connection long before the standard's 29 minutes
_POLL_SECONDS = 15


class Doorbell:
    """Says that something happened, never what: the caller then looks, on another connection.

    The bell is listening again before the caller looks, so no mail falls between the two. Reading
    only through `idle_done` avoids `idle_check`, which spins on a closed connection and breaks
    on a line that arrives in two packets.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection, self._client = connection, connection.client
        self._can_idle = self._client.has_capability("IDLE")
        connection.select(INBOX)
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
        self._connection.poll()  # news that is still pending would make `idle` raise
        if self._can_idle:
            self._client.idle()
        self._renew_at = time.monotonic() + (_RENEW_SECONDS if self._can_idle else _POLL_SECONDS)
