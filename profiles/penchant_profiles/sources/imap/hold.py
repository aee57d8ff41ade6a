"""A pause in an account's logins. It is kept on disk, so that a restart does not end it."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from penchant_profiles.sources.imap.login_files import login_file
from penchant_profiles.user_folders import write_privately

_MAX_REFUSALS = 3
_HOUR = 3600


class _Pause(msgspec.Struct, frozen=True):
    since: float
    seconds: float
    cause: str
    refused: str | None
    refusals: int
    """Of this secret, each within an hour of the last."""


class Hold:
    def __init__(self, target: str, data: Path) -> None:
        self._target = target
        self._file = login_file(data, target, "hold")
        self._unsaved: _Pause | None = None

    def begin(self, seconds: float, cause: str, secret: str | None = None) -> None:
        """Holds back logins with this secret, or with any."""
        refused, last, now = secret and self._fingerprint(secret), self._current(), time.time()
        earlier = (
            last.refusals if last and last.refused == refused and now - last.since < _HOUR else 0
        )
        self._save(_Pause(now, seconds, cause, refused, earlier + 1))

    def _save(self, pause: _Pause) -> None:
        try:
            write_privately(self._file, msgspec.json.encode(pause))
            self._unsaved = None
        except OSError:  # a full disk must not lead to a lock-out
            self._unsaved = pause

    def against(self, secret: str | None = None) -> str | None:
        """Why there must be no login now: with this secret, or with any."""
        pause = self._current()
        if not pause or not 0 <= time.time() - pause.since < pause.seconds:
            return None
        if pause.refused and not (secret and pause.refused == self._fingerprint(secret)):
            return None
        end = time.strftime("%H:%M", time.localtime(pause.since + pause.seconds))
        command = "sync" if pause.refusals < _MAX_REFUSALS else "source add"
        sooner = f", or on `penchant {command}`" if pause.refused else ""
        return f"{pause.cause}; the next try is at {end}{sooner}"

    def forgive(self, *, insist: bool) -> None:
        """Ends a pause that followed a refusal, but not one that the server asked for. Without
        `insist` it does so only a few times, since `sync` may be running from a timer."""
        pause = self._current()
        if pause and pause.refused and (insist or pause.refusals < _MAX_REFUSALS):
            self._save(msgspec.structs.replace(pause, seconds=0))

    def clear(self) -> None:
        self._unsaved = None
        self._file.unlink(missing_ok=True)

    def _current(self) -> _Pause | None:
        with suppress(OSError, msgspec.DecodeError):
            return self._unsaved or msgspec.json.decode(self._file.read_bytes(), type=_Pause)
        return None

    def _fingerprint(self, secret: str) -> str:
        """Two bytes: enough to notice a new password, too few to recover the old one from."""
        typed = secret.encode(errors="replace")
        return hashlib.pbkdf2_hmac("sha256", typed, self._target.encode(), 10_000, 2).hex()
