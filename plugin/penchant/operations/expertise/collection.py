"""The documents that expertise is mined from, and the two caches that make them quick to ask.

The keeper saves the caches. A reader makes up in memory for whatever has changed since.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from penchant.caches.records import read_record, write_record
from penchant.home import Home
from penchant.operations.models.vectors import vectors_for
from penchant.store.collection import cards, keys_in
from penchant.store.store import Counter
from penchant_filters.experts.catalogue import Catalogue
from penchant_filters.experts.identities import identify
from penchant_filters.experts.library import Library
from penchant_filters.experts.postings import Postings
from penchant_profiles.errors import PenchantError
from penchant_profiles.model.copies import repeats
from penchant_profiles.text.analyser import bare_subject
from penchant_profiles.text.terms import Indices, without

_CENSUS, _POSTINGS = "census.bin", "postings.bin"
_UNPOSTED = 500  # documents that a reader may have to post for itself
_BULK = 5000
_BATCH = 500
_CARDS = 25_000
_POSTED_AT_ONCE = 25_000
_IN_A_THREAD = 3
_NONE = np.zeros(0, np.int64)


class Census(Struct, frozen=True):
    stamp: str
    corrections: str
    """The user's, that the identities follow."""
    last_key: int
    stored: Indices
    """The sources' keys, with those of bulk mail and of repeats."""
    listed: Indices
    repeated: Indices
    """The keys of what may be a paper, and of those that are another's copy."""
    catalogue: Catalogue
    identities: Indices


@dataclass(frozen=True, slots=True)
class Evidence:
    id: str
    title: str
    year: int | None
    venue: str


def collection_keys(home: Home) -> list[int]:
    """Of the sources used for `experts`: each paper once, and no bulk mail. Ascending."""
    return sorted(census(home).catalogue.keys.tolist())


def census(home: Home) -> Census:
    return _updated(home, saved_census(home))


def require_sources(home: Home) -> None:
    if not home.config.feeding("experts"):
        raise PenchantError(
            "no source is used for experts: add mail or a bibliography, "
            "or any other source with `--use experts`"
        )


def require_documents(home: Home, catalogue: Catalogue) -> None:
    require_sources(home)
    if not len(catalogue.keys):
        raise PenchantError("the sources used for experts have no documents yet: `penchant sync`")


def required_census(home: Home) -> Census:
    require_documents(home, (found := census(home)).catalogue)
    return found


def library(home: Home, catalogue: Catalogue) -> Library:
    saved = _saved_postings(home)
    parts = [saved, _postings(home, without(catalogue.keys, saved.keys))]
    return Library(catalogue, parts, partial(vectors_for, home))


def evidence_of(home: Home, keys: Indices, count: int) -> list[Evidence]:
    """The first of these documents, and of a thread only one."""
    found: dict[str, Evidence] = {}
    for _, one in home.store.documents.read(keys[: _IN_A_THREAD * count].tolist()):
        title = " ".join(one.heading.split())
        year = None if one.written is None else time.gmtime(one.written).tm_year
        found.setdefault(bare_subject(title).strip(), Evidence(one.id, title, year, one.venue))
    return list(found.values())[:count]


def keep_collection(home: Home, apart: Callable[[Callable[[Home], None]], None]) -> None:
    """For the holder of the lock. No name or word of a deleted document is left.
    Bulk work is given to `apart`, which sees that its memory is given back."""
    saved = saved_census(home)
    if not saved.stamp and not home.config.feeding("experts"):
        return
    if home.store.documents.last_key() - saved.last_key > _BULK:
        apart(_save)
        return
    found, postings = _updated(home, saved), _saved_postings(home)
    if not _are_due(postings, found.catalogue):
        if found is not saved:
            _write(home, _CENSUS, found)
    elif len(found.stored) + len(postings.keys) > _BULK:
        apart(_save)
    else:
        _save(home)


def _save(home: Home) -> None:
    found, saved = census(home), _saved_postings(home)
    postings = saved.only(found.catalogue.rows_of(saved.keys) >= 0)
    for keys in _batches(without(found.catalogue.keys, saved.keys), _POSTED_AT_ONCE):
        postings = postings.plus(_postings(home, np.array(keys, np.int64)))
    _write(home, _POSTINGS, postings)
    _write(home, _CENSUS, found)


def _write(home: Home, name: str, record: Struct) -> None:
    with home.staging() as staging:
        write_record(home.cache / name, record, staging)


def _are_due(postings: Postings, catalogue: Catalogue) -> bool:
    has_deleted = (catalogue.rows_of(postings.keys) < 0).any()
    return bool(has_deleted) or len(catalogue.keys) - len(postings.keys) > _UNPOSTED


def _updated(home: Home, old: Census) -> Census:
    new = old if (stamp := _stamp(home)) == old.stamp else _with_documents(home, old, stamp)
    bylines, corrections = new.catalogue.bylines, _corrections(home)
    if corrections == old.corrections and bylines == old.catalogue.bylines:
        return new
    identities = identify(bylines, home.config.people.same, home.config.people.apart)
    return replace(new, corrections=corrections, identities=np.array(identities, np.int64))


def _with_documents(home: Home, old: Census, stamp: str) -> Census:
    database, listings = home.store.database, home.store.documents.listings
    stored = keys_in(database, home.config.feeding("experts"))
    fresh, kept = without(stored, old.stored), old.listed[np.isin(old.listed, stored)]
    listed, repeated = old.listed, old.repeated
    if (papers := listings(fresh.tolist())) or len(kept) < len(listed):
        papers = listings(kept.tolist()) + papers
        listed = np.array([one.key for one in papers], np.int64)
        repeated = np.array([one.key for one in repeats(papers)], np.int64)
    wanted = without(stored, repeated)
    added = without(wanted, without(old.stored, old.repeated))
    catalogue = old.catalogue.only(np.isin(old.catalogue.keys, wanted))
    for batch in _batches(added, _CARDS):
        catalogue = catalogue.plus(cards(database, batch, time.time()))
    last_key = home.store.documents.last_key()
    return Census(
        stamp, old.corrections, last_key, stored, listed, repeated, catalogue, old.identities
    )


def _stamp(home: Home) -> str:
    return repr((home.store.get(Counter.REVISION), home.config.feeding("experts")))


def _corrections(home: Home) -> str:
    return repr((home.config.people.same, home.config.people.apart))


def saved_census(home: Home) -> Census:
    saved = read_record(home.cache / _CENSUS, Census)
    return saved or Census("", "", 0, _NONE, _NONE, _NONE, Catalogue.empty(), _NONE)


def _saved_postings(home: Home) -> Postings:
    return read_record(home.cache / _POSTINGS, Postings) or Postings.of([])


def _postings(home: Home, keys: Indices) -> Postings:
    return Postings.of(vectors_for(home, batch) for batch in _batches(keys, _BATCH))


def _batches(keys: Indices, size: int) -> Iterator[list[int]]:
    return (keys[start : start + size].tolist() for start in range(0, len(keys), size))
