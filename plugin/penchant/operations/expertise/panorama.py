"""The collection with its people, words and topics, ready for questions."""

import threading
from contextlib import suppress
from functools import cached_property

import numpy as np

from penchant.home import Home
from penchant.operations.expertise.atlas import Atlas, read_atlas
from penchant.operations.expertise.collection import Census, census, library, saved_census
from penchant.operations.expertise.mining import Mined, last_mined
from penchant.operations.expertise.people import directory
from penchant.operations.memory import give_back
from penchant_filters.experts.directory import Directory
from penchant_filters.experts.library import Library
from penchant_filters.experts.voting import heard
from penchant_profiles.document import digest
from penchant_profiles.text.terms import Floats, Indices, Mask

_HELD_SECONDS = 180
_POSITIONS = 100_000
_CHECKED = 200


class Panorama:
    """Each part is read by its first use. Documents are rows of the catalogue."""

    def __init__(self, home: Home, counted: Census) -> None:
        self.home, self._census, self.catalogue = home, counted, counted.catalogue

    @cached_property
    def atlas(self) -> Atlas | None:
        return read_atlas(self.home)

    @cached_property
    def mined(self) -> Mined | None:
        return last_mined(self.home)

    @cached_property
    def people(self) -> Directory:
        return directory(self.home, self._census)

    @cached_property
    def texts(self) -> Library:
        return library(self.home, self.catalogue)

    @cached_property
    def is_heard(self) -> Mask:
        return heard(self.catalogue, self.people, self.home.config.me)

    @cached_property
    def document_order(self) -> Indices:
        """By the sums of their topics' ranks. Those without any follow, the last stored first."""
        ranked = self.rows_of(self.atlas.ranked) if self.atlas else np.zeros(0, np.int64)
        is_left = np.ones(len(self.catalogue.keys), np.bool_)
        is_left[ranked := ranked[ranked >= 0]] = False
        return np.append(ranked, np.flatnonzero(is_left)[::-1])

    @cached_property
    def person_sums(self) -> Floats:
        sums = np.zeros(len(self.people))
        if self.atlas:
            then, now = self._signers(self.atlas)
            sums[now] = self.atlas.person_sums[then]
        return sums

    @cached_property
    def groups(self) -> dict[str, set[int]]:
        """The config's, less the members whom the atlas does not know."""
        groups = {label: set[int]() for label in self.home.config.people.groups}
        if groups and self.atlas:
            then, now = self._signers(self.atlas)
            for label, names in self.home.config.people.groups.items():
                members = [self.atlas.members.get(digest(name), -1) for name in names]
                groups[label].update(np.unique(now[np.isin(then, members)]).tolist())
        return groups

    def strangers(self, group: str) -> list[str]:
        """Its members who fit no one or several."""
        names, known = self.home.config.people.groups.get(group, ()), self.atlas
        return [name for name in names if known and known.members.get(digest(name)) == -1]

    def rows_of(self, keys: Indices) -> Indices:
        """-1 for a key that is not in the catalogue."""
        return self._rows.take(keys, mode="clip")

    def id_of(self, person: int) -> int:
        """Their first signature. It outlasts their number, and tells nothing of their name."""
        row = self.people.rows_of(person)[0]
        position = int(np.argmax(self._authors(row) == person))
        return int(self.catalogue.keys[row]) * _POSITIONS + position

    def person_with(self, id: int) -> int | None:
        key, position = divmod(id, _POSITIONS)
        [row] = self.rows_of(np.array([key]))
        if row < 0 or position >= self.catalogue.author_counts[row]:
            return None
        return person if self.is_still_stored(person := int(self._authors(row)[position])) else None

    def is_still_stored(self, person: int) -> bool:
        """The store forgets a deleted document's author before the keeper has saved that."""
        keys = self.catalogue.keys[self.people.rows_of(person)[-_CHECKED:]]
        return bool(self.home.store.documents.sizes(keys.tolist()))

    def authors_of(self, row: int) -> list[int]:
        """In the document's own order."""
        return list(dict.fromkeys(self._authors(row).tolist()))

    def _authors(self, row: int) -> Indices:
        places = self.catalogue.byline_places[self._starts[row] :]
        return self.people.owners[places[: self.catalogue.author_counts[row]]]

    @cached_property
    def _rows(self) -> Indices:
        return self.catalogue.rows_of(np.arange(self.catalogue.keys.max(initial=0) + 2))

    @cached_property
    def _starts(self) -> Indices:
        return self.catalogue.author_starts()

    def _signers(self, atlas: Atlas) -> tuple[Indices, Indices]:
        """For each signature that is left, its person by the atlas's numbers and by today's."""
        is_left = (rows := self.rows_of(atlas.signed)) >= 0
        places = self._starts[rows[is_left]] + atlas.positions[is_left]
        return atlas.signers[is_left], self.people.owners[self.catalogue.byline_places[places]]


class _Lookout:
    """Keeps a panorama from one request to the next, and lets go of its memory after a while."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: tuple[object, Panorama] | None = None
        self._timer: threading.Timer | None = None

    def panorama(self, home: Home) -> Panorama:
        with self._lock:
            version = home, home.config, _versions(home)
            if not self._held or self._held[0] != version:
                self._held = None  # two at once would double the memory
                self._held = version, Panorama(home, saved_census(home))
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_HELD_SECONDS, self._let_go)
            self._timer.daemon = True
            self._timer.start()
            return self._held[1]

    def _let_go(self) -> None:
        with self._lock:
            self._held = None
        give_back()


_lookout = _Lookout()


def panorama(home: Home, *, is_exact: bool = False) -> Panorama:
    """As the keeper last saved it, so that a request waits for nothing. An exact one makes up for
    the documents and corrections since, which during a sync can take seconds."""
    return Panorama(home, census(home)) if is_exact else _lookout.panorama(home)


def _versions(home: Home) -> set[tuple[int, int]]:
    found = set()
    for path in home.cache.glob("*.bin"):
        with suppress(FileNotFoundError):
            found.add(((status := path.stat()).st_ino, status.st_mtime_ns))
    return found
