"""The home's secret token, what is derived from it, and where the daemon listens."""

import hmac
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from penchant.home import Paths
from penchant_profiles.user_folders import write_privately

HOST = "127.0.0.1"
TICKET_MINUTES = 15
_TOKEN_LENGTH = 64


@dataclass(frozen=True, slots=True)
class Keys:
    token: str = field(repr=False)

    @classmethod
    def of(cls, paths: Paths) -> Self:
        """Read anew for each request, so that a new token shuts out the old one at once."""
        path = paths.data / "web-token"
        token = path.read_text("latin-1").strip() if path.exists() else ""
        return cls(token) if len(token) == _TOKEN_LENGTH else cls.renewed(paths)

    @classmethod
    def renewed(cls, paths: Paths) -> Self:
        token = secrets.token_hex(_TOKEN_LENGTH // 2)
        write_privately(paths.data / "web-token", token.encode())
        return cls(token)

    @property
    def door(self) -> str:
        """What the pages' paths begin with. A browser sends a cookie to every port of a host, also
        another user's, so ours is confined to a path that they cannot know."""
        return self._derived("door")[:16]

    @property
    def cookie(self) -> str:
        return self._derived("cookie")

    @property
    def csrf(self) -> str:
        return self._derived("csrf")

    def ticket(self, expires: int | None = None) -> str:
        """Stands for the token in a link, which a browser's history keeps."""
        expires = int(time.time()) + 60 * TICKET_MINUTES if expires is None else expires
        return f"{expires}-{self._derived(f'ticket {expires}')[:32]}"

    def accepts(self, ticket: str) -> bool:
        expires = ticket.partition("-")[0][:12]
        return (
            expires.isdecimal()
            and time.time() < int(expires)
            and is_same(ticket, self.ticket(int(expires)))
        )

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()


def is_same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())


def port_file(paths: Paths) -> Path:
    """It counts only while the daemon runs."""
    return paths.data / "web-port"


def address(paths: Paths) -> str | None:
    try:
        return f"http://{HOST}:{port_file(paths).read_text()}"
    except FileNotFoundError:
        return None


def login_link(paths: Paths) -> str | None:
    site = address(paths)
    return site and f"{site}/login?ticket={Keys.of(paths).ticket()}"
