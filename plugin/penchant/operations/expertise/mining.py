"""Mined topics, for whoever reads them. They are brought up to date when they are asked for."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from penchant.caches.topics import (
    DamagedCacheError,
    TopicCache,
    has_topics,
    read_topics,
    topic_cache,
)
from penchant.home import Home
from penchant.operations.expertise.collection import collection_keys
from penchant.operations.jobs import Job, request
from penchant.store.store import Counter
from penchant_profiles.document import digest
from penchant_profiles.errors import PenchantError
from penchant_profiles.expertise.topics import Topics, Yield
from penchant_profiles.text.terms import without

_PROGRESS_SECONDS = 5

log = logging.getLogger(__name__)


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


@dataclass(frozen=True, slots=True)
class Mined:
    home: Home
    method: Method
    topics: Topics
    may_wait: bool = True
    """For mining, should the cache turn out to be damaged. Otherwise no topic has a spelling."""

    def spellings(self, rows: Sequence[int]) -> dict[int, list[str]]:
        """By topic, in the order given, its usual spelling and then the others."""
        ids = self.topics.ids[list(rows)].tolist()
        found = self._read(lambda cache: cache.spellings(self.method, ids)) or {}
        return {row: found[one] for row, one in zip(rows, ids, strict=True) if one in found}

    def variants(self, phrase: str) -> list[str]:
        """Other spellings, and the acronym or its long form."""
        row = self.topics.find(phrase)
        found = [] if row is None else self.spellings([row]).get(row, [])
        return [one for one in found if one.lower().split() != phrase.lower().split()]

    def skill_types(self) -> list[Yield]:
        return self._read(lambda cache: cache.yields(self.method)) or []

    def _read[T](self, read: Callable[[TopicCache], T]) -> T | None:
        if (found := cached(self.home, read)) is None and self.may_wait:
            return _after_mining(self.home, self.method, lambda: cached(self.home, read))
        return found


def mined(home: Home, method: Method = Method.DEFAULT) -> Mined:
    """Waits for any mining that is due."""
    read = partial(read_topics, home.cache, method)
    is_current = cached(home, lambda cache: cache.stamp(method).revision) == revision_stamp(home)
    if not is_current or (topics := read()) is None:
        topics = _after_mining(home, method, read)
    return Mined(home, method, topics)


def last_mined(home: Home, method: Method = Method.DEFAULT) -> Mined | None:
    """At once, though documents may have come and gone since."""
    topics = read_topics(home.cache, method)
    return None if topics is None else Mined(home, method, topics, may_wait=False)


def topic_rank(home: Home, phrase: str) -> float:
    """The paper's R, or 1 for a phrase that is not among its topics."""
    topics = mined(home, Method.PAPER).topics
    return 1.0 if (row := topics.find(phrase)) is None else float(topics.ranks[row])


def settings_stamp(home: Home) -> str:
    config = home.config
    # Not as JSON, which leaves defaults out by their identity, and so differs in a worker.
    return digest(repr([config.topics, config.people, config.me, config.sources]))


def revision_stamp(home: Home) -> str:
    return f"{home.store.get(Counter.REVISION)} {settings_stamp(home)}"


def cached[T](home: Home, read: Callable[[TopicCache], T]) -> T | None:
    if has_topics(home.cache):
        with suppress(DamagedCacheError), topic_cache(home.cache) as cache:
            return read(cache)
    return None


def _after_mining[T](home: Home, method: Method, read: Callable[[], T | None]) -> T:
    with _showing_progress(home):
        [report] = request(home, Job.MINE, [method])
    if report.error:
        log.warning("Some topics were judged without hit counts: %s", report.error)
    if (found := read()) is None:
        raise PenchantError("the cache of topics was lost while it was being made; try again")
    return found


@contextmanager
def _showing_progress(home: Home) -> Iterator[None]:
    """Read from the cache, so it is the same whether this process or the daemon does the work."""
    done = threading.Event()

    def write_lines() -> None:
        keys, said = None, -1
        while not done.wait(_PROGRESS_SECONDS):
            keys = np.array(collection_keys(home)) if keys is None else keys
            read = cached(home, TopicCache.keys)
            left = len(keys if read is None else without(keys, read))
            if left != said:
                said = left
                log.warning(f"mining topics: {left:,} to go" if left else "ranking topics")

    thread = threading.Thread(target=write_lines, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
