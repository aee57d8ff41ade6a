"""How far the topics are from the documents, and the mining that the page starts for that."""

import time
from dataclasses import dataclass

import numpy as np

from penchant.caches.topics import TopicCache
from penchant.home import Home
from penchant.operations.errands import Known, errand, queue
from penchant.operations.expertise.mining import Method, cached, settings_stamp
from penchant.operations.expertise.panorama import Panorama
from penchant.operations.jobs import Job

_STALE_SHARE = 0.05
_STALE_SECONDS = 86_400
_REST_SECONDS = 0.001  # for each document, so that a long sync does not keep mining going


@dataclass(frozen=True, slots=True)
class Progress:
    is_mining: bool
    read: int
    total: int
    changes: int
    """Documents that came or went since the topics were mined."""
    error: str | None


def keep_up(view: Panorama, *, lacks_words: bool = False) -> Progress:
    """Asks the daemon for topics when there are none, or they are stale.
    `lacks_words`: a topic has lost its spellings, with the documents that they came from."""
    home, atlas, total = view.home, view.atlas, len(view.catalogue.keys)
    kept = int(np.count_nonzero(view.rows_of(atlas.keys) >= 0)) if atlas else 0
    changes = total + len(atlas.keys) - 2 * kept if atlas else 0
    is_due = not atlas or not view.mined or atlas.settings != settings_stamp(home)
    if atlas and (age := time.time() - atlas.mined) >= _REST_SECONDS * total:
        is_due |= lacks_words or is_stale(changes, total, age)
    if is_due and total and not _mining(home).failure:
        start_mining(home)
    _, is_mining, failure = _mining(home)
    read = cached(home, TopicCache.count) if is_mining else 0
    return Progress(is_mining, min(read or 0, total), total, changes, failure)


def start_mining(home: Home) -> None:
    if not _mining(home).is_coming:
        queue(home, Job.MINE, Method.DEFAULT)


def is_stale(changes: int, total: int, age: float) -> bool:
    return changes > (0 if age > _STALE_SECONDS else _STALE_SHARE * total)


def _mining(home: Home) -> Known[object]:
    return errand(home, Job.MINE, Method.DEFAULT).known
