"""Slow work that a page sets off, does not wait for, and shows once it is done."""

import atexit
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from penchant.home import Home
from penchant.operations.jobs import Job, Report
from penchant.operations.workers import Workers
from penchant_profiles.errors import PenchantError, describe

_POLL_SECONDS = 0.2
_RETRY_SECONDS = 30
_REST = 10  # times as long as a failure took, on top of that

_turn = threading.Lock()


class Known[T](NamedTuple):
    value: T | None = None
    """What the last run gave, even while the next is under way."""
    is_coming: bool = False
    failure: str | None = None


class Errand[T]:
    """One run at a time, in a thread. Its result stays in memory, so it must be small."""

    def __init__(self) -> None:
        self.known: Known[T] = Known()
        self._lock = threading.Lock()
        self._stamp: Hashable = None
        self._retry_at = 0.0

    def start(self, work: Callable[[], T], stamp: Hashable = None, patience: float = 0) -> None:
        """Does nothing while one is running. Waits for the end for `patience` seconds at most."""
        with self._lock:
            if self.known.is_coming:
                return
            self.known, self._stamp = Known(self.known.value, True), stamp
        # Unlike an executor's, this thread does not keep the process from ending.
        thread = threading.Thread(target=self._run, args=[work], name="errand", daemon=True)
        thread.start()
        thread.join(patience)

    def keep_up(self, work: Callable[[], T], stamp: Hashable, patience: float = 0) -> Known[T]:
        """Runs once for each stamp, which stands for all that the work goes by."""
        if stamp != self._stamp or (self.known.failure and time.monotonic() > self._retry_at):
            self.start(work, stamp, patience)
        return self.known

    def forget(self) -> None:
        with self._lock:
            self.known, self._stamp = Known(None, self.known.is_coming), None

    def _run(self, work: Callable[[], T]) -> None:
        began = time.monotonic()
        try:
            known = Known(work())
        except Exception as error:
            known = Known(failure=describe(error))
            self._retry_at = (now := time.monotonic()) + _RETRY_SECONDS + _REST * (now - began)
        with self._lock:
            self.known = known


_errands = WeakKeyDictionary[Home, dict[Hashable, Errand[Any]]]()


def errand(home: Home, *name: Hashable) -> Errand[Any]:
    """The same one for the same name, for as long as the home is open."""
    return _errands.setdefault(home, {}).setdefault(name, Errand())


def of_each_fit[T](
    home: Home, work: Callable[[Home], T | None], *, patience: float = 0
) -> Known[T]:
    """What follows from the model. With no `patience` it is slow work, and is done `in_turn`."""
    own = errand(home, work)
    if not (snapshot := home.snapshots.current()):
        own.forget()
        return Known()
    return own.keep_up(
        lambda: work(home) if patience else in_turn(home, work), snapshot.number, patience
    )


def apart[T](home: Home, function: Callable[..., T], *arguments: Any) -> T:
    """`function(home, *arguments)` in a worker process, which does not outlive this one."""
    workers = Workers(home)
    atexit.register(workers.stop)
    try:
        return workers.call(function, *arguments)
    finally:
        atexit.unregister(workers.stop)


def in_turn[T](home: Home, function: Callable[..., T], *arguments: Any) -> T:
    """`apart`, one at a time: with a large home, each worker takes hundreds of megabytes."""
    with _turn:
        return apart(home, function, *arguments)


def queue(home: Home, job: Job, *names: str) -> None:
    """Leaves a job for the daemon, which does it on its next start if it is stopped first.
    `errand(home, job, *names)` tells how it goes."""
    number = home.store.jobs.submit(" ".join([job, *names]))
    own = errand(home, job, *names)
    # One that is under way may have begun before the change that this one is for.
    (Errand() if own.known.is_coming else own).start(lambda: _reports(home, number))


def _reports(home: Home, number: int) -> list[Report]:
    while not (result := home.store.jobs.result(number)):
        time.sleep(_POLL_SECONDS)
    home.store.jobs.withdraw(number)  # its result names sources, and may quote a path
    if "error" in result:
        raise PenchantError(result["error"])
    return [Report(*row) for row in result["reports"]]
