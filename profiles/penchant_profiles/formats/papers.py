"""A paper as a scholarly database lists it, with ids that tell its authors from namesakes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from penchant_profiles.document import Document, Kind, Part, Person, digest
from penchant_profiles.formats.dates import read_date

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

    def document(self, me: Collection[str] = ()) -> Document:
        return Document(
            kind=Kind.PAPER,
            id=self.id or digest(self.title),
            title=self.plain_title,
            text=_HEADING.sub("", self.abstract),
            people=tuple(
                author.person(Part.USER if author.id in me else Part.AUTHOR)
                for author in self.authors
                if author.name
            ),
            venue=self.venue,
            written=read_date(self.date) if self.date[:4].isdigit() and self.date[3:] else None,
        )


def orcid_in(text: str) -> str:
    """Also of `https://orcid.org/...`."""
    found = re.search(ORCID_ID, text.upper()) if text else None
    return found[0] if found else ""


def documents(papers: Iterable[Paper]) -> list[Document]:
    return [paper.document() for paper in papers if paper.title]


def own_documents(papers: Iterable[Paper], me: Collection[str]) -> list[Document]:
    """One to a title, though it be listed as a preprint and in three journals."""
    fullest_last = sorted(papers, key=lambda paper: (len(paper.abstract), paper.date, paper.id))
    by_title = {paper.plain_title.casefold() or paper.abstract: paper for paper in fullest_last}
    return [paper.document(me) for title, paper in by_title.items() if title]


def latest_of_each(
    authors: Collection[str], papers: Iterable[Paper], count: int, but: Collection[Paper]
) -> list[Paper]:
    """Up to `count` papers by each author. Another version of one in `but` is left out too."""
    left_out = {key for paper in but for key in _keys(paper)}
    taken, latest = Counter[str](), []
    for paper in sorted(papers, key=lambda paper: (paper.date, paper.id), reverse=True):
        theirs = [one for one in paper.author_ids if one in authors]
        if left_out.isdisjoint(_keys(paper)) and any(taken[one] < count for one in theirs):
            taken.update(theirs)
            left_out.update(_keys(paper))
            latest.append(paper)
    return latest


def _keys(paper: Paper) -> set[str]:
    return {paper.id, paper.plain_title.casefold()} - {""}
