"""Keeps the cache of topics. Nothing is mined until someone asks for topics."""

import gc
import threading
from collections.abc import Callable, Collection
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np

from penchant.caches.topics import (
    DamagedCacheError,
    Stamp,
    TopicCache,
    discard_topics,
    has_topics,
    read_topics,
    topic_cache,
    write_topics,
)
from penchant.home import Home
from penchant.operations.expertise.atlas import draw_atlas, is_drawn
from penchant.operations.expertise.collection import census
from penchant.operations.expertise.hit_counts import hit_counts, public_keys
from penchant.operations.expertise.mining import Method, revision_stamp, settings_stamp
from penchant.operations.expertise.people import directory
from penchant.operations.workers import Workers, threads
from penchant.store.database import listed
from penchant_profiles.document import digest
from penchant_profiles.expertise.noun_phrases import phrases_of
from penchant_profiles.text.terms import Indices, without
lazy from penchant_filters.experts.rank_sums import authorship
lazy from penchant_profiles.expertise import assembling, paper, ranking
lazy from penchant_profiles.expertise.mentions import Mentions

_FEW = 2000  # so many are not worth a further process
_BATCH = 500


class Miner:
    def __init__(self, home: Home, workers: Workers) -> None:
        self._home = home
        self._workers = workers
        self._lock = threading.Lock()

    def mine(self, method: Method) -> str | None:
        """Brings one method's topics up to date. Tells what kept it from counting hits."""
        with self._lock:
            try:
                return self._mine(method)
            except DamagedCacheError:
                discard_topics(self._home.cache)
                return self._mine(method)
            finally:
                self.prune()  # a document may have been deleted while it was being mined

    def remove(self, keys: Collection[int]) -> None:
        if keys:
            self._remove(lambda cache: keys)

    def prune(self) -> None:
        """Drops what the store has not."""
        stored = self._home.store.documents
        self._remove(lambda cache: without(cache.cited(), stored.all_keys()).tolist())

    def _remove(self, chosen: Callable[[TopicCache], Collection[int]]) -> None:
        if has_topics(self._home.cache):
            try:
                with topic_cache(self._home.cache) as cache:
                    cache.remove(chosen(cache))
            except DamagedCacheError:
                discard_topics(self._home.cache)

    def _mine(self, method: Method) -> str | None:
        home = self._home
        revision, keys = revision_stamp(home), np.sort(census(home).catalogue.keys)
        public = public_keys(home) if method is Method.PAPER else []
        contents = digest(settings_stamp(home), sha256(keys.data).hexdigest(), listed(public))
        stamp, is_mined = Stamp(revision, contents), read_topics(home.cache, method) is not None
        if is_mined and method is Method.DEFAULT and not is_drawn(home):
            self._workers.call(draw_atlas)  # a merge or a new group need not wait for the ranking
        with topic_cache(home.cache) as cache:
            cache.check()
            if is_mined and cache.stamp(method).contents == stamp.contents:
                cache.restamp(method, stamp)
                return None
            unmined = without(keys, cache.keys())
        if len(unmined) > _FEW:
            shares = [unmined[start :: Workers.count] for start in range(Workers.count)]
            with threads(Workers.count) as pool:
                list(pool.map(partial(self._workers.call, _mine_documents), shares))
        outcome = self._workers.call(_make_topics, method, keys, public, stamp)
        if isinstance(outcome, DamagedCacheError):
            raise outcome
        return outcome


def _mine_documents(home: Home, keys: Indices) -> None:
    with topic_cache(home.cache) as cache:
        unmined = without(keys, cache.keys()).tolist()
        for start in range(0, len(unmined), _BATCH):
            documents = home.store.documents.read(unmined[start : start + _BATCH])
            cache.add({key: phrases_of(document) for key, document in documents})


def _make_topics(
    home: Home, method: Method, keys: Indices, public: list[int], stamp: Stamp
) -> str | DamagedCacheError | None:
    gc.disable()  # millions of small objects, no cycles, and the process ends with the job
    try:
        _mine_documents(home, np.union1d(keys, np.array(public, np.int64)))
        with topic_cache(home.cache) as cache:
            trouble = _rank(home, cache, method, keys, public)
            if method is Method.DEFAULT:
                draw_atlas(home, keys)
            if not trouble:  # without a stamp, the next use tries for the missing hit counts again
                cache.restamp(method, stamp)
    except DamagedCacheError as error:
        return error
    return trouble


def _rank(
    home: Home, cache: TopicCache, method: Method, keys: Indices, public: list[int]
) -> str | None:
    skill_types, trouble = home.config.topics.all_skill_types, None
    mentions = Mentions.of(cache.phrases(keys.tolist()))
    written = _authorship(home, mentions.keys)
    if method is Method.PAPER:
        asked = paper.leading_phrases(Mentions.of(cache.phrases(public)), skill_types)
        hits, trouble = hit_counts(home.config, cache, asked)
        ranked = paper.rank_topics(mentions, skill_types, hits)
    else:
        ranked = ranking.rank_topics(mentions, skill_types)
    (topics, spellings), yields = assembling.assemble(ranked, written), ranked.skill_types
    del mentions, ranked  # writing the topics copies them
    cache.publish(method, spellings, yields)
    with home.staging() as staging:
        write_topics(home.cache, method, topics, staging)
    return trouble


def _authorship(home: Home, keys: Indices) -> Any:
    catalogue = (counted := census(home)).catalogue
    everyone = authorship(directory(home, counted), len(catalogue.keys) + 1)
    return everyone[catalogue.rows_of(keys)]  # a document that has just left gets the empty row
