"""Connecting and logging in to an IMAP account, always over verified TLS."""

import imaplib
import re
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.sources.base import SourceSettings, expanded
from penchant_profiles.sources.imap.connection import BACK_OFF, NOT_CONNECTED, Connection
from penchant_profiles.sources.imap.credentials import RefreshedToken, credential_for
from penchant_profiles.sources.imap.hold import Hold
from penchant_profiles.sources.imap.providers import PROVIDERS, Provider, provider_at
from penchant_profiles.user_folders import data_folder

TIMEOUT_SECONDS = 60
_REFUSAL_SECONDS = 3600  # providers lock an account after a few bad logins
_TOKEN_REFUSAL_SECONDS = 300
_PASSING_TROUBLE = re.compile(
    r"\[(UNAVAILABLE|LIMIT|INUSE|SERVERBUG|OVERQUOTA)]|socket error|Too many simultaneous"
)
_PORTS = {"imaps": 993, "imap": 143}

# A folder's UIDs come on one line, and imaplib's own limit is reached at 140,000 of them.
imaplib._MAXLINE = 100_000_000  # type: ignore[attr-defined]


class MailServerError(PenchantError):
    """The connection is of no further use."""


class _RefusedError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    user: str
    host: str
    port: int

    @classmethod
    def parse(cls, url: str) -> Address:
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
    def __init__(self, settings: SourceSettings, data: Path | None = None) -> None:
        """Holds and sign-ins are kept in `data`, a home's data folder; by default, the user's."""
        data = data or data_folder()
        self._settings = settings
        self.address = Address.parse(settings.target)
        self.provider = provider_at(self.address.user, self.address.host, self.address.port)
        self._login_lock = threading.Lock()
        self._credential = credential_for(settings, data)
        self._hold = Hold(settings.target, data)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Whatever goes wrong with the connection while it is open becomes a MailServerError."""
        host, port = self.address.host, self.address.port
        try:
            with closing(Connection(self._logged_in)) as connection:
                yield connection
                with suppress(IMAPClientError, OSError):
                    connection.client.logout()
        except ssl.SSLCertVerificationError as error:
            raise MailServerError(
                f"the certificate of {host} is not trusted ({error.verify_message}); "
                + self.provider.certificate_advice
            ) from None
        except (IMAPClientError, OSError) as error:
            message = f"{host}:{port}: {describe(error)}"
            if isinstance(error, ConnectionRefusedError) and self.provider.connection_advice:
                message += f" ({self.provider.connection_advice})"
            raise self._account_trouble(str(error)) or MailServerError(message) from None

    def allow_login(self, *, insist: bool = False) -> None:
        """The user asked for another try."""
        self._hold.forgive(insist=insist)

    def _logged_in(self) -> IMAPClient:
        if cause := self._hold.against():
            raise MailServerError(cause)
        try:
            return self._attempt(is_last=not self._credential.is_token)
        except _RefusedError:  # most likely it had expired; some servers hang up after saying so
            return self._attempt(is_last=True)

    def _attempt(self, *, is_last: bool) -> IMAPClient:
        client = self._open()
        try:
            if self.address.scheme == "imap":
                self._start_tls(client)
            with self._login_lock:
                self._log_in(client, is_last=is_last)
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

    def _log_in(self, client: IMAPClient, *, is_last: bool) -> None:
        credential, user, host = self._credential, self.address.user, self.address.host
        if not (credential.is_token or self.provider.takes_passwords):
            raise PenchantError(self.provider.password_advice)
        secret = credential.secret()
        if cause := self._hold.against(secret):
            # The user may mend a password or a command; a refresh only gives more of the same.
            if not isinstance(credential, RefreshedToken):
                credential.drop()
            raise MailServerError(cause)
        try:
            credential.present(client, user, secret)
        except LoginError as error:
            said = str(error).replace(secret, "...").removeprefix("b'").removesuffix("'")
            if trouble := self._account_trouble(said):
                raise trouble from None
            if isinstance(error.__context__, IMAPClientAbortError) or _PASSING_TROUBLE.search(said):
                raise MailServerError(f"{host} cannot log anyone in: {said}") from None
            if not (is_last and isinstance(credential, RefreshedToken)):
                credential.drop()
            if not is_last:
                raise _RefusedError from None
            seconds, advice = (
                (_TOKEN_REFUSAL_SECONDS, self._token_advice(self.provider))
                if credential.is_token
                else (_REFUSAL_SECONDS, self.provider.password_advice)
            )
            message = f"{host} refused the login of {user}: {said} ({advice})"
            self._hold.begin(seconds, message, secret)
            raise MailServerError(self._hold.against(secret) or message) from None

    def _token_advice(self, provider: Provider) -> str:
        again = f"; `penchant source add imap {self.address} --sign-in` signs in again"
        return provider.token_advice + again * isinstance(self._credential, RefreshedToken)

    def _account_trouble(self, said: str) -> MailServerError | None:
        host = self.address.host
        if asked := BACK_OFF.search(said):
            message = (
                f"{host} is throttling this account and asked for a pause (if that keeps "
                "happening, close other mail programs or set --daily-megabytes)"
            )
            self._hold.begin(min(int(asked[1]) / 1000, _REFUSAL_SECONDS), message)
            return MailServerError(self._hold.against() or message)
        if NOT_CONNECTED in said:
            self._credential.drop()  # so that a new sign-in takes effect
            advice = self._token_advice(PROVIDERS["microsoft"])
            return MailServerError(f"{host} says that the user is {NOT_CONNECTED} ({advice})")
        return None
