"""When a service is asked: by `sync`, and by the real daemon across restarts and crashes."""

import subprocess
import sys
import threading

import pytest

from tests.conftest import eventually
from tests.loopback import replaying


@pytest.fixture
def x(penchant, monkeypatch):
    """A paid source, not yet read. Its first reply waits for `gate`."""

    def reply(request):
        server.gate.wait(60)
        if "/by/" in request.path:
            return 200, {"data": {"id": "7"}}
        return 200, {"data": [{"id": "1", "text": "firn"}]}

    monkeypatch.setenv("KEY", "k3y")
    with replaying(reply) as server:
        server.gate = threading.Event()
        server.gate.set()
        server.readings = lambda: sum("/by/" in one.path for one in server.requests)
        server.add = "source", "add", "x-api", "@ann", "--base-url", server.url
        penchant(*server.add, "--password-env", "KEY")
        yield server
        server.gate.set()


def refresh(penchant, minutes):
    penchant.config.write_text(f"{penchant.config.read_text()}refresh_minutes = {minutes}\n")


@pytest.mark.parametrize("minutes", [None, 600])
def test_a_paid_source_is_read_again_only_by_name(penchant, x, minutes):
    if minutes:
        refresh(penchant, minutes)
    with penchant.daemon() as daemon:
        eventually(lambda: "added" in daemon.said())
        penchant(*x.add, "--network")
        penchant("sync")
    assert "costs money" in penchant("sync").stdout
    penchant("doctor")
    assert "added already" in penchant(*x.add, "--name", "again", status=1).stderr
    with penchant.daemon():
        penchant("sync")
        assert x.readings() == 1
        penchant("sync", "x-api")
        assert x.readings() == 2
        penchant("source", "remove", "x-api")
        assert penchant.files_holding("firn") == []


@pytest.mark.parametrize("minutes", [None, 0.001])
def test_a_paid_reading_that_crashed_does_not_start_again(penchant, x, minutes):
    if minutes:
        refresh(penchant, minutes)
    x.gate.clear()
    with penchant.daemon() as daemon:
        eventually(x.readings)
        daemon.kill()
        daemon.wait()
    x.gate.set()
    penchant(*x.add, "--use", "profile,search")
    with penchant.daemon() as daemon:
        eventually(lambda: "`penchant sync x-api` tries again" in daemon.said() or x.readings() > 1)
    assert x.readings() == 1
    assert "cut off" in penchant("sync", status=1).stderr
    penchant("sync", "x-api")
    assert (x.readings(), penchant.terms().keys()) == (2, {"firn"})


@pytest.mark.parametrize("is_command_killed", [False, True])
def test_a_sync_by_name_pays_once_though_the_daemon_crashes(penchant, x, is_command_killed):
    penchant("sync")
    x.gate.clear()
    with penchant.daemon() as daemon:
        command = subprocess.Popen([sys.executable, "-m", "penchant", "sync", "x-api"])
        eventually(lambda: x.readings() == 2)
        for process in [command] * is_command_killed + [daemon]:
            process.kill()
            process.wait()
    x.gate.set()
    assert command.wait(60)
    with penchant.daemon():
        penchant("sync", status=1)
    assert x.readings() == 2


def test_a_paid_source_keeps_to_a_schedule_that_the_user_set(penchant, x):
    refresh(penchant, 0.001)
    with penchant.daemon():
        eventually(lambda: x.readings() > 2)


def test_the_daemon_keeps_away_when_told_to_and_does_not_ask_for_a_restart(penchant):
    user = {"login": "ann", "bio": "firn"}
    with replaying(lambda one: (200, user if one.path == "/users/ann" else [])) as server:
        penchant.add("github", "ann", "--name", "rests", "--base-url", server.url)
        server.requests.clear()
        for login in ("told", "clock"):
            penchant("source", "add", "github", login, "--base-url", server.url)
            refresh(penchant, 0.001)
        server.reply = lambda one: (
            (429, {}, {"Retry-After": "3600"}) if "told" in one.path else None
        )
        with penchant.daemon():
            eventually(lambda: sum("clock" in one.path for one in server.requests) > 5)
    assert [one.path for one in server.requests if "clock" not in one.path] == ["/users/told"]


def test_a_pause_outlasts_a_restart_and_ends_with_a_sync_that_works(penchant):
    with replaying(lambda one: (429, {}, {"Retry-After": "3600"})) as server:
        penchant("source", "add", "github", "told", "--name", "told", "--base-url", server.url)
        penchant("sync", status=1)
        penchant("source", "add", "github", "clock", "--base-url", server.url)
        refresh(penchant, 0.001)
        user = {"login": "told", "bio": "firn"}
        server.reply = lambda one: (200, user if one.path == "/users/told" else [])
        with penchant.daemon():
            eventually(lambda: sum("clock" in one.path for one in server.requests) > 5)
        assert sum("told" in one.path for one in server.requests) == 1
        penchant("sync", "told")
    with penchant.home() as home:
        assert not home.store.source("told").paused_until()
