"""What a sign-in leaves behind. It is kept in the keyring, or else in an owner-only file."""

from contextlib import suppress
from pathlib import Path

import msgspec

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.imap.login_files import login_file
from penchant_profiles.sources.secrets import forget_secret, save_secret, saved_secret
from penchant_profiles.user_folders import write_privately


class Grant(msgspec.Struct, frozen=True):
    client_id: str
    client_secret: str | None
    refresh_token: str

    def __repr__(self) -> str:
        return f"Grant({self.client_id!r}, ...)"


def saved_grant(settings: SourceSettings, data: Path) -> Grant | None:
    """None also if it was given to another application."""
    try:  # a file is newer than the keyring's entry, since saving there deletes it
        text = login_file(data, settings.target, "oauth").read_bytes()
    except FileNotFoundError:
        text = (saved_secret(_key(settings.target)) or "").encode()
    with suppress(msgspec.DecodeError):
        grant = msgspec.json.decode(text, type=Grant)
        return grant if grant.client_id == settings.client_id else None
    return None


def save_grant(target: str, grant: Grant, data: Path) -> str:
    """Tells where it went."""
    file, text = login_file(data, target, "oauth"), msgspec.json.encode(grant)
    try:
        save_secret(_key(target), text.decode())
    except PenchantError:
        write_privately(file, text)
        return f"{file}, which only you can read"
    file.unlink(missing_ok=True)
    return "your system's keyring"


def forget_grant(target: str, data: Path) -> None:
    login_file(data, target, "oauth").unlink(missing_ok=True)
    forget_secret(_key(target))


def _key(target: str) -> str:
    return f"oauth {target}"
