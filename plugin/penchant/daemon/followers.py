"""The threads that follow one source: a scan on a schedule, and a watch for prompt news."""

import logging
import math
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from penchant.operations.keeper import Keeper
from penchant.operations.mail.triage import is_flagging
from penchant_profiles.errors import StoppedError, describe
from penchant_profiles.sources.base import Expect, Role, SourceSettings
from penchant_profiles.sources.disk.tree import TreeSource
from penchant_profiles.sources.kinds import refresh_seconds
lazy from penchant_profiles.sources.disk.watch import Watch
lazy from penchant_profiles.sources.imap.doorbell import Doorbell
lazy from penchant_profiles.sources.imap.source import NewMail

_POLL_SECONDS = 10  # IDLE does not cover Sent, and its connection may go silent unnoticed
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
        self._took_mail_at = 0.0
        self.has_scanned = False
        # A reply must not reach the model before the mail that it answers has been scored, and
        # that mail may lie in a folder that only a scan reads.
        self.holds_model_back = False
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
                # A link that drops often but works in between must not earn ever longer waits.
                if time.monotonic() - started > _HEALTHY_SECONDS or self._took_mail_at > started:
                    delay, last_cause = 0, None
                delay = min(max(2 * delay, 0.25), _LONGEST_BACK_OFF)
                if (cause := describe(error)) != last_cause and not self._stopping.is_set():
                    log.warning("%s: %s; will try again", self._name, last_cause := cause)
                with suppress(sqlite3.Error):  # the disk may be what failed
                    self._keeper.home.store.source(self._name).update(error=cause)
        return None

    def _scan(self) -> None:
        keeper, interval = self._keeper, refresh_seconds(self.settings) or math.inf
        record = keeper.home.store.source(self._name)
        state, due = record.state(), record.paused_until()
        if state.synced and not state.error and keeper.source(self._name).is_remote:
            due = state.synced + interval
        self.has_scanned = self.has_scanned or due > time.time()
        failures = 0
        while self._sleep_until(due):
            self.holds_model_back = self.has_scanned and self.settings.kind == "imap"
            try:
                report = keeper.pull(self._name)
                keeper.triage()
            finally:
                self.holds_model_back &= self._scan_now.is_set()
            self.has_scanned = True
            failures = failures + 1 if report.error else 0
            retry = max(min(interval, 15 * 2**failures), record.paused_until() - time.time())
            due = time.time() + (retry if failures and interval < math.inf else interval)
            if report.error:
                log.warning("%s: %s", self._name, report.error)
                continue
            if report.added or report.removed:
                log.info("%s: %d added, %d removed", self._name, report.added, report.removed)
            if self.settings.kind == "imap":
                self._tell(keeper.mark(self._name))

    def _sleep_until(self, due: float) -> bool:
        """By the wall clock, which keeps going while a laptop sleeps. False once stopped."""
        while (left := due - time.time()) > 0 and not self._scan_now.wait(min(left, 60)):
            pass
        self._scan_now.clear()
        return not self._stopping.is_set()

    def _watch_tree(self) -> None:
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
                        changes = source.changes_below(record, names)
                        # Only a scan clears what it expected, so a watch would look busy till then.
                        news = (one for one in changes if not isinstance(one, Expect))
                        keeper.settle(keeper.take(self._name, news))
                    keeper.triage()

    def _watch_account(self) -> None:
        keeper, name = self._keeper, self._name
        account, marker = keeper.account(name).account, keeper.marker(name)
        record = keeper.home.store.source(name)
        keeper.take_baseline(name)
        with account.connect() as idler, account.connect() as connection:
            inbox, *others = connection.folders()
            new_mail = NewMail(inbox)
            new_sent = [NewMail(folder) for folder in others if folder.role is Role.SENT][:1]
            bell = Doorbell(idler)
            log.info("%s: waiting for mail", name)
            if record.state().error:
                self._scan_now.set()
            has_rung, poll_due = True, 0.0
            while not self._stopping.is_set():
                if is_polling := time.monotonic() > poll_due:
                    poll_due = time.monotonic() + _POLL_SECONDS
                    connection.poll()
                    for sent in new_sent:
                        if sent.may_have_come(connection):
                            replies = list(sent.look(connection, record))
                            if replies and self.has_scanned:
                                self._scan_now.set()
                                self.holds_model_back = True
                            keeper.settle(keeper.take(name, replies))
                # Ready to write before there is need, so that new mail does not wait for it.
                connection.select(inbox.name, writable=is_flagging(keeper.home))
                if has_rung or is_polling:
                    with keeper.hurrying():
                        arrived = keeper.take(name, new_mail.look(connection, record))
                        keeper.triage()
                        self._tell(marker.write(connection))
                    if has_rung or arrived.added:
                        keeper.settle(arrived)
                        marker.observe(connection, inbox_only=True)
                    if arrived.added:
                        self._took_mail_at = time.monotonic()
                else:
                    self._tell(marker.write(connection))  # of mail that had to wait for a model
                has_rung = bell.wait(1)
            bell.close()

    def _tell(self, flagged: int) -> None:
        if flagged:
            log.info("%s: %d flagged", self._name, flagged)
