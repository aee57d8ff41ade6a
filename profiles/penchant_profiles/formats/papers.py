"""A paper as a scholarly database lists it, with ids that tell its authors from namesakes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from penchant_profiles.document import Document, Kind, Part, Person, digest
from penchant_profiles.formats.dates import read_date
from penchant_profiles.model.copies import repeats
from penchant_profiles.model.listing import Listing

ORCID_ID = r"(?:\d{4}-){3}\d{3}[\dX]"
_HEADING = re.compile(r"^(?:Abstract|ABSTRACT)[:.]? (?=[A-Z])")  # not "Abstract algebra is"
_MEETING_ABSTRACT = re.compile(r"^Abstract [A-Z-]{0,6}\d[\w-]{0,12}: ")


class Author(NamedTuple):
    id: str
    name: str
    affiliation: str = ""
    orcid: str = ""

    def person(self, part: Part) -> Person:
        """Where a database has no id, the name stands in for one."""
        known_as = "" if self.id.startswith(self.name) or orcid_in(self.id) else self.id
        orcid = orcid_in(self.orcid or self.id)
        return Person(self.name, "", part, orcid, known_as, self.affiliation)


@dataclass(frozen=True, slots=True)
class Paper:
    id: str
    title: str
    authors: tuple[Author, ...] = ()
    venue: str = ""
    date: str = ""
    """The year, then perhaps the month and day."""
    abstract: str = ""

    @property
    def author_ids(self) -> list[str]:
        return list(dict.fromkeys(author.id for author in self.authors))

    @property
    def plain_title(self) -> str:
        return _MEETING_ABSTRACT.sub("", self.title).removesuffix(".")

    @property
    def written(self) -> float | None:
        return read_date(self.date) if self.date[:4].isdigit() and self.date[3:] else None

    def people(self, me: Collection[str]) -> tuple[Person, ...]:
        named = (author for author in self.authors if author.name)
        return tuple(one.person(Part.USER if one.id in me else Part.AUTHOR) for one in named)

    def document(self, me: Collection[str] = ()) -> Document:
        return Document(
            kind=Kind.PAPER,
            id=self.id or digest(self.title),
            title=self.plain_title,
            text=_HEADING.sub("", self.abstract),
            people=self.people(me),
            venue=self.venue,
            written=self.written,
        )


def orcid_in(text: str) -> str:
    """Also of `https://orcid.org/...`."""
    found = re.search(ORCID_ID, text.upper()) if text else None
    return found[0] if found else ""


def documents(papers: Iterable[Paper]) -> list[Document]:
    return [paper.document() for paper in papers if paper.title]


def own_documents(papers: Iterable[Paper], me: Collection[str]) -> list[Document]:
    """Each once, though it be listed as a preprint and in three journals."""
    fullest_first = sorted(
        (paper for paper in papers if paper.plain_title or paper.abstract),
        key=lambda paper: (len(paper.abstract), paper.date, paper.id),
        reverse=True,
    )
    return [paper.document(me) for paper in reversed(_distinct(fullest_first, me=me))]


def latest_of_each(
    authors: Collection[str], papers: Iterable[Paper], count: int, but: Collection[Paper]
) -> list[Paper]:
    """Up to `count` papers by each author. Another version of one in `but` is left out too."""
    theirs = (paper for paper in papers if any(one in authors for one in paper.author_ids))
    latest_first = sorted(theirs, key=lambda paper: (paper.date, paper.id), reverse=True)
    taken, latest = Counter[str](), []
    for paper in _distinct(latest_first, but):
        wanted = [one for one in paper.author_ids if one in authors]
        if any(taken[one] < count for one in wanted):
            taken.update(wanted)
            latest.append(paper)
    return latest


def _distinct(
    papers: Sequence[Paper], but: Collection[Paper] = (), me: Collection[str] = ()
) -> list[Paper]:
    """The first version of each, if none is in `but`."""
    everything = [*but, *papers]
    # A service gathers its entries from many places, so each is a source of its own.
    listings = [
        Listing(
            str(n),
            n,
            one.plain_title or one.abstract,
            0,
            one.written,
            True,
            partial(one.people, me),
        )
        for n, one in enumerate(everything)
    ]
    repeated = {listing.key for listing in repeats(listings)}
    first = dict[str, int]()
    return [
        one
        for n, one in enumerate(everything)
        if first.setdefault(one.id or f" {n}", n) == n and n >= len(but) and n not in repeated
    ]
