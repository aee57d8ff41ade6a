"""Mined topics, for whoever reads them. They are brought up to date when they are asked for."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

import msgspec

from penchant.caches.topics import DamagedCacheError, TopicCache, has_topics, topic_cache
from penchant.home import Home
from penchant.operations.expertise.collection import collection_keys
from penchant.operations.jobs import Job, request
from penchant.store.store import Counter
from penchant_profiles.document import digest
from penchant_profiles.errors import PenchantError
from penchant_profiles.expertise.topics import Topics, Yield

_T = TypeVar("_T")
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

    def spellings(self, rows: Sequence[int]) -> dict[int, list[str]]:
        """By topic, in the order given, its usual spelling and then the others."""
        ids = self.topics.ids[list(rows)].tolist()
        found = self._read(lambda cache: cache.spellings(self.method, ids))
        return {row: found[one] for row, one in zip(rows, ids, strict=True) if one in found}

    def skill_types(self) -> list[Yield]:
        return self._read(lambda cache: cache.yields(self.method))

    def _read(self, read: Callable[[TopicCache], _T]) -> _T:
        if (found := _cached(self.home, read)) is None:
            return _after_mining(self.home, self.method, read)
        return found


def mined(home: Home, method: Method = Method.DEFAULT) -> Mined:
    """Waits for any mining that is due."""
    if _cached(home, lambda cache: cache.stamp(method).revision) == revision_stamp(home) and (
        found := last_mined(home, method)
    ):
        return found
    return Mined(home, method, _after_mining(home, method, lambda cache: cache.topics(method)))


def last_mined(home: Home, method: Method = Method.DEFAULT) -> Mined | None:
    """At once, though documents may have come and gone since."""
    topics = _cached(home, lambda cache: cache.topics(method))
    return None if topics is None else Mined(home, method, topics)


def topic_rank(home: Home, phrase: str) -> float:
    """The paper's R, or 1 for a phrase that is not among its topics."""
    topics = mined(home, Method.PAPER).topics
    return 1.0 if (row := topics.find(phrase)) is None else float(topics.ranks[row])


def variants(home: Home, phrase: str) -> list[str]:
    """Other spellings, and the acronym or its long form. It never starts mining."""

    def read(cache: TopicCache) -> list[str]:
        topics = cache.topics(Method.DEFAULT)
        if topics is None or (row := topics.find(phrase)) is None:
            return []
        return cache.spellings(Method.DEFAULT, [topic := int(topics.ids[row])]).get(topic, [])

    return [
        one for one in _cached(home, read) or [] if one.lower().split() != phrase.lower().split()
    ]


def settings_stamp(home: Home) -> str:
    config = home.config
    return digest(msgspec.json.encode([config.topics, config.people, config.me, config.sources]))


def revision_stamp(home: Home) -> str:
    return f"{home.store.get(Counter.REVISION)} {settings_stamp(home)}"


def _cached(home: Home, read: Callable[[TopicCache], _T]) -> _T | None:
    if has_topics(home.cache):
        with suppress(DamagedCacheError), topic_cache(home.cache) as cache:
            return read(cache)
    return None


def _after_mining(home: Home, method: Method, read: Callable[[TopicCache], _T | None]) -> _T:
    with _showing_progress(home):
        [report] = request(home, Job.MINE, [method])
    if report.error:
        log.warning("Some topics were judged without hit counts: %s", report.error)
    if (found := _cached(home, read)) is None:
        raise PenchantError("the cache of topics was lost while it was being made; try again")
    return found


@contextmanager
def _showing_progress(home: Home) -> Iterator[None]:
    """Read from the cache, so it is the same whether this process or the daemon does the work."""
    done = threading.Event()

    def write_lines() -> None:
        keys, said = set[int](), -1
        while not done.wait(_PROGRESS_SECONDS):
            keys = keys or set(collection_keys(home))
            left = len(keys.difference(_cached(home, TopicCache.keys) or ()))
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
