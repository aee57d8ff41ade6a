"""The one writer of a home's caches and marks. `sync` runs it once, and the daemon keeps it on."""

import math
import shutil
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import cast

from penchant.config.settings import BLEND
from penchant.home import CACHE_PREFIX, Home
from penchant.operations.expertise.collection import keep_collection
from penchant.operations.expertise.miner import Miner
from penchant.operations.expertise.mining import Method
from penchant.operations.indexing import FEW, Indexer
from penchant.operations.ingesting import Ingested, ingest
from penchant.operations.jobs import Job, Report
from penchant.operations.mail.triage import note_replies, triage
from penchant.operations.models.fitting import Fitter, warm_up
from penchant.operations.sources import uploads
from penchant.operations.workers import Workers, threads
from penchant.store.sources import forget_all_but
from penchant.store.store import Counter
from penchant_filters.search.engine import DamagedIndexError
from penchant_profiles.errors import PenchantError, StoppedError, TryLaterError, describe
from penchant_profiles.sources.base import Change, Source, SourceSettings
from penchant_profiles.sources.kinds import is_paid, open_source, refresh_seconds
lazy from penchant.operations.mail.marking import Marker
lazy from penchant_profiles.sources.imap.source import ImapSource


@dataclass(frozen=True, slots=True)
class _Locks:
    pulling: threading.Lock
    marking: threading.Lock


