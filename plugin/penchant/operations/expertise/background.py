"""Work that browsing starts and does not wait for."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from penchant.caches.topics import TopicCache
from penchant.home import Home
from penchant.operations.expertise.experts import by_row, keys_to_read, read_short_words
from penchant.operations.expertise.mining import Method, cached, settings_stamp
from penchant.operations.expertise.panorama import Panorama
from penchant.operations.jobs import Job
from penchant.operations.workers import Workers
from penchant_filters.experts.library import Uses
from penchant_profiles.errors import describe

_T = TypeVar("_T")
_STALE_SHARE = 0.05
_STALE_SECONDS = 86_400
_REST = 3  # times as long as the last mining took, so that a long sync does not keep it going
_POLL_SECONDS = 0.2
_READ_AT_ONCE = 500
_REMEMBERED = 8


@dataclass(frozen=True, slots=True)
class Progress:
    is_mining: bool
    read: int
    total: int
    changes: int
    """Documents that came or went since the topics were mined."""
    error: str | None


class Mining:
    """Asks the daemon for topics when there are none, or they are stale."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._job: Future[None] | None = None
        self._rested_at = 0.0
        self._error: str | None = None

    def keep_up(self, view: Panorama, *, lacks_words: bool = False) -> Progress:
        """`lacks_words`: a topic has lost its spellings, with the documents that they came from."""
        home, atlas, total = view.home, view.atlas, len(view.catalogue.keys)
        kept = int(np.count_nonzero(view.rows_of(atlas.keys) >= 0)) if atlas else 0
        changes = total + len(atlas.keys) - 2 * kept if atlas else 0
        is_due = not atlas or not view.mined or atlas.settings != settings_stamp(home)
        if atlas and time.monotonic() >= self._rested_at:
            is_due |= lacks_words or is_stale(changes, total, time.time() - atlas.mined)
        if is_due and total and not self._error:
            self.start(home)
        is_mining = self._job is not None and not self._job.done()
        read = cached(home, TopicCache.count) if is_mining else 0
        return Progress(is_mining, min(read or 0, total), total, changes, self._error)

    def start(self, home: Home) -> None:
        with self._lock:
            if not self._job or self._job.done():
                self._error, self._job = None, _started(lambda: self._mine(home))

    def _mine(self, home: Home) -> None:
        """Not `jobs.request`, which would do the work here while the daemon starts or stops."""
        started, jobs = time.monotonic(), home.store.jobs
        try:
            number = jobs.submit(f"{Job.MINE} {Method.DEFAULT}")
            while not (result := jobs.result(number)):
                time.sleep(_POLL_SECONDS)
            jobs.withdraw(number)
            self._error = result.get("error")
        except Exception as error:
            self._error = describe(error)
        self._rested_at = time.monotonic() + _REST * (time.monotonic() - started)


def is_stale(changes: int, total: int, age: float) -> bool:
    return changes > (0 if age > _STALE_SECONDS else _STALE_SHARE * total)


class Reading:
    """Looks for a topic's letters and numbers in the text, which for "R" is all of it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._found: dict[str, tuple[float, Future[Uses]]] = {}
        self._workers: Workers | None = None

    def short_uses(self, view: Panorama, topic: str) -> Uses | None:
        """None until they have been read. A new topic ends the reading for the one before."""
        keys = keys_to_read(topic, view.texts)
        if len(keys) <= _READ_AT_ONCE:
            return by_row(view.texts, read_short_words(view.home, topic, keys))
        mined = view.atlas.mined if view.atlas else 0
        with self._lock:
            if topic not in self._found or self._found[topic][0] != mined:
                done = [item for item in self._found.items() if item[1][1].done()]
                self._found = dict(done[-_REMEMBERED:])
                if self._workers:
                    self._workers.stop()
                workers = self._workers = Workers(view.home)
                job = _started(lambda: workers.call(read_short_words, topic, keys))
                self._found[topic] = mined, job
            if not (job := self._found[topic][1]).done():
                return None
            if job.exception():
                del self._found[topic]
        return by_row(view.texts, job.result())


def _started(work: Callable[[], _T]) -> Future[_T]:
    """An executor's thread would hold up the daemon's exit."""
    future = Future[_T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
