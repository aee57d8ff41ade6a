"""The thread that keeps the index and the models up with the store."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from penchant.daemon.followers import Follower
from penchant.home import Home
from penchant.operations.keeper import Keeper
from penchant.operations.models.freshness import current_snapshot
from penchant.operations.workers import Workers
from penchant.store.store import Counter
from penchant_filters.mail.policy import MIN_HISTORY
from penchant_filters.search.index import SEGMENT_DOCUMENTS
from penchant_profiles.errors import StoppedError, describe

_TICK_SECONDS = 0.5
_RETRY_SECONDS = 30
_GATHERING_SECONDS = 20

log = logging.getLogger(__name__)


class _Chore:
    """Due once the store has changed, and it has rested for a multiple of the time it last took.
    A small home is thus kept up at once, and a large one at a bounded share of the machine."""

    def __init__(self, rest: float) -> None:
        self._rest = rest
        self._ready_at = 0.0
        self.done_for: object = None

    def is_due(self, version: object) -> bool:
        return version != self.done_for and time.monotonic() >= self._ready_at

    @contextmanager
    def doing(self, version: object) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.done_for = version
        self._ready_at = time.monotonic() + self._rest * (time.monotonic() - started)


class _Gathering:
    """While a source is first read, its documents are left to add up to a batch. Small ones would
    be analysed in the daemon itself, and again with each merge."""

    def __init__(self) -> None:
        self._deadline, self._last_key = 0.0, 0

    def is_enough(self, home: Home) -> bool:
        count = home.store.documents.last_key() - self._last_key
        return count >= SEGMENT_DOCUMENTS or time.monotonic() >= self._deadline

    def begin_again(self, home: Home) -> None:
        self._deadline = time.monotonic() + _GATHERING_SECONDS
        self._last_key = home.store.documents.last_key()


def keep_up(keeper: Keeper, followers: Callable[[], list[Follower]]) -> None:
    home = keeper.home
    checking, fitting, purging = _Chore(rest=10), _Chore(rest=5), _Chore(rest=20)
    gathering, backlog, has_hurried = _Gathering(), 0, False
    while not keeper.stopping.wait(0 if backlog else _TICK_SECONDS):
        try:
            is_read = sum(one.has_scanned for one in followers()) == len(home.config.sources)
            version = home.store.get(Counter.REVISION), home.config
            is_urgent = not (is_read or has_hurried) and _awaits_threshold(home)
            has_hurried |= is_urgent
            with keeper.mending_index():
                keeper.indexer.follow_engine()
                is_due = checking.is_due(version) if is_read else gathering.is_enough(home)
                if backlog or is_urgent or is_due:
                    gathering.begin_again(home)
                    with checking.doing(version):
                        is_behind = len(keeper.indexer.prune().keys) > 0
                    backlog = keeper.indexer.catch_up(Workers.count) if is_behind else 0
                    keeper.indexer.tidy(purge=False)
                if not backlog and checking.done_for == version and purging.is_due(version):
                    with purging.doing(version):
                        keeper.indexer.tidy(purge=True)
                        keeper.keep_collection()
            state = checking.done_for, backlog
            is_held = any(one.holds_model_back for one in followers())
            if is_urgent or (fitting.is_due(state) and not is_held) or not current_snapshot(home):
                with fitting.doing(state):
                    keeper.fitter.fit_if_due()
            keeper.triage(is_settled=is_read and fitting.done_for == (version, 0))
        except StoppedError:
            return
        except Exception as error:
            log.error("cannot update the index or the model: %s", describe(error))
            keeper.stopping.wait(_RETRY_SECONDS)


def _awaits_threshold(home: Home) -> bool:
    """Whether only a fit is lacking before new mail can be flagged."""
    snapshot, config = current_snapshot(home), home.config
    if not (accounts := config.of_kind("imap")) or (snapshot and snapshot.summary.has_threshold):
        return False
    past = home.store.documents.incoming(accounts, config.me, time.time(), MIN_HISTORY)
    return len(past) == MIN_HISTORY
