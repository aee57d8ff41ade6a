"""A user unit."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import platformdirs

from penchant.operations.service.manager import MARKER, RESTART_SECONDS, Manager, ask, order
from penchant_profiles.errors import PenchantError

_SYSTEMCTL = ("systemctl", "--user")
_FOLDERS = ("PENCHANT_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
# Through sh, since systemd refuses a program whose path has a quote or a backslash in it.
_UNIT = """\
# {marker}
# Keep changes of your own in `systemctl --user edit {name}`.
[Unit]
Description=Penchant
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh -c 'exec "$$@"' penchant {command}
{environment}
SyslogIdentifier=penchant
Restart=on-failure
RestartSec={seconds}
KillMode=mixed

[Install]
WantedBy=default.target
"""


class Systemd(Manager):
    @property
    def file(self) -> Path:
        return platformdirs.user_config_path("systemd") / "user" / f"{self.name}.service"

    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        lines = [f"Environment={_quoted(f'{key}={value}')}" for key, value in environment.items()]
        # systemd's own values would lead the daemon to another home than this shell's.
        lines += [f"UnsetEnvironment={key}" for key in _FOLDERS if key not in environment]
        return _UNIT.format(
            marker=MARKER,
            name=self.name,
            command=" ".join(_quoted(word).replace("$", "$$") for word in command),
            environment="\n".join(lines),
            seconds=RESTART_SECONDS,
        ).encode()

    def check(self) -> None:
        try:
            order(*_SYSTEMCTL, "daemon-reload")
        except PenchantError as error:
            raise PenchantError(
                f"systemd does not run for this user ({error}). If this is sudo or su, log in as "
                "yourself. Without systemd, have your desktop or cron's @reboot do `penchant run`"
            ) from None

    def is_running(self) -> bool:
        return not ask(*_SYSTEMCTL, "is-active", self.file.name).returncode

    def start(self) -> None:
        # By its path, which systemd links if it has another XDG_CONFIG_HOME than this shell.
        order(*_SYSTEMCTL, "enable", str(self.file))
        order(*_SYSTEMCTL, "restart", self.file.name)

    def stop(self) -> None:
        ask(*_SYSTEMCTL, "stop", self.file.name)  # fails for a unit that was never loaded
        ask(*_SYSTEMCTL, "disable", self.file.name)
        if self.is_running():
            raise PenchantError(f"systemd did not stop {self.name}")

    def commands(self) -> dict[str, str]:
        return {
            "Stop": f"systemctl --user stop {self.name}",
            "Keep it running after you log out": "loginctl enable-linger",
        }


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
