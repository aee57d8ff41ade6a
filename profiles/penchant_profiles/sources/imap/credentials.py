"""What an account logs in with: a password, or an OAuth access token."""

import time
from abc import ABC, abstractmethod
from pathlib import Path

from imapclient import IMAPClient

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.secrets import (
    KeyringError,
    configured_secret,
    from_command,
    has_keyring,
    saved_secret,
)
lazy from penchant_profiles.sources.imap.oauth import Application

WITHOUT_KEYRING = (
    "add the account with --password-command (such as 'pass show mail', or 'cat FILE' for a file "
    "that only you can read) or with --password-env VARIABLE"
)


class Credential(ABC):
    is_token = True

    def __init__(self, settings: SourceSettings) -> None:
        self._settings = settings
        self._secret: str | None = None

    def secret(self) -> str:
        """Kept until it is dropped, since a command may ask the user each time."""
        secret = self._secret = self._secret or self._fetch()
        return secret

    def drop(self) -> None:
        self._secret = None

    def present(self, client: IMAPClient, user: str, secret: str) -> None:
        if client.has_capability("AUTH=XOAUTH2"):
            client.oauth2_login(user, secret)
        elif client.has_capability("AUTH=OAUTHBEARER"):
            client.oauthbearer_login(user, secret)
        else:
            raise PenchantError(f"{client.host} offers no OAuth login; use a password")

    @abstractmethod
    def _fetch(self) -> str: ...


class Password(Credential):
    is_token = False

    def present(self, client: IMAPClient, user: str, secret: str) -> None:
        (client.login if (user + secret).isascii() else client.plain_login)(user, secret)

    def _fetch(self) -> str:
        try:
            password = configured_secret(self._settings) or saved_secret(self._settings.target)
        except KeyringError as error:
            raise PenchantError(f"{error}: unlock it, or {WITHOUT_KEYRING}") from None
        if password:
            return password
        if has_keyring():
            raise PenchantError(
                f"no password is saved: run `penchant source add imap {self._settings.target}` "
                f"on a terminal, or {WITHOUT_KEYRING}"
            )
        raise PenchantError(f"no password, and no keyring here to hold one: {WITHOUT_KEYRING}")


class CommandToken(Credential):
    def _fetch(self) -> str:
        return from_command(self._settings.token_command or "", "token").strip()


class RefreshedToken(Credential):
    def __init__(self, settings: SourceSettings, data: Path) -> None:
        super().__init__(settings)
        self._data, self._good_until = data, 0.0

    def secret(self) -> str:
        if time.time() > self._good_until:  # by the wall clock, which runs while a laptop sleeps
            self.drop()
        return super().secret()

    def _fetch(self) -> str:
        token, seconds = Application(self._settings).access_token(self._data)
        self._good_until = time.time() + 0.9 * seconds
        return token


def credential_for(settings: SourceSettings, data: Path) -> Credential:
    if settings.token_command:
        return CommandToken(settings)
    return RefreshedToken(settings, data) if settings.oauth else Password(settings)
