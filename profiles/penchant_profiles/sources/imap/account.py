"""Connecting and logging in to an IMAP account, always over verified TLS."""

import imaplib
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from penchant_profiles.document import digest
from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.sources.base import SourceSettings, expanded
from penchant_profiles.sources.imap.connection import Connection
from penchant_profiles.sources.imap.credentials import credential_for

TIMEOUT_SECONDS = 60
_REFUSAL_SECONDS = 3600  # providers lock an account after a few bad logins
_PASSING_TROUBLE = ("[UNAVAILABLE]", "[LIMIT]", "[INUSE]", "[SERVERBUG]", "socket error")
_PORTS = {"imaps": 993, "imap": 143}

# A folder's UIDs come on one line, and imaplib's own limit is reached at 140,000 of them.
imaplib._MAXLINE = 100_000_000  # type: ignore[attr-defined]


class MailServerError(PenchantError):
    """The connection is of no further use."""


class _TokenRefusedError(MailServerError):
    pass


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    user: str
    host: str
    port: int

    @classmethod
    def parse(cls, url: str) -> "Address":
        # The URL is never repeated in a message, in case a password was typed into it.
        try:
            parts = urlsplit(url.strip())
            port = parts.port
        except ValueError:
            raise PenchantError("an account is given as imaps://USER@HOST:PORT") from None
        if parts.password is not None:
            raise PenchantError("leave the password out of the address; use --password-command")
        if parts.scheme not in _PORTS or not parts.username or not parts.hostname:
            raise PenchantError(
                "an account is given as imaps://USER@HOST, or imap://USER@HOST for STARTTLS"
            )
        return cls(
            parts.scheme, unquote(parts.username), parts.hostname, port or _PORTS[parts.scheme]
        )

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{quote(self.user, safe='@+')}@{host}:{self.port}"


class Account:
    def __init__(self, settings: SourceSettings) -> None:
        self._settings = settings
        self.address = Address.parse(settings.target)
        self._login_lock = threading.Lock()
        self._credential = credential_for(settings)
        self._refusal: tuple[str, float, str] | None = None

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Whatever goes wrong with the connection while it is open becomes a MailServerError."""
        host = self.address.host
        try:
            with closing(Connection(self._logged_in)) as connection:
                yield connection
                with suppress(IMAPClientError, OSError):
                    connection.client.logout()
        except ssl.SSLCertVerificationError as error:
            raise MailServerError(
                f"the certificate of {host} is not trusted ({error.verify_message}); "
                "for a private authority, give --ca-file"
            ) from None
        except (IMAPClientError, OSError) as error:
            raise MailServerError(f"{host}:{self.address.port}: {describe(error)}") from None

    def allow_login(self) -> None:
        """The user asked for another try."""
        self._refusal = None

    def _logged_in(self) -> IMAPClient:
        try:
            return self._attempt()
        except _TokenRefusedError:  # most likely it has expired, and the next is a new one
            return self._attempt()

    def _attempt(self) -> IMAPClient:
        client = self._open()
        try:
            if self.address.scheme == "imap":
                self._start_tls(client)
            with self._login_lock:
                self._log_in(client)
        except BaseException:
            with suppress(OSError):
                client.shutdown()
            raise
        return client

    def _open(self) -> IMAPClient:
        client = IMAPClient(
            self.address.host,
            self.address.port,
            ssl=self.address.scheme == "imaps",
            ssl_context=self._tls,
            timeout=TIMEOUT_SECONDS,
        )
        client.normalise_times = False
        return client

    def _start_tls(self, client: IMAPClient) -> None:
        if not client.has_capability("STARTTLS"):
            raise MailServerError(
                f"{self.address.host} offers no STARTTLS, so no password was sent"
            )
        client.starttls(self._tls)

    @property
    def _tls(self) -> ssl.SSLContext:
        ca_file = self._settings.ca_file
        try:
            return ssl.create_default_context(cafile=ca_file and expanded(ca_file))
        except OSError as error:
            raise PenchantError(f"cannot use the CA file {ca_file}: {describe(error)}") from None

    def _log_in(self, client: IMAPClient) -> None:
        credential, user, host = self._credential, self.address.user, self.address.host
        secret = credential.secret()
        if self._refusal:
            refused, when, message = self._refusal
            if refused == digest(secret) and time.monotonic() - when < _REFUSAL_SECONDS:
                credential.drop()
                raise MailServerError(message)
        try:
            credential.present(client, user, secret)
        except LoginError as error:
            said = str(error).replace(secret, "...").removeprefix("b'").removesuffix("'")
            is_cut_off = isinstance(error.__context__, IMAPClientAbortError)
            if is_cut_off or any(trouble in said for trouble in _PASSING_TROUBLE):
                raise MailServerError(f"{host} cannot log anyone in: {said}") from None
            credential.drop()
            message = f"{host} refused the login of {user}: {said}"
            if credential.is_token:
                raise _TokenRefusedError(message) from None
            message += " (check the password; most providers want an app password)"
            self._refusal = digest(secret), time.monotonic(), message
            raise MailServerError(message) from None
