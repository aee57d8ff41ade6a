"""Runs a parser in another process, where a crash, a hang or a greed for memory costs one file.

A process serves file after file, and ends when it has had none for a while. Threads that call at
once get one each. Not `multiprocessing`: that would re-import the host program's main module.
"""

import ctypes
import faulthandler
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.plain import MEGABYTE

type Parser = Callable[[bytes], tuple[str, ...]]
"""To texts, such as a title and a body."""

MAX_SECONDS = 60.0
MAX_MEMORY = 2000 * MEGABYTE
_IDLE_SECONDS = 5.0
_SECONDS_TO_START = 60.0
_TICK_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1

_lock = threading.Lock()
_idle: list[_Worker] = []


def parse_apart(parser: Parser, data: bytes) -> tuple[str, ...]:
    """An UnreadableError is the file's fault. After an OSError, it is worth another try."""
    with _lock:
        worker = _idle.pop() if _idle else None
        if worker:
            worker.seconds_left = MAX_SECONDS
    if not worker or worker.process.poll() is not None:
        worker = _Worker()
    try:
        reply = worker.ask(parser, data)
    except BaseException:
        worker.process.kill()
        raise
    with _lock:
        if worker.seconds_left > 0:
            worker.seconds_left = _IDLE_SECONDS
            _idle.append(worker)
    if isinstance(reply, str):
        raise UnreadableError(reply)
    return tuple(reply)


class _Worker:
    def __init__(self) -> None:
        # Counted down, and not read off a clock, which goes on while the program is suspended.
        self.seconds_left = _SECONDS_TO_START
        started = Future[subprocess.Popen[bytes]]()
        threading.Thread(target=self._mind, args=[started], name="reader", daemon=True).start()
        self.process = started.result()
        assert self.process.stdout
        with suppress(ValueError):  # it ended, and its pipe has been closed
            if self.process.stdout.readline():
                self.seconds_left = MAX_SECONDS
                return
        raise ChildProcessError(0, "the process that reads files could not be started")

    def ask(self, parser: Parser, data: bytes) -> str | list[str]:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):  # it ended; why is told below
            pickle.dump((parser, data, MAX_SECONDS), self.process.stdin)
            self.process.stdin.flush()
            reply: str | list[str] = json.loads(self.process.stdout.readline())
            return reply
        self.process.kill()
        status = self.process.wait()
        if self.seconds_left <= 0:
            raise UnreadableError(f"took over {MAX_SECONDS:g} s to read")
        if status == -signal.SIGTERM:  # as when the machine shuts down
            raise InterruptedError(0, "its reading was interrupted")
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        raise UnreadableError(f"crashed its reader ({cause})")

    def _mind(self, started: Future[subprocess.Popen[bytes]]) -> None:
        """Starts the process, since Linux ties it to the thread that does, and ends it when due."""
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],  # -P: nothing from the current folder
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                start_new_session=True,  # Ctrl-C is for the parent, and is no file's fault
            )
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(process)
        with suppress(OSError), process:
            while not self._retire(has_ended=process.poll() is not None):
                time.sleep(_TICK_SECONDS)
            process.kill()

    def _retire(self, *, has_ended: bool) -> bool:
        with _lock:
            self.seconds_left -= _TICK_SECONDS
            if (is_done := has_ended or self.seconds_left <= 0) and self in _idle:
                _idle.remove(self)
        return is_done


def _confine() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the document
        with suppress(ValueError):  # the limit is lower already, or this is macOS
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _serve() -> None:
    _confine()
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints is no reply
    print("ready", file=replies, flush=True)
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        parser, data, seconds = pickle.load(requests)
        # Where a parent's death does not end this process, a stuck parser must not keep it.
        faulthandler.dump_traceback_later(2 * seconds + 5, exit=True)
        try:
            reply = json.dumps(parser(data))
        except MemoryError:
            reply = json.dumps("takes too much memory to read")
        except Exception as error:
            reply = json.dumps(describe(error))
        faulthandler.cancel_dump_traceback_later()
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    _serve()
