"""What the tests of logging in share."""

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked

from penchant.cli import login
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.imap.account import Account


class MemoryKeyring(KeyringBackend):
    priority = 1
    viable = False  # or `keyring` could choose it by itself

    def __init__(self):
        super().__init__()
        self.secrets, self.is_locked = {}, False

    def get_password(self, service, username):
        return self._unlocked().get(username)

    def set_password(self, service, username, password):
        self._unlocked()[username] = password

    def delete_password(self, service, username):
        del self._unlocked()[username]

    def _unlocked(self):
        if self.is_locked:
            raise KeyringLocked
        return self.secrets


@pytest.fixture
def vault(penchant):
    before = keyring.get_keyring()
    keyring.set_keyring(memory := MemoryKeyring())
    yield memory
    keyring.set_keyring(before)


@pytest.fixture
def typed(monkeypatch):
    """Puts the user at a terminal, with the answers in this list."""
    answers = []
    monkeypatch.setattr(login, "_is_terminal", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *arguments, **options: answers.pop(0))
    return answers


def add(penchant, server, *options, status=0):
    arguments = ["imap", server.url, "--ca-file", server.ca_file, *options]
    return penchant("source", "add", *arguments, status=status)


def account_on(server, **fields):
    return Account(
        SourceSettings(kind="imap", target=server.url, ca_file=str(server.ca_file), **fields)
    )


def log_in(account):
    with account.connect() as connection:
        assert connection.folders()
        assert connection.client.has_capability("MOVE")  # which shows only after the login