class Keeper:
    """Thread-safe. The caller holds the home's lock."""

    def __init__(self, home: Home, *, is_daemon: bool = False) -> None:
        self.home = home
        self.stopping = threading.Event()
        self._is_daemon = is_daemon
        self._workers = Workers(home)
        self.indexer = Indexer(home, self._workers)
        # A daemon must give the memory back; a command ends soon anyway.
        alone = partial(self._workers.call, is_alone=True)
        self._heavy = alone if is_daemon else self._workers.call_here
        self.fitter = Fitter(home, self._heavy)
        self._miner = Miner(home, self._workers)
        self._sources: dict[str, Source] = {}
        self._locks = defaultdict[str, _Locks](lambda: _Locks(threading.Lock(), threading.Lock()))
        self._config_lock = threading.RLock()
        self._triage_lock = threading.Lock()
        self._collection_lock = threading.Lock()
        self._hurried = threading.Lock()
        self._check_caches()

    def run(self, job: Job, names: Sequence[str] = ()) -> list[Report]:
        self.adopt_config(forget=job in (Job.SYNC, Job.REFRESH))
        if job is Job.UNDO:
            # An undo whose command was killed must not strike after flagging has been resumed.
            accounts = (
                self.home.config.of_kind("imap") if self.home.store.get(Counter.PAUSED) else []
            )
            return [self._undo(name) for name in accounts]
        with self.mending_index():
            self.indexer.follow_engine()
        if job is Job.SYNC:
            return self._sync(names)
        if job is Job.MINE:
            return [Report(name, error=self._miner.mine(Method(name))) for name in names]
        if job is Job.REINDEX:
            self.indexer.start_again()
        if job in (Job.REINDEX, Job.CATCH_UP):
            self.indexer.catch_up()
        self.indexer.prune()
        self.indexer.tidy(purge=True)
        self.keep_collection()
        self.fitter.fit_if_due()
        return []

    def stop(self) -> None:
        self.stopping.set()
        self._workers.stop()

    def finish_marking(self) -> None:
        """Lets a mark that is being written reach the journal before the process ends."""
        for locks in list(self._locks.values()):
            locks.marking.acquire(timeout=2)

    def adopt_config(self, *, forget: bool = False) -> None:
        """Reads the config again. What came from a source that is no longer in it is deleted only
        with `forget`, on the user's command: a daemon may be seeing a half-saved file."""
        with self._config_lock:
            self.home.reload()
            store, sources = self.home.store, self.home.config.sources
            changed = [store.source(name).register(one) for name, one in sources.items()]
            if (forget and forget_all_but(store.database, sources)) or any(changed):
                store.advance(Counter.REVISION)
            if forget:
                uploads.sweep(self.home.paths)
            self.settle(Ingested())

    def source(self, name: str) -> Source:
        with self._config_lock:
            settings = self.home.config.source(name)
            if name not in self._sources or self._sources[name].settings != settings:
                self._sources[name] = self._open(settings)
            return self._sources[name]

    def account(self, name: str) -> ImapSource:
        return cast(ImapSource, self.source(name))

    def marker(self, name: str) -> Marker:
        return Marker(self.home, name, self._locks[name].marking)

    def pull(self, name: str, *, is_asked: bool = False) -> Report:
        """One pass over one source. Its failure is recorded and reported, never raised."""
        record, ingested, report = self.home.store.source(name), Ingested(), Report(name)
        with self._locks[name].pulling:
            try:
                source, state = self.source(name), record.state()
                if is_paid(source.settings):
                    interval = refresh_seconds(source.settings) or math.inf
                    is_due = not state.synced or state.synced + interval <= time.time()
                    if not is_asked and (state.error or not is_due):
                        advice = f"`penchant sync {name}` tries again"
                        error = state.error and f"{state.error} ({advice})"
                        return Report(name, error=error, is_skipped=True)
                    # If it is cut off, even by a crash, it must not start again by itself.
                    record.update(error="it is still being read, or was cut off")
                record.update(remaining=0)
                if source.settings.kind == "imap":
                    self.take_baseline(name)
                self.take(name, self._giving_way(source.changes(record)), ingested)
                self.home.store.log.note_moves(name, time.time())
                record.update(synced=time.time(), error=None, remaining=0)
                record.end_pause()
            except StoppedError:
                raise
            except Exception as failure:
                if isinstance(failure, TryLaterError):
                    record.pause(time.time() + failure.seconds)
                report = Report(name, error=describe(failure))
                record.update(error=report.error, remaining=0)
        self.settle(ingested)
        return report._replace(added=len(set(ingested.added)), removed=ingested.removed)

    def take_baseline(self, name: str) -> None:
        with self._locks[name].marking:
            self.take(name, self.account(name).baseline(self.home.store.source(name)))

    def take(
        self, name: str, changes: Iterable[Change], ingested: Ingested | None = None
    ) -> Ingested:
        settings = self.home.config.source(name)

        def check() -> None:
            current = self.home.config.sources.get(name)
            if self.stopping.is_set() or not current or current.target != settings.target:
                raise StoppedError

        ingest(self.home, name, changes, ingested := ingested or Ingested(), check)
        return ingested

    def settle(self, ingested: Ingested) -> None:
        """Follows up on stored changes. Bulk is left for the indexer to catch up with."""
        self._miner.remove(deleted := self.home.store.documents.delete_unplaced())
        with self.mending_index():
            self.indexer.remove(deleted)
            if 0 < len(ingested.added) <= FEW:
                self.indexer.add(ingested.added)
        if ingested.added:
            note_replies(self.home)

    def keep_collection(self) -> None:
        with self._collection_lock:  # or a sync and the upkeep would each do the same work
            keep_collection(self.home, self._heavy)

    def triage(self, *, is_settled: bool = False) -> None:
        with self._triage_lock:
            triage(self.home, is_settled=is_settled)

    def mark(self, name: str) -> int:
        """Sets an account's wanted marks and logs outcomes. Tells how many were set."""
        marker = self.marker(name)
        if not marker.pending() and not marker.followed():
            return 0
        with self.account(name).account.connect() as connection:
            flagged = marker.write(connection)
            marker.observe(connection)
        return flagged

    @contextmanager
    def hurrying(self) -> Iterator[None]:
        """Bulk reading pauses meanwhile, since it would compete for the interpreter."""
        is_first = self._hurried.acquire(blocking=False)
        try:
            yield
        finally:
            if is_first:
                self._hurried.release()

    @contextmanager
    def mending_index(self) -> Iterator[None]:
        """A damaged index is emptied, for the next catching up to fill."""
        try:
            yield
        except DamagedIndexError:
            self.indexer.start_again()

    def _open(self, settings: SourceSettings) -> Source:
        if settings.kind != "imap":
            return open_source(settings)
        return ImapSource(settings, self.home.paths.data)

    def _giving_way(self, changes: Iterable[Change]) -> Iterator[Change]:
        patience = 0.0
        for change in changes:
            if not self._hurried.locked():
                patience = 1.0  # a hurried thread may be stuck on a frozen server
            while self._hurried.locked() and patience > 0:
                time.sleep(0.01)
                patience -= 0.01
            yield change

    def _sync(self, asked: Sequence[str]) -> list[Report]:
        names = list(dict.fromkeys(asked or self.home.config.sources))
        accounts = [name for name in self.home.config.of_kind("imap") if name in names]
        for name in accounts:
            self._attempt(Report(name), self._allow_login)
        with self._workers.kept(), threads(2) as pool:
            # A daemon's upkeep keeps pace already.
            with nullcontext() if self._is_daemon else self.indexer.keeping_pace():
                reports = [self.pull(name, is_asked=bool(asked)) for name in names]
                self.triage()  # before fitting: mail is scored by the model it arrived under
                if not self._is_daemon and sum(one.added for one in reports) > FEW:
                    pool.submit(warm_up, self.home)
            self.indexer.add_vectors()
            with nullcontext() if self._is_daemon else self._workers.standing_in():
                rest = pool.submit(self.indexer.catch_up)
                try:
                    self.fitter.fit_if_due(may_wait=not asked)
                except StoppedError:
                    raise
                except PenchantError as error:
                    reports.append(Report(BLEND, error=str(error)))
                self.keep_collection()
        rest.result()
        self.indexer.tidy(purge=True)
        self.triage(is_settled=True)
        return [
            self._attempt(report, self.mark)
            if report.source in accounts and not report.error
            else report
            for report in reports
        ]

    def _undo(self, name: str) -> Report:
        def undo(name: str) -> int:
            marker = self.marker(name)
            if not marker.pending() and not marker.standing():
                return 0
            self._allow_login(name)
            with self.account(name).account.connect() as connection:
                return marker.undo(connection)

        return self._attempt(Report(name), undo)

    def _allow_login(self, name: str) -> int:
        self.account(name).account.allow_login()
        return 0

    def _attempt(self, report: Report, action: Callable[[str], int]) -> Report:
        try:
            return report._replace(flags=action(report.source))
        except Exception as error:
            self.home.store.source(report.source).update(error=describe(error))
            return report._replace(error=describe(error))

    def _check_caches(self) -> None:
        home = self.home
        stale = [one for one in home.cache.parent.glob(f"{CACHE_PREFIX}*") if one != home.cache]
        for folder in [*stale, home.cache / "staging", home.paths.restoring]:
            shutil.rmtree(folder, ignore_errors=True)
        try:
            home.vectors.keys()
        except sqlite3.DatabaseError:
            home.close_caches()
            shutil.rmtree(home.cache)
        with self.mending_index():
            home.index.keys()
        self._miner.prune()
