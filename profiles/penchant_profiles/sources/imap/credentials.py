"""What an account logs in with: a password, or an OAuth access token."""

from abc import ABC, abstractmethod

from imapclient import IMAPClient

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.secrets import configured_secret, from_command, saved_secret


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
        password = configured_secret(self._settings) or saved_secret(self._settings.target)
        if not password:
            raise PenchantError(
                "no password: add the account on a terminal to save one in the keyring, "
                "or with --password-command or --password-env"
            )
        return password


class CommandToken(Credential):
    def _fetch(self) -> str:
        return from_command(self._settings.token_command or "", "token").strip()


def credential_for(settings: SourceSettings) -> Credential:
    return CommandToken(settings) if settings.token_command else Password(settings)
