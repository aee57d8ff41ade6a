"""What `source add` asks of the user so that an account can log in."""

import os
import shutil
import sys
import webbrowser
from pathlib import Path

import click
import msgspec

from penchant.cli.desktop import has_screen
from penchant.cli.output import say, warn
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings, expanded
from penchant_profiles.sources.secrets import (
    KeyringError,
    has_keyring,
    save_secret,
    saved_secret,
)
lazy from penchant_profiles.sources.imap.account import Account, Address
lazy from penchant_profiles.sources.imap.grants import save_grant, saved_grant
lazy from penchant_profiles.sources.imap.oauth import Application

CLIENT_SECRET_VARIABLE = "PENCHANT_CLIENT_SECRET"


def prepare_login(settings: SourceSettings, flow: str | None, data: Path) -> SourceSettings:
    """Saves a password or a sign-in. The settings come back with any command that was chosen."""
    if settings.oauth and not settings.token_command:
        _sign_in(settings, flow, data)
    elif flow:
        raise PenchantError("--sign-in is for OAuth, which needs --client-id")
    elif _is_terminal() and not (
        settings.password_command or settings.password_env or settings.token_command
    ):
        return _ask_for_password(settings)
    return settings


def _ask_for_password(settings: SourceSettings) -> SourceSettings:
    if (provider := Account(settings).provider).title:
        _tell(f"Note: {provider.password_advice}.")
    if not has_keyring():
        return _ask_for_command(settings, "this machine has no keyring")
    try:
        is_saved = bool(saved_secret(settings.target))
        hint = "Enter keeps the saved one" if is_saved else "kept in your system's keyring"
        if password := _ask(f"Password ({hint})", hidden=True):
            save_secret(settings.target, password)
    except PenchantError as error:
        return _ask_for_command(settings, str(error))
    return settings


def _ask_for_command(settings: SourceSettings, cause: str) -> SourceSettings:
    warn(f"No password can be saved: {cause}. A command can print it instead:")
    _tell("  pass show mail/work")
    _tell("  cat ~/.mail-password    (a file that only you can read: chmod 600)")
    command = _ask("Command, not the password itself (Enter to decide later)").strip()
    if command and not shutil.which(expanded(command.split()[0])):
        # Neither run nor repeated, since it is most likely the password itself.
        raise PenchantError("that is not a command on this machine; nothing was saved")
    return msgspec.structs.replace(settings, password_command=command or None)


def _sign_in(settings: SourceSettings, flow: str | None, data: Path) -> None:
    application = Application(settings)
    try:
        before = saved_grant(settings, data)
    except KeyringError:
        before = None
    if before and not flow:
        return
    is_google, user = settings.oauth == "google", Address.parse(settings.target).user
    if flow == "device" or not (flow == "browser" or is_google or has_screen()):
        grant = application.sign_in_by_device(
            lambda page, code: _tell(
                f"On any device, open {page}, enter {code}, and sign in as {user}."
            )
        )
    else:
        secret = _client_secret(before.client_secret if before else None) if is_google else None
        grant = application.sign_in_by_browser(user, secret, _show_page)
    _tell(f"Signed in. The sign-in is kept in {save_grant(settings.target, grant, data)}.")


def _client_secret(saved: str | None) -> str:
    """Never an option, which would show in the shell's history and the list of processes."""
    secret = os.environ.get(CLIENT_SECRET_VARIABLE) or saved
    if not secret and _is_terminal():
        secret = _ask("The application's client secret", hidden=True)
    if not secret:
        raise PenchantError(
            "Google also needs the application's client secret: run this on a terminal, "
            f"or with the secret in {CLIENT_SECRET_VARIABLE}"
        )
    return secret.strip()


def _show_page(page: str, port: int) -> None:
    _tell(f"Sign in on this page:\n\n  {page}\n")
    # Without a screen, `webbrowser` would start a text browser, in which nobody can sign in.
    if not (has_screen() and webbrowser.open(page)):
        _tell("If your browser is on another machine, first run this there:")
        _tell(f"  ssh -N -L {port}:127.0.0.1:{port} THIS-MACHINE")


def _is_terminal() -> bool:
    return sys.stdin.isatty()


def _ask(question: str, *, hidden: bool = False) -> str:
    return str(click.prompt(question, "", hide_input=hidden, show_default=False, err=True))


def _tell(text: str) -> None:
    say(text, err=True)
