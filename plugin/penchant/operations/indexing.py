"""Keeps the vectors and the search index equal to the store.

What is missing is found by comparing keys, so there is no change log to get out of step, and a
crash or a deleted cache needs no special repair.
"""

import gc
import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from penchant.config.settings import SearchSettings
from penchant.home import Home
from penchant.operations.workers import Workers, threads
from penchant.store.store import Counter
from penchant_filters.search.engine import Batch, how_to_install, is_installed
from penchant_filters.search.index import SEGMENT_CHARACTERS, SEGMENT_DOCUMENTS
from penchant_profiles.sources.base import Role
from penchant_profiles.text.analyser import vectors_of
from penchant_profiles.text.terms import Indices, without

FEW = 300
"""Up to this many documents are analysed at once, in the calling thread."""

_FIRST_BATCH = FEW + 1
_WORTH_A_SECOND_WORKER = 3  # batches
_MAX_BATCHES_PER_MERGE = 3
_NONE = np.zeros(0, np.int64)

log = logging.getLogger(__name__)


class Backlog(NamedTuple):
    unanalysed: Indices = _NONE
    """What lacks a vector."""
    unindexed: Indices = _NONE

    @property
    def keys(self) -> Indices:
        return np.sort(np.append(self.unanalysed, without(self.unindexed, self.unanalysed)))

    def part(self, keys: list[int]) -> tuple[list[int], set[int], set[int]]:
        fresh, searchable = (set(some[np.isin(some, keys)].tolist()) for some in self)
        return keys, fresh, searchable


