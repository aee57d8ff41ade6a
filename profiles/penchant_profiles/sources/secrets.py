"""Where passwords and API keys come from. None is ever written to a file of Penchant's."""

import os
import subprocess
from contextlib import suppress

lazy import keyring

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings

_SERVICE = "penchant"
_COMMAND_SECONDS = 120  # it may wait for the user to unlock a vault


class KeyringError(PenchantError):
    def __init__(self, cause: Exception) -> None:
        super().__init__(f"the keyring is locked or out of reach ({type(cause).__name__})")


def configured_secret(settings: SourceSettings) -> str | None:
    if settings.password_command:
        return from_command(settings.password_command, "password")
    if settings.password_env:
        if secret := os.environ.get(settings.password_env):
            return secret
        raise PenchantError(f"the environment variable {settings.password_env} is not set")
    return None


def has_keyring() -> bool:
    with suppress(Exception):
        return keyring.get_keyring().priority > 0
    return False


def saved_secret(key: str) -> str | None:
    if not has_keyring():
        return None
    try:
        return keyring.get_password(_SERVICE, key)
    except Exception as error:  # backends let their own errors through, D-Bus's for one
        raise KeyringError(error) from None


def save_secret(key: str, secret: str) -> None:
    if not has_keyring():
        raise PenchantError("this machine has no keyring")
    try:
        keyring.set_password(_SERVICE, key, secret)
    except Exception as error:
        raise KeyringError(error) from None


def forget_secret(key: str) -> None:
    with suppress(Exception):
        keyring.delete_password(_SERVICE, key)


def from_command(command: str, what: str) -> str:
    """The first line that it prints. Neither the command nor its output goes into an error."""
    try:
        result = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise PenchantError(f"the {what} command took over {_COMMAND_SECONDS} s") from None
    if result.returncode:
        raise PenchantError(f"the {what} command failed with status {result.returncode}")
    if not (lines := result.stdout.splitlines()) or not lines[0]:
        raise PenchantError(f"the {what} command printed nothing")
    return lines[0].decode(errors="replace")
