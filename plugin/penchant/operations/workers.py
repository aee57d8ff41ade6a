"""Runs heavy work in short-lived processes, which use another core and give their memory back.

Not `multiprocessing`: that would re-import the main module of whatever program uses Penchant.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar, cast

from penchant.home import Home
from penchant.operations.memory import give_back, share_one_heap
from penchant_profiles.errors import PenchantError, StoppedError, describe

_T = TypeVar("_T")


class _Worker:
    """A process that answers one request after another."""

    def __init__(self) -> None:
        self._complaints = TemporaryFile()  # noqa: SIM115 (a pipe that nobody reads would fill)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],  # -P: import nothing from the current folder
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )

    def answer(self, request: bytes) -> Any:
        requests = cast(IO[bytes], self.process.stdin)
        try:
            requests.write(request)
            requests.flush()
            return pickle.load(cast(IO[bytes], self.process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            self.process.communicate()
        self._complaints.seek(0)
        said = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise PenchantError(said or f"a worker process ended with status {self.process.returncode}")

    def end(self) -> None:
        """By force: it has nothing left to write, and tidying its memory would take long."""
        with suppress(OSError), self._complaints, self.process:
            self.process.kill()


class Workers:
    count = min(os.cpu_count() or 1, 2)
    _cores = threading.Semaphore(count)
    """Held for any heavy work, so that indexing, fitting and pages' work never add up in memory."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._busy: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._keepers = 0
        self._lock = threading.Lock()
        self._is_stopped = False

    def call(self, function: Callable[..., _T], *arguments: Any) -> _T:
        """`function(home, *arguments)`, in another process."""
        request = pickle.dumps((function, self._home.paths, self._home.config, arguments))
        with self._cores, self.kept():
            with self._lock:
                if self._is_stopped:
                    raise StoppedError
                self._busy.add(worker := self._idle.pop() if self._idle else _Worker())
            try:
                reply = worker.answer(request)
            except BaseException:
                worker.end()
                if self._is_stopped:
                    raise StoppedError from None
                raise
            finally:
                self._busy.discard(worker)
            self._idle.append(worker)
        if self._is_stopped:
            raise StoppedError
        return cast(_T, reply)

    def call_here(self, function: Callable[..., _T], *arguments: Any) -> _T:
        """The same in this process, which takes a worker's place meanwhile."""
        with self._cores:
            with self._lock:
                while self._idle and len(self._idle) + len(self._busy) >= self.count:
                    self._idle.pop(0).end()
            reply = function(self._home, *arguments)
            give_back()
            return reply

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Meanwhile a process stays for the next call, with what it has imported and analysed."""
        with self._lock:
            self._keepers += 1
        try:
            yield
        finally:
            with self._lock:
                self._keepers -= 1
                while self._idle and not self._keepers:
                    self._idle.pop().end()

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for worker in list(self._busy):
                worker.process.kill()


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Waits for their work at the end, unless something went wrong: Ctrl-C must not wait."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()


def _serve() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    share_one_heap()
    gc.disable()  # until the first task has been imported
    try:
        while True:
            function, paths, config, arguments = pickle.load(sys.stdin.buffer)
            gc.enable()  # the last task may have turned it off
            with Home(paths, config) as home:
                reply = pickle.dumps(function(home, *arguments))
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
    except Exception as error:
        sys.exit(describe(error))


if __name__ == "__main__":
    _serve()