class Indexer:
    def __init__(self, home: Home, workers: Workers) -> None:
        self._home = home
        self._workers = workers
        self._bulk = threading.Lock()
        self._missed = ""

    def add(self, keys: Collection[int]) -> None:
        """Makes a few documents searchable now, whatever bulk work is going on."""
        searched = self._home.config.feeding("search")
        unindexed = set(keys) - self._home.index.held(keys)
        searchable = {
            key
            for key in unindexed
            for place in self._home.store.documents.locations(key)
            if place.source in searched and place.role is not Role.NETWORK
        }
        fresh = set(keys) - self._home.vectors.read(keys).keys()
        for batch in self._batches(np.array(sorted(fresh | searchable), np.int64)):
            self._analyse(batch, fresh, searchable)

    def remove(self, keys: Collection[int]) -> None:
        if keys:
            self._home.vectors.remove(keys)
            self._home.index.remove(keys)

    def start_again(self) -> None:
        """Empties the index. Searches wait until it has caught up."""
        with self._bulk:
            self._reset()

    def follow_engine(self) -> None:
        """Starts again if the settings name another engine. Should that not be installed, the
        index that there is is kept up."""
        if self._home.index.name == (engine := self._home.config.search.engine):
            return
        if is_installed(engine):
            with self._bulk:
                if self._home.index.name != engine:  # or another thread came first
                    self._reset()
        elif engine != self._missed:
            self._missed = engine
            log.warning("%s", how_to_install(engine))

    def _reset(self) -> None:
        store, engine = self._home.store, self._home.config.search.engine
        store.set(Counter.REBUILDING, bool(store.documents.last_key()))
        # A missing extra must not keep mail from being read and flagged.
        self._home.index.reset(engine if is_installed(engine) else SearchSettings().engine)
        store.advance(Counter.REVISION)

    def prune(self) -> Backlog:
        """Drops what the store has not, and tells what the caches have not."""
        home = self._home
        # The caches are listed first, so that a document stored meanwhile is not taken for gone.
        vectors, indexed = home.vectors.keys(), home.index.keys()
        stored = home.store.documents.all_keys()
        searchable = home.store.documents.searchable(home.config.feeding("search"))
        if gone := without(vectors, stored).tolist():
            home.vectors.remove(gone)
        if gone := without(indexed, searchable).tolist():
            home.index.remove(gone)
        return Backlog(without(stored, vectors), without(searchable, indexed))

    def catch_up(self, max_batches: int | None = None) -> int:
        """Oldest keys first, which is the order in which sources rank their documents.
        Returns how many are left."""
        store = self._home.store
        with self._bulk, store.attempting("indexing"):
            keys = (backlog := self.prune()).keys
            store.set(Counter.UNINDEXED, left := len(keys))
            for done in self._run(self._batches(keys, max_batches), backlog):
                store.set(Counter.UNINDEXED, left := left - done)
            if not left:
                store.set(Counter.REBUILDING, 0)
            return left

    def add_vectors(self) -> None:
        """All that a fit needs, so that it can go on beside the rest of the catching up."""
        home = self._home
        with self._bulk, home.store.attempting("indexing"):
            keys = without(home.store.documents.all_keys(), home.vectors.keys())
            home.store.set(Counter.UNINDEXED, len(keys))
            batches = self._batches(keys)
            # A second worker would first have to meet the words that the first one knows.
            count = Workers.count if len(batches) > _WORTH_A_SECOND_WORKER else 1
            list(self._run(batches, Backlog(keys), count))

    @contextmanager
    def keeping_pace(self) -> Iterator[None]:
        """Meanwhile one worker takes on what is being stored."""
        is_over = threading.Event()
        with self._workers.kept(), threads(1) as pool:
            # Should it fail, catching up meets the same failure and reports it.
            pool.submit(self._keep_pace, self._home.store.documents.last_key(), is_over)
            try:
                yield
            finally:
                is_over.set()

    def _keep_pace(self, last_key: int, is_over: threading.Event) -> None:
        stored = self._home.store.documents
        # Small batches get the worker going. Full ones are cheaper to write and to search.
        due = last_key + (size := _FIRST_BATCH)
        while not is_over.wait(0 if (is_due := stored.last_key() >= due) else 0.05):
            if is_due:
                with self._bulk:
                    last_key, (unanalysed, unindexed) = stored.last_key(), self.prune()
                    # Vectors come first, so that a fit can begin as soon as the reading ends.
                    for batch in self._batches(unanalysed):
                        self._take(batch, Backlog(unanalysed))
                    batch = next(iter(self._batches(unindexed, 1)), [])
                    if not is_over.is_set():
                        self._take(batch, Backlog(unindexed=unindexed))
                size = min(4 * size, SEGMENT_DOCUMENTS)
                due = last_key + size - (len(unindexed) - len(batch))

    def tidy(self, *, purge: bool) -> None:
        """Merges small segments. With `purge`, also wipes deleted documents from the disk."""
        with self._bulk:
            groups = self._home.index.untidy(purge=purge)
            plans = [self._batches(np.sort(keys)) for keys in groups]
            batches = [one for plan in plans if len(plan) <= _MAX_BATCHES_PER_MERGE for one in plan]
            list(self._run(batches, Backlog(unindexed=np.concatenate([_NONE, *batches]))))
        if purge:
            self._home.store.database.scrub()
            self._home.vectors.database.scrub()

    def _batches(self, keys: Indices, count: int | None = None) -> list[list[int]]:
        """The first so many."""
        batches: list[list[int]] = []
        while len(keys) and len(batches) != count:
            some = keys[:SEGMENT_DOCUMENTS].tolist()
            sizes = self._home.store.documents.sizes(some)
            ends = np.cumsum([sizes.get(key, 0) for key in some])
            batches.append(some[: max(np.count_nonzero(ends <= SEGMENT_CHARACTERS), 1)])
            keys = keys[len(batches[-1]) :]
        return batches

    def _run(
        self, batches: list[list[int]], backlog: Backlog, count: int = Workers.count
    ) -> Iterator[int]:
        with self._workers.kept(), threads(count) as pool:
            yield from pool.map(lambda batch: self._take(batch, backlog), batches)

    def _take(self, batch: list[int], backlog: Backlog) -> int:
        self._analyse(*backlog.part(batch))
        return len(batch)

    def _analyse(self, keys: list[int], fresh: set[int], searchable: set[int]) -> None:
        if not keys:
            return
        with self._home.staging() as staging:
            if len(keys) <= FEW:
                batch = analyse(self._home, keys, fresh, searchable, staging)
            else:
                batch = self._workers.call(_analyse_many, keys, fresh, searchable, staging)
            self._home.index.commit(batch)


def analyse(
    home: Home, keys: list[int], fresh: set[int], searchable: set[int], staging: Path
) -> Batch:
    """Stores a vector for each fresh key, and adds the searchable ones to the index."""
    documents = dict(home.store.documents.read(keys))
    unread = {key: one for key, one in documents.items() if key in fresh}
    home.vectors.add(dict(zip(unread, vectors_of(unread.values()), strict=True)))
    return home.index.add({key: documents[key] for key in documents if key in searchable}, staging)


def _analyse_many(
    home: Home, keys: list[int], fresh: set[int], searchable: set[int], staging: Path
) -> Batch:
    gc.disable()  # millions of small objects, and no cycles
    return analyse(home, keys, fresh, searchable, staging)
