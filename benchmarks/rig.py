"""The real daemon, its disk and its server, each with a way to break it."""

import errno
import os
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil

from benchmarks.data import PENCHANT
from benchmarks.postbox import Postbox
from benchmarks.relay import Relay
from benchmarks.user import GENEROUS, SOURCE
from penchant.home import Home, Paths
from tests import dovecot
from tests.samples import ME

SETUPS = "password", "exchange", "oauth"

_TOKEN_SECONDS = 6


class Rig(ExitStack):
    def __init__(self, setup):
        super().__init__()
        self.setup = setup

    def set_up(self):
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="faults-")))
        self._disk, self._log, self._token = folder / "disk", folder / "log", folder / "token"
        self._paths = Paths.within(self._disk / "home")
        self._environment = os.environ | {
            "PENCHANT_HOME": str(self._paths.data),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "MAIL_PASSWORD": dovecot.PASSWORD,
        }
        self._mount()
        extra = dovecot.LIKE_EXCHANGE if self.setup == "exchange" else ""
        self.server = self.enter_context(Postbox(extra))
        self.relay = self.enter_context(closing(Relay(self.server.port)))
        login = ["--password-env", "MAIL_PASSWORD"]
        if self.setup == "oauth":
            self._keep_token_fresh()
            login = ["--token-command", f"cat {self._token}"]
        self.penchant("init", "--me", ME)
        with self._paths.config.open("a") as config:
            config.write(GENEROUS)
        url = f"imaps://{dovecot.USER}@127.0.0.1:{self.relay.port}"
        login += ["--ca-file", self.server.ca_file]
        self.penchant("source", "add", "imap", url, "--name", SOURCE, *login)
        self.penchant("sync")
        self._start_daemon()
        self.callback(self._kill_daemon)

    def penchant(self, *arguments):
        done = subprocess.run(
            [*PENCHANT, *arguments],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        if done.returncode:
            raise RuntimeError(f"penchant {arguments[0]} failed: {done.stderr}")

    def home(self):
        """Not kept open, which would spare the daemon its recovery after a kill."""
        return Home(self._paths)

    def said(self):
        return self._log.read_text()

    @contextmanager
    def server_killed(self, random):
        self.server.kill()
        yield
        self.server.start()

    @contextmanager
    def connection_frozen(self, random):
        """All that are open, or one. They never thaw."""
        links = list(self.relay.links)
        self.relay.silent.update(random.choice([links, links[:1], links[-1:]]))
        yield

    @contextmanager
    def renumbered(self, random):
        random.choice([self.server.change_validity, self.server.lose_uids])()
        yield

    @contextmanager
    def token_expired(self, random):
        """The command goes on giving the dead token for a while."""
        with self._renewing:
            time.sleep(_TOKEN_SECONDS + 1)
            self.relay.cut()  # as Google and Microsoft do, and Dovecot does not
            yield

    @contextmanager
    def disk_full(self, random):
        if not self.has_tmpfs:
            limits = self.daemon.rlimit(psutil.RLIMIT_FSIZE)
            self.daemon.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
            yield
            self.daemon.rlimit(psutil.RLIMIT_FSIZE, limits)
            return
        with (self._disk / "ballast").open("wb", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        yield
        (self._disk / "ballast").unlink()

    @contextmanager
    def daemon_killed(self, random):
        self.daemon.kill()  # its workers are left to run on, as they would be
        self.daemon.wait()
        yield
        self._start_daemon()

    def _start_daemon(self):
        with self._log.open("a") as log:
            command = [*PENCHANT, "run", "--port", "0"]
            self.daemon = psutil.Popen(command, env=self._environment, stderr=log)

    def _kill_daemon(self):
        if self.daemon.poll() is None:
            self.daemon.kill()
            self.daemon.wait()

    def _mount(self):
        self._disk.mkdir()
        command = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", self._disk]
        self.has_tmpfs = not subprocess.run(command, capture_output=True).returncode
        if self.has_tmpfs:
            self.callback(subprocess.run, ["umount", "--lazy", self._disk], check=True)

    def _keep_token_fresh(self):
        """Tokens are short-lived, so one that the daemon has kept is nearly always dead."""
        self._renewing, done = threading.Lock(), threading.Event()

        def renew():
            with self._renewing:
                draft = self._token.with_suffix(".new")
                draft.write_text(dovecot.access_token(_TOKEN_SECONDS))
                draft.replace(self._token)

        def go_on():
            while not done.wait(1):
                renew()

        renew()
        (thread := threading.Thread(target=go_on, daemon=True)).start()
        self.callback(thread.join)
        self.callback(done.set)
