"""Who wrote each document of the collection, when and where, as columns."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from penchant_filters.experts.identities import Byline
from penchant_filters.experts.robots import is_robot
from penchant_profiles.text.terms import Floats, Indices, Mask

_YEAR = 365.25 * 86_400


class Card(NamedTuple):
    key: int
    written: float | None
    thread: int
    """0 for anything but mail."""
    is_reply: bool
    is_overview: bool
    venue: str
    bylines: list[Byline]


class Catalogue(Struct, frozen=True):
    """One row for each document."""

    keys: Indices
    written: Floats
    """NaN if unknown."""
    threads: Indices
    is_reply: Mask
    is_overview: Mask
    venue_places: Indices
    author_counts: Indices
    byline_places: Indices
    """Every row's authors, laid end to end."""
    venues: list[str]
    bylines: list[Byline]
    is_robot: Mask
    """For each of `bylines`. Telling takes too long to leave to a question."""

    @classmethod
    def empty(cls) -> Self:
        none, no_flags = np.zeros(0, np.int64), np.zeros(0, np.bool_)
        return cls(none, np.zeros(0), none, no_flags, no_flags, none, none, none, [], [], no_flags)

    @property
    def is_mail(self) -> Mask:
        is_mail: Mask = self.threads != 0
        return is_mail

    def years(self, rows: Indices) -> Indices:
        """0 if unknown."""
        written = self.written[rows]
        years = np.nan_to_num(written).astype("datetime64[s]").astype("datetime64[Y]")
        return np.where(np.isnan(written), 0, years.astype(np.int64) + 1970)

    def ages(self, rows: Indices) -> Floats:
        """In years before the newest document. One without a date is of middling age."""
        if not len(dates := self.written[~np.isnan(self.written)]):
            return np.zeros(len(rows))
        ages: Floats = (dates.max() - np.nan_to_num(self.written[rows], nan=dates.mean())) / _YEAR
        return ages

    def named_in(self, is_wanted: Mask) -> set[Byline]:
        return {self.bylines[place] for place in self.byline_places_in(is_wanted).tolist()}

    def byline_places_in(self, is_wanted: Mask) -> Indices:
        """Each once."""
        places = self.byline_places[np.repeat(is_wanted, self.author_counts)]
        return np.flatnonzero(np.bincount(places))

    def signatures(self) -> tuple[Indices, Indices]:
        """For each of `byline_places`: its document's key, and its position among the authors.
        Unlike a place or a person's number, these two mean the same in a later catalogue."""
        starts = np.repeat(self.author_starts(), self.author_counts)
        return np.repeat(self.keys, self.author_counts), np.arange(len(starts)) - starts

    def author_starts(self) -> Indices:
        """Where each row begins in `byline_places`."""
        starts: Indices = self.author_counts.cumsum() - self.author_counts
        return starts

    def rows_of(self, keys: Indices) -> Indices:
        """-1 for a key that is not in it."""
        rows = np.full(max(self.keys.max(initial=0), keys.max(initial=0)) + 1, -1)
        rows[self.keys] = np.arange(len(self.keys))
        found: Indices = rows[keys]
        return found

    def plus(self, cards: Iterable[Card]) -> Catalogue:
        if not (added := list(cards)):
            return self
        venues = {venue: place for place, venue in enumerate(self.venues)}
        bylines = {byline: place for place, byline in enumerate(self.bylines)}
        authors = [bylines.setdefault(one, len(bylines)) for card in added for one in card.bylines]
        robots = [is_robot(one.name, one.address) for one in list(bylines)[len(self.bylines) :]]
        return Catalogue(
            np.append(self.keys, [card.key for card in added]),
            np.append(self.written, np.array([card.written for card in added], np.float64)),
            np.append(self.threads, [card.thread for card in added]),
            np.append(self.is_reply, [card.is_reply for card in added]),
            np.append(self.is_overview, [card.is_overview for card in added]),
            np.append(self.venue_places, [venues.setdefault(c.venue, len(venues)) for c in added]),
            np.append(self.author_counts, [len(card.bylines) for card in added]),
            np.append(self.byline_places, np.array(authors, np.int64)),
            list(venues),
            list(bylines),
            np.append(self.is_robot, np.array(robots, np.bool_)),
        )

    def only(self, is_kept: Mask) -> Catalogue:
        """No name stays that only the others had."""
        if is_kept.all():
            return self
        venues, venue_places = np.unique(self.venue_places[is_kept], return_inverse=True)
        authors = self.byline_places[np.repeat(is_kept, self.author_counts)]
        bylines, byline_places = np.unique(authors, return_inverse=True)
        return Catalogue(
            self.keys[is_kept],
            self.written[is_kept],
            self.threads[is_kept],
            self.is_reply[is_kept],
            self.is_overview[is_kept],
            venue_places,
            self.author_counts[is_kept],
            byline_places,
            [self.venues[place] for place in venues.tolist()],
            [self.bylines[place] for place in bylines.tolist()],
            self.is_robot[bylines],
        )
