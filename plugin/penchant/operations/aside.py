"""Slow work that a page asks for, and shows once it is done."""

import atexit
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, Generic, NamedTuple, TypeVar

from penchant.home import Home
from penchant.operations.workers import Workers
from penchant_profiles.errors import describe

_T = TypeVar("_T")
_RETRY_SECONDS = 30


def started(work: Callable[[], _T]) -> Future[_T]:
    """In a thread that, unlike an executor's, does not keep the process from ending."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="aside", daemon=True).start()
    return future


def apart(home: Home, function: Callable[..., _T], *arguments: Any) -> _T:
    """`function(home, *arguments)`, in a process that ends with this one at the latest."""
    workers = Workers(home)
    atexit.register(workers.stop)
    try:
        return workers.call(function, *arguments)
    finally:
        atexit.unregister(workers.stop)


class Known(NamedTuple, Generic[_T]):
    value: _T | None
    """Perhaps of an earlier model."""
    is_coming: bool
    """A newer one is being worked out."""
    failure: str | None = None


class Aside(Generic[_T]):
    """Something that follows from the model, worked out once for each fit that is looked at. It is
    kept in memory only, so it must be small. Thread-safe."""

    def __init__(self, work: Callable[[Home], _T | None], patience: float = 0) -> None:
        self._work, self._patience = work, patience
        self._lock = threading.Lock()
        self._home: Home | None = None
        self._model = 0
        self._started = 0.0
        self._running: Future[_T | None] | None = None
        self._known: Known[_T] = Known(None, False)

    def latest(self, home: Home) -> Known[_T]:
        snapshot = home.snapshots.current()
        with self._lock:
            if home is not self._home or not snapshot:
                self._home, self._model, self._running = home, 0, None
                self._known = Known(None, False)
            self._collect()
            is_retry = self._known.failure and time.monotonic() > self._started + _RETRY_SECONDS
            if snapshot and (snapshot.number != self._model or is_retry) and not self._running:
                self._model, self._started = snapshot.number, time.monotonic()
                self._running = started(lambda: self._work(home))
                wait([self._running], self._patience)
                self._collect()
            return Known(self._known.value, True) if self._running else self._known

    def _collect(self) -> None:
        if self._running and self._running.done():
            done, self._running = self._running, None
            if error := done.exception():
                self._known = Known(None, False, describe(error))
            else:
                self._known = Known(done.result(), False)
