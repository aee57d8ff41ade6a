"""The people of a collection."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cached_property
from itertools import filterfalse

import numpy as np

from penchant_filters.experts.catalogue import Catalogue
from penchant_filters.experts.identities import Byline, plain
from penchant_filters.experts.names import read_name
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Indices, Mask
from penchant_profiles.text.words import fold, normalise

_SHOWN = 6
_PUBLIC_MAIL = re.compile(
    r"(?:gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|mac|gmx|web|proton"
    r"|protonmail|fastmail|posteo|yandex|qq|163|126)(?:\.com?)?\.\w+$"
)


class Directory:
    """People are numbered from 0. A number holds for this directory only."""

    def __init__(
        self, catalogue: Catalogue, identities: Indices, groups: Mapping[str, Collection[str]]
    ) -> None:
        self._catalogue, self._groups = catalogue, groups
        roots, self.owners = np.unique(identities, return_inverse=True)
        """The person of each byline."""
        self._size = len(roots)
        rows = np.repeat(np.arange(len(catalogue.keys)), catalogue.author_counts)
        pairs = np.sort(rows * self._size + self.owners[catalogue.byline_places])
        self.rows, self.authors = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], self._size or 1)
        """Each authorship's row in the catalogue, ascending, and its person."""

    def __len__(self) -> int:
        return self._size

    def authorships(self, is_wanted: Mask) -> tuple[Indices, Indices]:
        """Of some of the catalogue's documents: the row and the person of each."""
        is_theirs = is_wanted[self.rows]
        return self.rows[is_theirs], self.authors[is_theirs]

    def mask(self, people: Collection[int]) -> Mask:
        is_one = np.zeros(self._size, np.bool_)
        is_one[list(people)] = True
        return is_one

    def rows_of_any(self, is_wanted: Mask) -> Indices:
        """Of some people, each once and ascending."""
        rows = self.rows[is_wanted[self.authors]]
        return rows[np.diff(rows, prepend=-1) > 0]

    def rows_of(self, person: int) -> Indices:
        order, starts = self._authorships_by_person
        return self.rows[order[starts[person] : starts[person + 1]]]

    def bylines_of(self, person: int) -> list[Byline]:
        """The most used first."""
        order, starts = self._bylines_by_person
        places = order[starts[person] : starts[person + 1]].tolist()
        return [self._catalogue.bylines[place] for place in places]

    def home_of(self, person: int) -> str:
        """Their usual affiliation, or else a mail domain that is not open to everyone."""
        bylines = self.bylines_of(person)
        domains = (one.address.partition("@")[2] for one in bylines)
        homes = [*(one.affiliation for one in bylines), *filterfalse(_PUBLIC_MAIL.match, domains)]
        return next(filter(None, homes), "")

    def name_of(self, person: int) -> str:
        """As the documents most often give it, in full if any does."""
        bylines = self.bylines_of(person)
        named = [one.name for one in bylines if one.name and "@" not in one.name]
        if len(named) > 1:
            named.sort(key=lambda name: not read_name(name).is_full)
        return named[0] if named else bylines[0].handles[0]

    def mark_of(self, person: int) -> str:
        """What tells them from a namesake, if anything does."""
        marks = (one.orcid or one.address or one.id for one in self.bylines_of(person))
        return next(filter(None, marks), "")

    def called(self, handle: str) -> list[int]:
        """Everyone who has this name in any order, or this address or id."""
        wanted, name = plain(handle), read_name(handle.strip())
        if exact := self._by_handle.get(wanted):
            return sorted(exact)
        slug = "-".join([*name.given, name.family])
        return sorted(
            {
                int(self.owners[place])
                for place, one in enumerate(self._catalogue.bylines)
                if name.family in plain(one.name)
                and (read_name(one.name) == name or one.name == slug)
            }
        )

    def containing(self, text: str) -> list[int]:
        """Everyone with a name or an address that has all of these words."""
        words = set(_words(text))
        found = (people for one, people in self._by_handle.items() if words <= set(_words(one)))
        return sorted(set[int]().union(*found)) if words else []

    def beginning(self, text: str) -> Indices:
        """Everyone with a name or an address in which each of these words begins a word."""
        places = list(range(len(self._searchable)))
        for word in _words(text):
            begins = re.compile(rf"(?<![^\W_]){word}").search
            places = [at for at in places if word in (one := self._searchable[at]) and begins(one)]
        return np.unique(self.owners[places])

    def fitting(self, name: str) -> list[int]:
        return self.called(name) or self.containing(name)

    def person(self, name: str) -> int:
        people = self.fitting(name)
        if len(people) == 1:
            return people[0]
        if not people:
            close = get_close_matches(plain(name), self._by_handle, n=1, cutoff=0.8)
            meant = [self.name_of(min(self._by_handle[one])) for one in close]
            advice = f"did you mean {meant[0]!r}?" if meant else "`penchant people` lists them"
            raise PenchantError(f"no author in the collection is called {name!r}; {advice}")
        people.sort(key=lambda person: -self.document_counts[person])
        shown = [f"{self.name_of(one)} {self.mark_of(one)}".strip() for one in people[:_SHOWN]]
        more = "; ..." * (len(people) > _SHOWN)
        raise PenchantError(
            f"{name!r} fits {len(people)} people: {'; '.join(shown)}{more}. "
            "Give the full name, an address or an id"
        )

    def handle_for(self, name: str) -> str:
        """What the config can call the person by: the name, if it is written so anywhere."""
        if plain(name) in self._by_handle:
            return name
        return self.mark_of(person := self.person(name)) or self.name_of(person)

    def group(self, name: str) -> list[int]:
        """One of the config's, or everyone with these words in an affiliation or a mail domain."""
        for label, members in self._groups.items():
            if plain(label) == plain(name):
                try:
                    return sorted(set(map(self.person, members)))
                except PenchantError as error:
                    raise PenchantError(f"people.groups.{label}: {error}") from None
        wanted = f" {' '.join(_words(name))} "
        places = [
            place
            for home, theirs in self._by_home.items()
            if wanted in f" {' '.join(_words(home))} "
            for place in theirs
        ]
        if not places:
            known = f" (it has {', '.join(self._groups)})" if self._groups else ""
            raise PenchantError(
                f"{name!r} is no group of the config{known}, and in no author's affiliation "
                "or mail domain"
            )
        return sorted(set(self.owners[places].tolist()))

    @cached_property
    def document_counts(self) -> Indices:
        return np.bincount(self.authors, minlength=self._size)

    @cached_property
    def _authorships_by_person(self) -> tuple[Indices, Indices]:
        # Several times as fast as a stable argsort.
        order = np.sort(self.authors << 32 | np.arange(len(self.authors))) & 0xFFFF_FFFF
        return order, np.append(0, self.document_counts.cumsum())

    @cached_property
    def _bylines_by_person(self) -> tuple[Indices, Indices]:
        uses = np.bincount(self._catalogue.byline_places, minlength=len(self.owners))
        order = np.lexsort((-uses, self.owners))
        return order, np.searchsorted(self.owners[order], np.arange(self._size + 1))

    @cached_property
    def _by_home(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for place, one in enumerate(self._catalogue.bylines):
            if one.affiliation or one.address:
                for home in filter(None, [one.affiliation, one.address.partition("@")[2]]):
                    found[home].append(place)
        return found

    @cached_property
    def _searchable(self) -> list[str]:
        return [fold(normalise(f"{one.name} {one.address}")) for one in self._catalogue.bylines]

    @cached_property
    def _by_handle(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for byline, person in zip(self._catalogue.bylines, self.owners.tolist(), strict=True):
            for handle in byline.handles:
                found[plain(handle)].add(person)
        return dict(found)


def search_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _words(text: str) -> list[str]:
    return search_words(plain(text))
