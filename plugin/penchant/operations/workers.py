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
from typing import IO, Any, cast

from penchant.home import Home
from penchant.operations.memory import give_back, keep_heap_small
from penchant_profiles.errors import PenchantError, StoppedError, describe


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
        except OSError, EOFError, pickle.UnpicklingError:
            self.process.communicate()
        self._complaints.seek(0)
        said = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise PenchantError(said or f"a worker process ended with status {self.process.returncode}")

    def end(self) -> None:
        """By force: it has nothing left to write, and tidying its memory would take long."""
        with suppress(OSError), self._complaints, self.process:
            self.process.kill()


class _Places:
    """Shared by all heavy work, so that indexing, fitting and pages' work never add up in memory.
    An idle worker keeps its place only until someone else needs it."""

    def __init__(self, count: int) -> None:
        self._count, self._taken = count, 0
        self._idle: dict[_Worker, object] = {}  # with its owner
        self._change = threading.Condition()

    @contextmanager
    def taking(self, owner: object = None) -> Iterator[_Worker | None]:
        """With one of the owner's idle workers, if there is any."""
        with self._change:
            self._change.wait_for(lambda: self._taken < self._count)
            self._taken += 1
            worker = next((one for one in reversed(self._idle) if self._idle[one] is owner), None)
            if worker:
                del self._idle[worker]
            elif len(self._idle) + self._taken > self._count:
                self._idle.popitem()[0].end()
        try:
            yield worker
        finally:
            with self._change:
                self._taken -= 1
                self._change.notify()

    def rest(self, worker: _Worker, owner: object) -> None:
        with self._change:
            self._idle[worker] = owner

    def dismiss(self, owner: object) -> None:
        with self._change:
            for worker in [one for one in self._idle if self._idle[one] is owner]:
                del self._idle[worker]
                worker.end()


class Workers:
    count = min(os.cpu_count() or 1, 2)
    _places = _Places(count)

    def __init__(self, home: Home) -> None:
        self._home = home
        self._busy: set[_Worker] = set()
        self._keepers = 0
        self._lock = threading.Lock()
        self._is_stopped = False

    def call[T](self, function: Callable[..., T], *arguments: Any, is_alone: bool = False) -> T:
        """`function(home, *arguments)`, in another process. `is_alone`: in one that serves nothing
        else, before or after, for work that needs much memory and other libraries."""
        request = pickle.dumps((function, self._home.paths, self._home.config, arguments))
        with self._places.taking(None if is_alone else self) as idle, self.kept():
            with self._lock:
                self._busy.add(worker := idle or _Worker())
            try:
                if self._is_stopped:
                    raise StoppedError
                reply = worker.answer(request)
            except BaseException:
                worker.end()
                if self._is_stopped:
                    raise StoppedError from None
                raise
            finally:
                self._busy.discard(worker)
            if is_alone:
                worker.end()
            else:
                self._places.rest(worker, self)
        if self._is_stopped:
            raise StoppedError
        return cast(T, reply)

    def call_here[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """The same in this process."""
        reply = function(self._home, *arguments)
        give_back()
        return reply

    @contextmanager
    def standing_in(self) -> Iterator[None]:
        """Meanwhile this process takes a worker's place."""
        with self._places.taking():
            yield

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
                if not self._keepers:
                    self._places.dismiss(self)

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
    keep_heap_small()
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
