"""Who is who in the collection, and the user's corrections to that."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy import tomlkit

from penchant.home import Home
from penchant.operations.expertise.collection import (
    Census,
    Evidence,
    census,
    evidence_of,
    required_census,
)
from penchant_filters.experts.catalogue import Catalogue
from penchant_filters.experts.directory import Directory
from penchant_filters.experts.identities import plain
from penchant_profiles.errors import PenchantError
lazy from penchant.config.editing import editing

_NOTABLE = 0.2

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Author:
    name: str
    documents: int
    years: list[int]
    spellings: list[str]
    known_as: list[str]
    """Addresses, ORCID iDs and ids."""
    affiliations: list[str]
    latest: list[Evidence]


def directory(home: Home, counted: Census | None = None) -> Directory:
    counted = counted or census(home)
    return Directory(counted.catalogue, counted.identities, home.config.people.groups)


def required_directory(home: Home, counted: Census) -> Directory:
    require_authors(counted.catalogue, people := directory(home, counted))
    return people


def require_authors(catalogue: Catalogue, people: Directory) -> None:
    if not len(people):
        raise PenchantError(
            "no document of the collection names its authors. Files that name none in their "
            "properties give topics but no people: add a bibliography of them, or mail"
        )
    total = len(catalogue.keys)
    if (unsigned := total - np.count_nonzero(catalogue.author_counts)) > total * _NOTABLE:
        log.warning(f"{unsigned:,} of the {total:,} documents name no author, and credit no one.")


def authors(home: Home, name: str | None, group: str | None, limit: int) -> list[Author]:
    """Those with most documents first. `name` may be a part of one."""
    people = required_directory(home, counted := required_census(home))
    found = np.arange(len(people))
    if name is not None:
        found = np.union1d(people.called(name), people.containing(name)).astype(np.int64)
    if group is not None:
        found = found[np.isin(found, people.group(group))]
    found = found[np.argsort(-people.document_counts[found], kind="stable")[:limit]]
    return [_author(home, counted, people, person, 0) for person in found.tolist()]


def author(home: Home, name: str, latest: int) -> Author:
    people = required_directory(home, counted := required_census(home))
    return _author(home, counted, people, people.person(name), latest)


def merge(home: Home, names: Sequence[str]) -> None:
    people = required_directory(home, required_census(home))
    if len(set(map(people.person, names))) == 1:
        raise PenchantError(f"{' and '.join(map(repr, names))} are one person already")
    handles = [people.handle_for(name) for name in names]
    settings, merged = home.config.people, set(map(plain, handles))
    _save(home, [*settings.same, handles], [h for h in settings.apart if plain(h) not in merged])


def split(home: Home, handle: str) -> None:
    """Undoes the user's merging of it or, if there was none, keeps it from all other spellings."""
    settings, wanted = home.config.people, plain(handle)
    same = [[one for one in handles if plain(one) != wanted] for handles in settings.same]
    if sum(map(len, same)) < sum(map(len, settings.same)):
        return _save(home, [handles for handles in same if len(handles) > 1], settings.apart)
    people = required_directory(home, required_census(home))
    found = people.called(handle) or [people.person(handle)]
    bylines = [byline for person in found for byline in people.bylines_of(person)]
    has_it = [wanted in map(plain, byline.handles) for byline in bylines]
    if all(has_it) or not any(has_it):
        known = ", ".join(dict.fromkeys(repr(one) for line in bylines for one in line.handles))
        cause = "is on all of that person's documents" if any(has_it) else "is not spelled so"
        raise PenchantError(f"{handle!r} {cause}, so it parts nothing; they are known as {known}")
    return _save(home, settings.same, [*settings.apart, handle])


def _save(home: Home, same: Sequence[Sequence[str]], apart: Sequence[str]) -> None:
    with editing(home.paths.config) as document:
        table = document.setdefault("people", tomlkit.table())
        for key, new in {"same": list(map(list, same)), "apart": list(apart)}.items():
            if new != table.get(key, []):
                table[key] = new
    home.reload()


def _author(home: Home, counted: Census, people: Directory, person: int, latest: int) -> Author:
    catalogue, bylines = counted.catalogue, people.bylines_of(person)
    rows = people.rows_of(person)
    rows = rows[np.argsort(-catalogue.written[rows], kind="stable")]
    return Author(
        people.name_of(person),
        len(rows),
        sorted(set(catalogue.years(rows).tolist()) - {0}),
        _distinct([one.name for one in bylines]),
        _distinct([mark for one in bylines for mark in (one.address, one.orcid, one.id)]),
        _distinct([one.affiliation for one in bylines]),
        evidence_of(home, catalogue.keys[rows], latest),
    )


def _distinct(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
