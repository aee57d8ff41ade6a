import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from penchant.cli.main import cli
from penchant.config.editing import editing
from penchant.home import Home, Paths
from tests import dovecot
from tests.samples import DAY, GLACIERS, HOUR, ME, dull, mail

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def need(reason):
    """Skips a test that lacks something outside the project, unless CI promised it."""
    if reason:
        (pytest.fail if os.environ.get("PENCHANT_NO_SKIPS") else pytest.skip)(reason)


def eventually(condition, seconds=60):
    """Waits generously: how fast things happen is for the benchmarks to say."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Penchant:
    """The command line, on a home of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "config.toml"

    def __call__(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--json", status=status).stdout)

    def add(self, *arguments):
        """Adds a source and syncs."""
        self("source", "add", *arguments)
        self("sync")

    def found(self, *arguments):
        return [hit["title"] for hit in self.json("search", *arguments)]

    def terms(self, *arguments):
        return {row["term"]: row for row in self.json("profile", "--top", 10_000, *arguments)}

    def home(self):
        return Home(Paths.within(self.folder))

    def entries(self):
        with self.home() as home:
            return home.store.log.entries()

    def files_holding(self, word):
        files = filter(Path.is_file, self.folder.rglob("*"))
        return [path.name for path in files if word.encode() in path.read_bytes().lower()]

    @contextmanager
    def daemon(self, port=0):
        log = self.folder.parent / "daemon.log"
        with log.open("w") as output:
            command = [sys.executable, "-m", "penchant", "run"]
            command += [] if port is None else ["--port", str(port)]
            process = subprocess.Popen(command, stderr=output)
        process.said = log.read_text
        try:
            eventually(lambda: "running" in process.said() or process.poll() is not None)
            assert process.poll() is None, process.said()
            yield process
            if process.poll() is None:
                process.send_signal(signal.SIGTERM)
                assert process.wait(60) == 0
            assert "Traceback" not in process.said()
        finally:
            process.kill()
            process.wait()
            print(process.said())


@pytest.fixture
def penchant(tmp_path, monkeypatch):
    monkeypatch.setenv("PENCHANT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    command = Penchant(tmp_path / "home")
    command("init", "--me", ME)
    return command


@pytest.fixture(params=["whoosh", "tantivy"])
def each_engine(request, penchant):
    with editing(penchant.config) as config:
        config.setdefault("search", {})["engine"] = request.param


@pytest.fixture
def shared():
    data = Path(__file__).resolve().parents[2] / "shared" / "data"
    need(None if data.is_dir() else "the evaluation data is not in ../shared")
    return data


@pytest.fixture
def server(request, monkeypatch):
    need(dovecot.unavailable())
    monkeypatch.setenv("MAIL_PASSWORD", dovecot.PASSWORD)
    with dovecot.Dovecot(getattr(request, "param", "")) as running:
        yield running


@pytest.fixture
def login(server):
    """The arguments of `source add` for the server's account."""
    return ["imap", server.url, "--password-env", "MAIL_PASSWORD", "--ca-file", server.ca_file]


@pytest.fixture
def history(server):
    """A month of dull mail, and a user who writes about glaciers."""
    ages = [5 * DAY + number * 8 * HOUR for number in range(90)]
    server.seed("INBOX", [(dull(f"old {age}", age=age), time.time() - age) for age in ages])
    server.seed(
        "Sent", [(mail("Field notes", GLACIERS, sender=ME, age=ages[0]), time.time() - ages[0])]
    )


@pytest.fixture
def account(penchant, server, login, history):
    """The server, with its account added and synced."""
    penchant.add(*login)
    return server
