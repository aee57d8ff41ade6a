"""Stands in for systemctl and launchctl: it reads the service's file, and runs what that says.

Its own folder holds its state. A file `refuse` there names a verb that is to fail.
"""

import os
import plistlib
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

FOLDER = Path(sys.argv[0]).parent
PID, ENABLED = FOLDER / "pid", FOLDER / "enabled"


def read_service(file):
    """Its command and its environment."""
    if file.suffix == ".plist":
        agent = plistlib.loads(file.read_bytes())
        return agent["ProgramArguments"], agent["EnvironmentVariables"]
    command, environment = [], {}
    for line in file.read_text().replace("%%", "%").splitlines():
        key, _, value = line.partition("=")
        if key == "ExecStart":
            command = shlex.split(value.replace("$$", "$"))
        elif key == "Environment":
            environment.update(word.split("=", 1) for word in shlex.split(value))
    return command, environment


def is_running():
    try:
        return psutil.Process(int(PID.read_text())).status() != psutil.STATUS_ZOMBIE
    except FileNotFoundError, psutil.NoSuchProcess:
        return False


def start(file):
    command, environment = read_service(file)
    environment["HOME"] = os.environ["HOME"]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    PID.write_text(str(subprocess.Popen(command, env=environment, cwd="/", **quiet).pid))


def stop(*, wait):
    if is_running():
        os.kill(int(PID.read_text()), signal.SIGTERM)
    while wait and is_running():
        time.sleep(0.05)


def main():
    verb, *words = [word for word in sys.argv[1:] if word != "--user"]
    if (FOLDER / "refuse").exists() and verb in (FOLDER / "refuse").read_text().split():
        sys.exit("Failed to connect to bus")
    if verb == "enable":
        ENABLED.write_text(words[0])
    elif verb == "disable":
        ENABLED.unlink(missing_ok=True)
    elif verb in ("stop", "bootout", "restart"):
        stop(wait=verb != "bootout")
        if verb == "restart":
            start(Path(ENABLED.read_text()))
    elif verb == "bootstrap":
        if is_running():
            sys.exit("Bootstrap failed: 5: Input/output error")
        start(Path(words[1]))
    elif verb == "is-active" or (verb == "print" and words[0].count("/") == 2):
        print("state = running" * is_running())
        sys.exit(not is_running())
    elif verb not in ("daemon-reload", "print"):
        sys.exit(f"Unknown command verb {verb}")
