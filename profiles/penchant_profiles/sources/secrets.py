"""Where passwords and API keys come from. None is ever written to a file of Penchant's."""

import os
import subprocess
from contextlib import suppress

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings

_SERVICE = "penchant"
_COMMAND_SECONDS = 120  # it may wait for the user to unlock a vault


def configured_secret(settings: SourceSettings) -> str | None:
    if settings.password_command:
        return from_command(settings.password_command, "password")
    if settings.password_env:
        if secret := os.environ.get(settings.password_env):
            return secret
        raise PenchantError(f"the environment variable {settings.password_env} is not set")
    return None


def saved_secret(target: str) -> str | None:
    import keyring

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(_SERVICE, target)
    return None


def save_secret(target: str, secret: str) -> None:
    import keyring

    try:
        keyring.set_password(_SERVICE, target, secret)
    except keyring.errors.KeyringError:
        raise PenchantError(
            "this machine has no usable keyring; give --password-command or --password-env"
        ) from None


def forget_secret(target: str) -> None:
    import keyring

    with suppress(keyring.errors.KeyringError):
        keyring.delete_password(_SERVICE, target)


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
