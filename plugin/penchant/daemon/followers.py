"""The threads that follow one source: a scan on a schedule, and a watch for prompt news."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing

from penchant.operations.keeper import Keeper
from penchant.operations.workers import StoppedError
from penchant_profiles.errors import describe
from penchant_profiles.sources.base import Role, SourceSettings
from penchant_profiles.sources.kinds import refresh_seconds
from penchant_profiles.sources.tree import TreeSource

_SENT_SECONDS = 10  # IDLE covers one folder only, so Sent is polled
_LONGEST_BACK_OFF = 120
_HEALTHY_SECONDS = 30

log = logging.getLogger(__name__)


class Follower:
    def __init__(self, keeper: Keeper, name: str, settings: SourceSettings) -> None:
        self._keeper = keeper
        self._name = name
        self.settings = settings
        self._stopping = threading.Event()
        self._scan_now = threading.Event()
        self.has_scanned = False
        watch = self._watch_account if self.settings.kind == "imap" else self._watch_tree
        for task in (self._scan, watch):
            # A thread that is stuck on a frozen server must not keep the process from ending.
            threading.Thread(target=self._persist, args=[task], name=name, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._scan_now.set()

    def _persist(self, task: Callable[[], None]) -> None:
        """Runs the task until it returns, starting it again after a failure."""
        delay, last_cause = 0.0, None
        while not self._stopping.wait(delay):
            started = time.monotonic()
            try:
                return task()
            except StoppedError:
                return None
            except Exception as error:
                if time.monotonic() - started > _HEALTHY_SECONDS:
                    delay, last_cause = 0, None
                delay = min(max(2 * delay, 0.25), _LONGEST_BACK_OFF)
                if (cause := describe(error)) != last_cause and not self._stopping.is_set():
                    log.warning("%s: %s; will try again", self._name, last_cause := cause)
        return None

    def _scan(self) -> None:
        keeper, interval = self._keeper, refresh_seconds(self.settings)
        state = keeper.home.store.source(self._name).state()
        # An online service is not asked again just because the daemon was restarted.
        is_fresh = self.settings.kind == "openalex" and not state.error
        due = (state.synced or 0) + interval if is_fresh else 0
        self.has_scanned = self.has_scanned or due > time.time()
        failures = 0
        while self._sleep_until(due):
            report = keeper.pull(self._name)
            self.has_scanned = True
            failures = failures + 1 if report.error else 0
            due = time.time() + (min(interval, 15 * 2**failures) if failures else interval)
            if report.error:
                log.warning("%s: %s", self._name, report.error)
                continue
            if report.added or report.removed:
                log.info("%s: %d added, %d removed", self._name, report.added, report.removed)
            keeper.triage()
            if self.settings.kind == "imap":
                self._tell(keeper.mark(self._name))

    def _sleep_until(self, due: float) -> bool:
        """By the wall clock, which keeps going while a laptop sleeps. False once stopped."""
        while (left := due - time.time()) > 0 and not self._scan_now.wait(min(left, 60)):
            pass
        self._scan_now.clear()
        return not self._stopping.is_set()

    def _watch_tree(self) -> None:
        from penchant_profiles.sources.watch import Watch

        keeper, source = self._keeper, self._keeper.source(self._name)
        if not isinstance(source, TreeSource):
            return
        source.require_root()
        record = keeper.home.store.source(self._name)
        with closing(Watch(source.root)) as watch:
            self._scan_now.set()  # for what changed while nothing was watching
            while not self._stopping.is_set():
                if not watch.is_alive():
                    raise OSError(f"{source.root} was moved or replaced")
                if (names := watch.wait(1)) == {""}:
                    self._scan_now.set()
                elif names:
                    with keeper.hurrying():
                        keeper.settle(keeper.take(self._name, source.changes_below(record, names)))
                    keeper.triage()

    def _watch_account(self) -> None:
        from penchant_profiles.sources.imap.doorbell import Doorbell
        from penchant_profiles.sources.imap.folders import list_folders
        from penchant_profiles.sources.imap.source import NewMail

        keeper, name = self._keeper, self._name
        account, marker = keeper.account(name).account, keeper.marker(name)
        record = keeper.home.store.source(name)
        keeper.take_baseline(name)
        with account.connect() as idler, account.connect() as client:
            inbox, *others = list_folders(client)
            new_mail = NewMail(inbox)
            new_sent = [NewMail(folder) for folder in others if folder.role is Role.SENT][:1]
            bell = Doorbell(idler)
            log.info("%s: waiting for mail", name)
            if record.state().error:
                self._scan_now.set()
            has_rung, sent_due = True, 0.0
            while not self._stopping.is_set():
                if has_rung:
                    with keeper.hurrying():
                        arrived = keeper.take(name, new_mail.look(client, record))
                        keeper.triage()
                        self._tell(marker.write(client))
                    keeper.settle(arrived)
                    marker.observe(client, inbox_only=True)
                else:
                    self._tell(marker.write(client))  # of mail that had to wait for a model
                if time.monotonic() > sent_due:
                    sent_due = time.monotonic() + _SENT_SECONDS
                    client.noop()
                    for sent in new_sent:
                        keeper.settle(keeper.take(name, sent.look(client, record)))
                has_rung = bell.wait(1)
            bell.close()

    def _tell(self, flagged: int) -> None:
        if flagged:
            log.info("%s: %d flagged", self._name, flagged)
