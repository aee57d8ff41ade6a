"""Holds the home's lock, follows the config's sources, and does what commands ask."""

import logging
import sys
import threading
import time
from contextlib import nullcontext

from filelock import BaseFileLock

from penchant.daemon.followers import Follower
from penchant.daemon.upkeep import keep_up
from penchant.home import Home
from penchant.operations.jobs import Job, daemon_lock, try_lock, writer_lock
from penchant.operations.keeper import Keeper
from penchant.operations.memory import Shedding, keep_heap_small
from penchant.web import access
from penchant.web.server import serving
from penchant_profiles.errors import PenchantError, describe

_TICK_SECONDS = 0.2

log = logging.getLogger(__name__)


def run(home: Home, stop: threading.Event, port: int | None = None) -> None:
    """Returns soon after `stop` is set. Work in hand is dropped, and resumed on the next run."""
    keep_heap_small()
    only_one, writer = daemon_lock(home.paths), writer_lock(home.paths)
    if not try_lock(only_one, 1):  # `status` takes it for an instant
        raise PenchantError(f"Penchant is already running for {home.paths.data}")
    try:
        access.port_file(home.paths).unlink(missing_ok=True)  # a crash may have left it
        keeper: Keeper | None = None
        with serving(home.paths, port, lambda: keeper.hurrying() if keeper else nullcontext()):
            log.info("serving %s; `penchant web` opens it", access.address(home.paths))
            if _wait_for(writer, stop):
                # New mail takes many short steps, and after each waits this long for a busy thread.
                sys.setswitchinterval(0.001)
                _Daemon(keeper := Keeper(home, is_daemon=True)).serve(stop)
    finally:
        writer.release()
        only_one.release()


def _wait_for(writer: BaseFileLock, stop: threading.Event) -> bool:
    """False if stopped first."""
    if not try_lock(writer, 1):
        log.info("waiting for another penchant command to finish")
        while not try_lock(writer, 1):
            if stop.is_set():
                return False
    return True


class _Daemon:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._followers: dict[str, Follower] = {}
        self._config_stamp: tuple[int, int] | None = None
        self._last_job = 0

    def serve(self, stop: threading.Event) -> None:
        self._follow_config()
        upkeep = threading.Thread(
            target=keep_up, args=[self._keeper, lambda: list(self._followers.values())], daemon=True
        )
        upkeep.start()
        log.info("running, with %d sources", len(self._followers))
        shedding = Shedding()
        try:
            while not stop.wait(_TICK_SECONDS):
                shedding.tick()
                self._follow_config()
                for number, name in self._keeper.home.store.jobs.after(self._last_job):
                    self._last_job = number
                    threading.Thread(target=self._do, args=[number, name], daemon=True).start()
        finally:
            self._keeper.stop()
            for follower in self._followers.values():
                follower.stop()
            upkeep.join(5)
            self._keeper.finish_marking()
            log.info("stopped")

    def _follow_config(self) -> None:
        try:
            status = self._keeper.home.paths.config.stat()
            is_being_saved = (
                not status.st_size or 0 <= time.time() - status.st_mtime < _TICK_SECONDS
            )
            stamp = status.st_mtime_ns, status.st_ino
            if stamp != self._config_stamp and not (is_being_saved and self._config_stamp):
                self._config_stamp = stamp
                self._keeper.adopt_config()
        except FileNotFoundError:
            return  # an editor is saving it
        except Exception as error:
            log.error("%s; going on with the settings from before", describe(error))
        sources = self._keeper.home.config.sources
        for name, follower in list(self._followers.items()):
            if sources.get(name) != follower.settings:
                self._followers.pop(name).stop()
        for name in sources.keys() - self._followers.keys():
            self._followers[name] = Follower(self._keeper, name, sources[name])

    def _do(self, number: int, request: str) -> None:
        jobs = self._keeper.home.store.jobs
        job, *names = request.split()
        try:
            if names:  # they may cost money, so once begun nobody may take the job over
                jobs.finish(number, {})
            jobs.finish(number, {"reports": self._keeper.run(Job(job), names)})
        except Exception as error:
            if not self._keeper.stopping.is_set():  # or the command takes the job over
                jobs.finish(number, {"error": describe(error)})
