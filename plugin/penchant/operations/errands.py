"""Slow work that a page sets off and does not wait for."""

import atexit
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from penchant.home import Home
from penchant.operations.jobs import Job
from penchant.operations.workers import Workers
from penchant_profiles.errors import describe

_T = TypeVar("_T")
_POLL_SECONDS = 0.2


class Errands:
    """Each runs in a thread, under a key by which one can ask how it went. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[Hashable] = set()
        self._failures: dict[Hashable, str] = {}

    def start(self, key: Hashable, task: Callable[[], object], blamed: Hashable = None) -> None:
        """Does nothing while one with that key is running. `blamed` is the key of its failure."""
        with self._lock:
            if key in self._running:
                return
            self._running.add(key)
            self._failures.pop(blamed := blamed or key, None)
        threading.Thread(target=self._run, args=[key, task, blamed], daemon=True).start()

    def queue(self, home: Home, job: Job, *names: str) -> None:
        """Leaves a job for the daemon, which does it on its next start if it is stopped first."""
        number = home.store.jobs.submit(" ".join([job, *names]))
        self.start((job, names, number), lambda: _see_through(home, number))

    def is_queued(self, job: Job, names: Sequence[str] = ()) -> bool:
        with self._lock:
            keys = [key[:2] for key in self._running if isinstance(key, tuple)]
        return (job, tuple(names)) in keys

    def is_running(self, key: Hashable) -> bool:
        return key in self._running

    def failure(self, key: Hashable) -> str | None:
        return self._failures.get(key)

    def _run(self, key: Hashable, task: Callable[[], object], blamed: Hashable) -> None:
        try:
            task()
        except Exception as error:
            self._failures[blamed] = describe(error)
        finally:
            with self._lock:
                self._running.remove(key)


def apart(home: Home, function: Callable[..., _T], *arguments: Any) -> _T:
    """`function(home, *arguments)` in a worker process, which does not outlive this one."""
    workers = Workers(home)
    atexit.register(workers.stop)
    try:
        return workers.call(function, *arguments)
    finally:
        atexit.unregister(workers.stop)


def _see_through(home: Home, number: int) -> None:
    while not home.store.jobs.result(number):
        time.sleep(_POLL_SECONDS)
    home.store.jobs.withdraw(number)  # its result names sources, and may quote a path
