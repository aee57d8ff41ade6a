"""A launch agent on macOS."""

import os
import plistlib
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from penchant.operations.service.manager import MARKER, RESTART_SECONDS, Manager, ask, order
from penchant_profiles.errors import PenchantError

_UNLOADING_SECONDS = 30  # launchd kills after 20


class Launchd(Manager):
    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self._label}.plist"

    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        # No StandardErrorPath: launchd would let that file grow for ever.
        agent = {
            "Label": self._label,
            "ProgramArguments": list(command),
            "EnvironmentVariables": dict(environment),
            "WorkingDirectory": str(Path.home()),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
        }
        return plistlib.dumps(agent).replace(b"<plist", f"<!-- {MARKER} -->\n<plist".encode(), 1)

    def check(self) -> None:
        if ask("launchctl", "print", self._domain).returncode:
            raise PenchantError("you are not logged in at this Mac's screen, or this is sudo")

    def is_running(self) -> bool:
        return "state = running" in ask("launchctl", "print", self._service).stdout

    def start(self) -> None:
        self.stop()
        order("launchctl", "enable", self._service)
        order("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        """`bootout` returns at once, and `bootstrap` fails until the agent has really gone."""
        ask("launchctl", "bootout", self._service)
        deadline = time.monotonic() + _UNLOADING_SECONDS
        while not ask("launchctl", "print", self._service).returncode:
            if time.monotonic() > deadline:
                raise PenchantError(f"launchd did not stop {self._label}")
            time.sleep(0.2)

    def commands(self) -> dict[str, str]:
        return {"Stop": f"launchctl bootout {self._service}"}

    @property
    def _label(self) -> str:
        return f"local.{self.name}"

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    @property
    def _service(self) -> str:
        return f"{self._domain}/{self._label}"
