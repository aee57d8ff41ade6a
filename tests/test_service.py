"""With stand-ins for systemctl and launchctl, in a HOME of the test's own."""

import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from penchant.config.editing import editing
from penchant.demo.server import free_port
from penchant.home import Paths
from penchant.operations import daemon_log
from penchant.operations.service import installing
from tests import dovecot
from tests.conftest import Penchant, eventually, need
from tests.managers import read_service
from tests.samples import ME, interesting, write

ODD = 'a b %h 100% $HOME ${x} "q" it\'s \\n ; é<&>'
BOTH = pytest.mark.parametrize("system", ["linux", "darwin"], indirect=True)


@pytest.fixture
def system(request, penchant, tmp_path, monkeypatch):
    """The folder of the stand-ins."""
    root = str(Path(__file__).parent)
    script = f"#!{sys.executable}\nimport sys; sys.path.append({root!r})\n"
    script += "import managers; managers.main()\n"
    folder = write(tmp_path / "bin", {"systemctl": script, "launchctl": script})
    for program in folder.iterdir():
        program.chmod(0o700)
    monkeypatch.setenv("PATH", f"{folder}:.:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(write(tmp_path / "user", {".profile": ""})))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(installing, "PLATFORM", getattr(request, "param", "linux"))
    yield folder
    (folder / "refuse").unlink(missing_ok=True)
    subprocess.run([folder / "systemctl", "stop"], check=True)


def install(penchant, **options):
    """The daemon is kept off the usual port."""
    if (path := Paths.default().config).exists():
        with editing(path) as config:
            config["web"] = {"port": free_port()}
    return penchant("service", "install", **options)


def service_files(system):
    return [one for one in (system.parent / "user").rglob("*penchant*.*") if one.is_file()]


@BOTH
def test_it_starts_restarts_and_goes(system, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PENCHANT_HOME", ODD)
    (penchant := Penchant(tmp_path / ODD))("init", "--me", ME)
    (tmp_path / f"venv {ODD}").symlink_to(sys.prefix)
    python = tmp_path / f"venv {ODD}" / Path(sys.executable).relative_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(python))
    log = penchant.folder / "daemon.log"
    assert str(log) in install(penchant).stdout
    eventually(lambda: log.exists() and "running" in log.read_text())
    first = (system / "pid").read_text()
    install(penchant)
    assert (system / "pid").read_text() != first
    assert "Daemon:    running" in penchant("status").stdout
    [file] = service_files(system)
    command, environment = read_service(file)
    assert str(python) in command and "." not in environment["PATH"].split(":")
    assert penchant.json("service", "uninstall") == [{"file": str(file), "removed": True}]
    assert "not running" in penchant("status").stdout and not service_files(system)
    assert "No service" in penchant("service", "uninstall").stdout


def test_password_commands_work_and_no_secret_is_written(system, penchant, account, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ann:hunter2@proxy.invalid")
    said = install(penchant).stderr
    assert "MAIL_PASSWORD" in said and "--password-command" in said and "HTTPS_PROXY" in said
    text = service_files(system)[0].read_text() + said
    assert dovecot.PASSWORD not in text and "hunter2" not in text
    eventually(lambda: "is not set" in (penchant.json("status")[0]["error"] or ""))
    write(system, {"my-vault": f"#!/bin/sh\necho {dovecot.PASSWORD}"})
    (system / "my-vault").chmod(0o700)
    penchant("source", "add", "imap", account.url, "--password-command", "my-vault")
    account.deliver(interesting("good"))
    eventually(lambda: account.flagged() == {"good"})
    assert penchant.files_holding(dovecot.PASSWORD) == []


def test_the_xdg_folders_are_kept_and_each_home_has_its_service(system, penchant, monkeypatch):
    files = {penchant.json("service", "uninstall")[0]["file"]}
    monkeypatch.delenv("PENCHANT_HOME")
    files.add(penchant.json("service", "uninstall")[0]["file"])
    assert len(files) == 2
    monkeypatch.setenv("XDG_DATA_HOME", str(system.parent / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(system.parent / "config"))
    assert "penchant init" in install(penchant, status=1).stderr
    penchant("init", "--me", ME)
    assert str(system.parent / "config/systemd/user/penchant.service") in install(penchant).stdout


@BOTH
def test_a_file_that_is_not_ours_is_left_alone(system, penchant):
    file = Path(penchant.json("service", "uninstall")[0]["file"])
    write(file.parent, {file.name: "mine"})
    for verb in ("install", "uninstall"):
        assert "left alone" in penchant("service", verb, status=1).stderr
    assert file.read_text() == "mine"


@BOTH
def test_a_refusal_leaves_nothing_behind(system, penchant):
    for verbs, cause in (("daemon-reload print", "sudo"), ("restart bootstrap", "connect to bus")):
        (system / "refuse").write_text(verbs)
        assert cause in install(penchant, status=1).stderr
        assert not service_files(system)


def test_without_systemd_and_on_windows_it_says_what_to_do(system, penchant, monkeypatch):
    monkeypatch.setenv("PATH", str(penchant.folder))
    assert "@reboot" in install(penchant, status=1).stderr
    monkeypatch.setattr(installing, "PLATFORM", "win32")
    assert "pythonw.exe" in install(penchant, status=1).stderr


def test_a_daemon_that_was_started_by_hand_is_not_fought(system, penchant):
    with penchant.daemon():
        assert "stop it first" in install(penchant, status=1).stderr
    assert not service_files(system)


def test_a_daemon_that_does_not_come_up_is_reported(system, penchant, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    monkeypatch.setattr(installing, "START_SECONDS", 0)
    assert "has not come up" in install(penchant, status=1).stderr


def test_systemd_reads_the_unit_as_it_was_meant(system, penchant, tmp_path, monkeypatch):
    need(None if shutil.which("systemd-analyze") else "systemd-analyze is not installed")
    monkeypatch.setenv("PENCHANT_HOME", f"/{ODD}")
    monkeypatch.setattr(sys, "executable", f"/{ODD}/python")
    (unit := tmp_path / "penchant.service").write_text(
        penchant("service", "install", "--print").stdout
    )
    command = ["systemd-analyze", "verify", "--user", "--man=no", unit]
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path), "SYSTEMD_LOG_LEVEL": "debug"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    assert f"{unit}:" not in result.stderr
    assert f"Environment: PENCHANT_HOME=/{ODD}\n" in result.stdout
    assert "Restart: on-failure" in result.stdout and not service_files(system)


@pytest.mark.parametrize("system", ["darwin"], indirect=True)
def test_launchd_restarts_slowly_and_keeps_no_file_of_its_own(system, penchant, monkeypatch):
    agent = plistlib.loads(penchant("service", "install", "--print").stdout_bytes)
    assert agent["KeepAlive"] == {"SuccessfulExit": False} and agent["ThrottleInterval"] >= 30
    assert not {"StandardOutPath", "StandardErrorPath"} & agent.keys()
    monkeypatch.setenv("PENCHANT_HOME", "/line\nbreak")
    assert "cannot be given" in penchant("service", "install", "--print", status=1).stderr


def test_the_log_is_private_bounded_and_forgets(penchant, tmp_path):
    for name in ("notes", "zeppelin"):
        penchant("source", "add", "folder", write(tmp_path / name, {"a.txt": f"firn {name}"}))
    full = "x" * daemon_log.MAX_BYTES
    write(penchant.folder, {"daemon.log": full, "daemon.log.1": "one", "daemon.log.2": "two"})
    with penchant.daemon() as daemon:
        log = penchant.folder / "daemon.log"
        eventually(lambda: daemon.said().count("1 added") == 2)
        eventually(lambda: log.read_text().count("1 added") == 2)
        assert str(log) in penchant("status").stdout and log.stat().st_mode & 0o077 == 0
        older = [one.read_text() for one in sorted(penchant.folder.glob("daemon.log.*"))]
        assert older == [full, "one"] and "firn" not in log.read_text()
        penchant("forget", "zeppelin")
    assert "zeppelin" not in log.read_text()
    assert "notes: 1 added" in log.read_text() and log.read_text().endswith("stopped\n")
    penchant("forget", "--all", "--yes")
    assert not any(one.read_text() for one in penchant.folder.glob("daemon.log*"))


def test_why_it_did_not_start_is_logged_even_with_no_stderr(penchant):
    penchant.config.write_text("me = [")
    closed = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", sys.executable, "-m", "penchant", "run"]
    assert subprocess.run(closed).returncode == 1
    assert "not valid TOML" in (penchant.folder / "daemon.log").read_text()


def test_a_log_on_a_full_disk_is_no_cause_for_tracebacks(penchant):
    need(None if Path("/dev/full").exists() else "there is no /dev/full")
    (penchant.folder / "daemon.log").symlink_to("/dev/full")
    with penchant.daemon() as daemon:
        assert "Logging error" not in daemon.said()
