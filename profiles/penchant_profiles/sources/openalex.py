"""OpenAlex: the user's papers, and the titles of their closest co-authors' other papers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from penchant_profiles.document import Document, Kind, Part, Person
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.csl import without_markup
from penchant_profiles.formats.dates import read_date
from penchant_profiles.sources.base import Change, Known, Role, Source, replace_items
from penchant_profiles.sources.http import Service, ServiceError
from penchant_profiles.sources.secrets import configured_secret

MAX_OWN_WORKS = 5000
MAX_COAUTHORS = 25
WORKS_PER_COAUTHOR = 50

_API = "https://api.openalex.org"
_AUTHOR = re.compile(r"(?:^|[/=])(A\d+)/?$", re.I)
_ORCID = re.compile(r"(?:^|[/:])((?:\d{4}-){3}\d{3}[\dX])/?$", re.I)
_PLACEHOLDERS = {"", "A9999999999", "A5317838346"}  # "unknown" and "deleted"
_TITLE_FIELDS = "id,title,publication_date,publication_year,authorships"
_Work = dict[str, Any]


class OpenAlexSource(Source):
    @classmethod
    def resolve(cls, target: str) -> str:
        """Several ids may be given, with commas: OpenAlex often splits one person in two."""
        ids = [
            _AUTHOR.search(part) or _ORCID.search(part) for part in target.replace(",", " ").split()
        ]
        if not ids or not all(ids):
            raise PenchantError(
                f"{target!r} is neither an OpenAlex author id (A5023888391) nor an ORCID iD; "
                "look yourself up at openalex.org"
            )
        return ",".join(match[1].upper() for match in ids if match)

    def connect(self) -> closing[Service]:
        base_url = self.settings.base_url or _API
        return closing(Service("OpenAlex", base_url, configured_secret(self.settings)))

    def author_ids(self, service: Service) -> set[str]:
        return {_author_id(service, one) for one in self.resolve(self.settings.target).split(",")}

    def changes(self, known: Known) -> Iterator[Change]:
        with self.connect() as service:
            me = self.author_ids(service)
            fields = f"{_TITLE_FIELDS},abstract_inverted_index,primary_location"
            own = _works(service, "|".join(sorted(me)), fields, MAX_OWN_WORKS)
            if not own:
                raise PenchantError(
                    f"OpenAlex lists no works by {self.settings.target}; anything learned is kept"
                )
            yield from replace_items("own", _documents(own, me), Role.OWN, known)
            joint = Counter(author for work in own for author in _authors(work))
            closest = [
                author for author, _ in joint.most_common() if author not in me | _PLACEHOLDERS
            ]
            theirs = [
                work
                for author in closest[:MAX_COAUTHORS]
                for work in _works(service, author, _TITLE_FIELDS, WORKS_PER_COAUTHOR)
                if me.isdisjoint(_authors(work))
            ]
            yield from replace_items("network", _documents(theirs, me), Role.NETWORK, known)


def _author_id(service: Service, given: str) -> str:
    """Asking for an author also follows OpenAlex's merging of duplicates."""
    try:
        author = service.get(f"/authors/{given if given.startswith('A') else f'orcid:{given}'}")
    except ServiceError as error:
        if error.status == 404:
            raise PenchantError(f"OpenAlex knows no author {given}") from None
        raise
    return _short(author.get("id")) or given


def _works(service: Service, authors: str, fields: str, limit: int) -> list[_Work]:
    def pages() -> Iterator[_Work]:
        query = {
            "filter": f"authorships.author.id:{authors}",
            "select": fields,
            "sort": "publication_date:desc",
            "per_page": str(min(limit, 100)),
        }
        cursor = "*"
        while cursor:
            page = service.get("/works", query | {"cursor": cursor})
            yield from (results := page.get("results") or [])
            cursor = (page.get("meta") or {}).get("next_cursor") or "" if results else ""

    return list(islice(pages(), limit))


def _authors(work: _Work) -> dict[str, str]:
    authors = (authorship.get("author") or {} for authorship in work.get("authorships") or [])
    return {_short(one.get("id")): without_markup(one.get("display_name")) for one in authors}


def _documents(works: list[_Work], me: Collection[str]) -> Iterator[Document]:
    for work in works:
        title, abstract = without_markup(work.get("title")), _abstract(work)
        venue = (work.get("primary_location") or {}).get("source") or {}
        date = work.get("publication_date") or work.get("publication_year") or ""
        if title or abstract:
            yield Document(
                kind=Kind.PAPER,
                id=str(work.get("id")),
                title=title,
                text=abstract,
                people=tuple(
                    Person(name, part=Part.USER if author in me else Part.AUTHOR)
                    for author, name in _authors(work).items()
                ),
                venue=without_markup(venue.get("display_name")),
                written=read_date(str(date)),
            )


def _abstract(work: _Work) -> str:
    index = work.get("abstract_inverted_index") or {}
    placed = sorted((position, word) for word, positions in index.items() for position in positions)
    return without_markup(" ".join(word for _, word in placed)).removeprefix("Abstract ")


def _short(url: str | None) -> str:
    return (url or "").rpartition("/")[2]
