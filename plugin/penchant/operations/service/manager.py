"""What systemd and launchd have in common."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from penchant_profiles.errors import PenchantError

MARKER = "Written by `penchant service install`, which also overwrites and removes it."
RESTART_SECONDS = 60

_PATIENCE_SECONDS = 120


class Manager(ABC):
    """Of one service of this user's."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        """The file's content, with MARKER in it."""

    @abstractmethod
    def check(self) -> None:
        """Raises PenchantError if this user has no such manager."""

    @abstractmethod
    def is_running(self) -> bool: ...

    @abstractmethod
    def start(self) -> None:
        """As the file now says, and at every login."""

    @abstractmethod
    def stop(self) -> None:
        """For good. It need not be running."""

    @abstractmethod
    def commands(self) -> dict[str, str]:
        """For the user, by what they do."""


def ask(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except FileNotFoundError:
        raise PenchantError(f"there is no {command[0]} on this machine") from None
    except subprocess.TimeoutExpired:
        raise PenchantError(f"`{' '.join(command)}` took over {_PATIENCE_SECONDS} s") from None


def order(*command: str) -> None:
    if (result := ask(*command)).returncode:
        said = " ".join(result.stderr.split()) or f"status {result.returncode}"
        raise PenchantError(f"`{' '.join(command)}` failed: {said}")
