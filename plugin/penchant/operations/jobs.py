"""Commands that change things: done here if the home is free, or else by the daemon."""

import logging
import time
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from filelock import BaseFileLock, FileLock, Timeout

from penchant.home import Home, Paths
from penchant.store.store import Counter
from penchant_profiles.errors import PenchantError
lazy from penchant.operations.keeper import Keeper

_POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


class Job(StrEnum):
    SYNC = "sync"
    REFRESH = "refresh"  # bring the caches in line with the config, reading no source
    REINDEX = "reindex"
    CATCH_UP = "catch-up"
    UNDO = "undo"
    MINE = "mine"  # bring the topics of the named method up to date


class Report(NamedTuple):
    source: str
    added: int = 0
    removed: int = 0
    flags: int = 0
    """Set by a sync, or taken back by an undo."""
    error: str | None = None
    is_skipped: bool = False
    """It costs money, and was not asked for."""


def sync(home: Home, names: Sequence[str] = ()) -> list[Report]:
    """One pass of everything that the daemon does, or of these sources, also paid ones."""
    for name in names:
        home.config.source(name)
    return request(home, Job.SYNC, names)


def undo(home: Home) -> list[Report]:
    home.store.set(Counter.PAUSED, 1)
    return request(home, Job.UNDO)


def resume(home: Home) -> None:
    home.store.set(Counter.PAUSED, 0)


def request(home: Home, job: Job, names: Sequence[str] = ()) -> list[Report]:
    """Waits for the result. Should the daemon end meanwhile, the job is done here after all."""
    lock, jobs = writer_lock(home.paths), home.store.jobs
    number = None
    try:
        while not try_lock(lock):
            if not number:
                number = jobs.submit(" ".join([job, *names]))
                if not is_daemon_running(home):
                    log.warning("Waiting for another penchant command to finish.")
            if result := jobs.result(number):
                if "error" in result:
                    raise PenchantError(result["error"])
                return [Report(*row) for row in result["reports"]]
            time.sleep(_POLL_SECONDS)
        if number and jobs.result(number) is not None and names:
            lock.release()
            raise PenchantError(
                "the daemon ended meanwhile; `penchant status` tells how far it got"
            )
    finally:
        if number:
            jobs.withdraw(number)
    try:
        keeper = Keeper(home)
        try:
            return keeper.run(job, names)
        finally:
            keeper.stop()
    finally:
        lock.release()


def is_daemon_running(home: Home) -> bool:
    lock = daemon_lock(home.paths)
    if is_free := try_lock(lock):
        lock.release()
    return not is_free


def writer_lock(paths: Paths) -> BaseFileLock:
    return FileLock(paths.data / "writer.lock", thread_local=False)


def daemon_lock(paths: Paths) -> BaseFileLock:
    return FileLock(paths.data / "daemon.lock", thread_local=False)


def try_lock(lock: BaseFileLock, seconds: float = 0) -> bool:
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        return False
    return True
