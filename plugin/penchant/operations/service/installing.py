"""Installs and removes the service, with what it needs of this shell and none of its secrets."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

from penchant.config.settings import Config
from penchant.home import Home, Paths
from penchant.operations.jobs import is_daemon_running
from penchant.operations.service.launchd import Launchd
from penchant.operations.service.manager import MARKER, Manager
from penchant.operations.service.systemd import Systemd
from penchant_profiles.document import digest
from penchant_profiles.errors import PenchantError
from penchant_profiles.user_folders import write_privately

PLATFORM: str = sys.platform
START_SECONDS = 30

_PROXIES = [
    spelling
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
    for spelling in (name, name.upper())
]
_CARRIED = (
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "PYTHONPATH", "LANG", "LC_ALL", "LC_CTYPE"),
    *("PYTHON_KEYRING_BACKEND", "GNUPGHOME", "PASSWORD_STORE_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *_PROXIES,
)
_NOT_TEXT = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_ON_WINDOWS = """\
Windows has no service of this kind. To start Penchant at login, paste this into PowerShell:

$run = New-ScheduledTaskAction -Execute '{python}' -Argument '-P -m penchant run'
$when = New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME
$how = New-ScheduledTaskSettingsSet -ExecutionTimeLimit 0 -AllowStartIfOnBatteries `
  -DontStopIfGoingOnBatteries
Register-ScheduledTask Penchant -Action $run -Trigger $when -Settings $how
Start-ScheduledTask Penchant

To take it away: Stop-ScheduledTask Penchant; Unregister-ScheduledTask Penchant"""


def manager_for(paths: Paths) -> Manager:
    """Each PENCHANT_HOME has a service of its own."""
    if PLATFORM == "win32":
        windowless = str(Path(sys.executable).with_name("pythonw.exe"))
        raise PenchantError(_ON_WINDOWS.format(python=windowless.replace("'", "''")))
    suffix = f"-{digest(os.fsencode(paths.data.resolve()))[:8]}" * _is_chosen()
    return (Launchd if PLATFORM == "darwin" else Systemd)(f"penchant{suffix}")


def definition(manager: Manager, paths: Paths) -> bytes:
    # Not resolved: only through its link does a virtual environment's Python find its packages.
    command = [sys.executable, "-P", "-m", "penchant", "run"]
    folders = dict.fromkeys(one for one in os.get_exec_path() if Path(one).is_absolute())
    environment = {"PATH": os.pathsep.join(folders)}
    environment |= {key: os.environ[key] for key in _CARRIED if _is_carried(key)}
    if _is_chosen():
        environment["PENCHANT_HOME"] = str(paths.data)
    for text in (*command, *environment.values()):
        if _NOT_TEXT.search(text):
            raise PenchantError(f"a service cannot be given {text!r}, which is not plain UTF-8")
    return manager.definition(command, environment)


def install(manager: Manager, home: Home) -> bool:
    """Also restarts it, if it was there. Tells whether the daemon came up."""
    content, before = definition(manager, home.paths), _our_file(manager)
    manager.check()
    if is_daemon_running(home) and not (before and manager.is_running()):
        raise PenchantError("the daemon is running already, outside the service; stop it first")
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    write_privately(manager.file, content)
    try:
        manager.start()
    except PenchantError:
        if before:
            write_privately(manager.file, before)
        else:
            with suppress(PenchantError):
                manager.stop()
            manager.file.unlink()
        raise
    deadline = time.monotonic() + START_SECONDS
    while not (is_up := is_daemon_running(home)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return is_up


def uninstall(manager: Manager) -> bool:
    """Whether there was one."""
    if not _our_file(manager):
        return False
    manager.check()
    manager.stop()
    manager.file.unlink()
    return True


def secret_variables(config: Config) -> dict[str, str]:
    """By source, the variable that the service will lack."""
    return {
        name: one.password_env
        for name, one in config.sources.items()
        if one.password_env and not one.password_command
    }


def secret_proxies() -> list[str]:
    return [key for key in _PROXIES if "@" in os.environ.get(key, "")]


def _is_carried(key: str) -> bool:
    return bool(os.environ.get(key)) and key not in secret_proxies()


def _is_chosen() -> bool:
    return bool(os.environ.get("PENCHANT_HOME"))


def _our_file(manager: Manager) -> bytes | None:
    file = manager.file
    if not os.path.lexists(file):
        return None
    if file.is_symlink() or MARKER.encode() not in (content := file.read_bytes()):
        raise PenchantError(f"{file} was not written by Penchant, and is left alone")
    return content
