"""Keeps the vectors and the search index equal to the store.

What is missing is found by comparing keys, so there is no change log to get out of step, and a
crash or a deleted cache needs no special repair.
"""

import gc
import math
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from penchant.home import Home
from penchant.operations.expertise.collection import keep_collection
from penchant.operations.workers import Workers
from penchant.store.store import Counter
from penchant_filters.search.engine import Batch, is_installed, require_engine
from penchant_filters.search.fields import Entry, entry_of
from penchant_filters.search.index import SEGMENT_CHARACTERS, SEGMENT_DOCUMENTS
from penchant_profiles.sources.base import Role
from penchant_profiles.text.analyser import Vector, vector_of

FEW = 300
"""Up to this many documents are analysed at once, in the calling thread."""

_MAX_BATCHES_PER_MERGE = 3


class Indexer:
    def __init__(self, home: Home, workers: Workers) -> None:
        self._home = home
        self._workers = workers
        self._bulk = threading.Lock()

    def add(self, keys: Collection[int]) -> None:
        """Makes a few documents searchable now, whatever bulk work is going on."""
        searched = self._home.config.feeding("search")
        searchable = {
            key
            for key in set(keys) - self._home.index.held(keys)
            for place in self._home.store.documents.locations(key)
            if place.source in searched and place.role is not Role.NETWORK
        }
        fresh = set(keys) - self._home.vectors.read(keys).keys()
        self._analyse(sorted(fresh | searchable), fresh, searchable)

    def remove(self, keys: Collection[int]) -> None:
        if keys:
            self._home.vectors.remove(keys)
            self._home.index.remove(keys)

    def start_again(self) -> None:
        """Empties the index. Searches wait until it has caught up."""
        with self._bulk:
            store, engine = self._home.store, self._home.config.search.engine
            require_engine(engine)
            store.set(Counter.REBUILDING, bool(store.documents.last_key()))
            self._home.index.reset(engine)
            store.advance(Counter.REVISION)

    def follow_engine(self) -> None:
        """Starts again if the settings name another engine. If that is not installed, the old
        index is kept up, and searches and `doctor` say so."""
        engine = self._home.config.search.engine
        if self._home.index.name != engine and is_installed(engine):
            self.start_again()

    def prune(self) -> tuple[set[int], set[int]]:
        """Drops what the store has not, and tells what lacks a vector and what is not indexed."""
        home = self._home
        # The caches are listed first, so that a document stored meanwhile is not taken for gone.
        vectors, indexed = set(home.vectors.keys()), set(home.index.keys().tolist())
        stored = set(home.store.documents.all_keys())
        searchable = set(home.store.documents.searchable(home.config.feeding("search")))
        if vectors - stored:
            home.vectors.remove(vectors - stored)
        if indexed - searchable:
            home.index.remove(indexed - searchable)
        return stored - vectors, searchable - indexed

    def catch_up(self, max_batches: int | None = None) -> int:
        """Oldest keys first, which is the order in which sources rank their documents.
        Returns how many are left."""
        with self._bulk, self._home.store.attempting("indexing"):
            unanalysed, unindexed = self.prune()
            keys = sorted(unanalysed | unindexed)
            batches = self._batches(keys)[:max_batches]
            self._home.store.set(Counter.UNINDEXED, left := len(keys))
            for done in self._run(batches, unanalysed, unindexed):
                self._home.store.set(Counter.UNINDEXED, left := left - done)
            if not left:
                self._home.store.set(Counter.REBUILDING, 0)
            return left

    def tidy(self, *, purge: bool) -> None:
        """Merges small segments. With `purge`, also wipes deleted documents from the disk."""
        with self._bulk:
            plans = [self._batches(keys, 1) for keys in self._home.index.untidy(purge=purge)]
            batches = [one for plan in plans if len(plan) <= _MAX_BATCHES_PER_MERGE for one in plan]
            list(self._run(batches, set(), {key for batch in batches for key in batch}))
        if purge:
            keep_collection(self._home, self._workers.call)
            self._home.store.database.scrub()
            self._home.vectors.database.scrub()

    def _batches(self, keys: list[int], workers: int = Workers.count) -> list[list[int]]:
        """Of even size, and enough of them to keep every worker busy."""
        rounds = math.ceil(len(keys) / SEGMENT_DOCUMENTS / workers)
        limit = math.ceil(len(keys) / rounds / workers) if len(keys) > 2 * FEW else len(keys)
        batches: list[list[int]] = []
        characters = 0
        for key, size in sorted(self._home.store.documents.sizes(keys).items()):
            if not batches or len(batches[-1]) == limit or characters + size > SEGMENT_CHARACTERS:
                batches.append([])
                characters = 0
            batches[-1].append(key)
            characters += size
        return batches

    def _run(
        self, batches: list[list[int]], fresh: set[int], searchable: set[int]
    ) -> Iterator[int]:
        def run(batch: list[int]) -> int:
            self._analyse(batch, fresh.intersection(batch), searchable.intersection(batch))
            return len(batch)

        pool = ThreadPoolExecutor(Workers.count)
        try:
            yield from pool.map(run, batches)
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a batch
            raise
        pool.shutdown()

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
    vectors: dict[int, Vector] = {}

    def entries() -> Iterator[Entry]:
        for key, document in home.store.documents.read(keys):
            if key in fresh:
                vectors[key] = vector_of(document)
            if key in searchable:
                yield entry_of(key, document)

    batch = home.index.add(entries(), staging)
    home.vectors.add(vectors)
    return batch


def _analyse_many(
    home: Home, keys: list[int], fresh: set[int], searchable: set[int], staging: Path
) -> Batch:
    gc.disable()  # millions of small objects, no cycles, and the process ends with the batch
    return analyse(home, keys, fresh, searchable, staging)
