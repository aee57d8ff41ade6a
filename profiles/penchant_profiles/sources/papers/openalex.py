"""OpenAlex: the user's papers, and the titles of their closest co-authors' other papers."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from msgspec import Struct

from penchant_profiles.document import Document
from penchant_profiles.formats.csl import without_markup
from penchant_profiles.formats.papers import ORCID_ID, Author, Paper, documents, own_documents
from penchant_profiles.sources.base import Known, Role
from penchant_profiles.sources.http import Params, Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.papers.scholarly import (
    MAX_OWN_WORKS,
    WORKS_PER_COAUTHOR,
    OwnPapers,
    ids_in,
)
from penchant_profiles.sources.people import MAX_CANDIDATES, Candidate, FindsPeople
from penchant_profiles.sources.sections import Section

_ID = re.compile(rf"(?:^|[/=:])(A\d+|{ORCID_ID})/?$", re.I)
_PLAINLY_OPENALEX = re.compile(r"(?:https?://)?(?:\w+\.)?openalex\.org/|A\d{8,}$", re.I)
_PLACEHOLDERS = {"A9999999999", "A5317838346"}  # "unknown" and "deleted"
_TITLE_FIELDS = "id,title,publication_date,publication_year,authorships"
type _Work = dict[str, Any]


class _Page(Struct):
    results: list[dict[str, Any]] | None
    meta: dict[str, Any] | None = None


class _Author(Struct):
    id: str


class OpenAlexSource(OnlineSource, FindsPeople):
    service_name = "OpenAlex"
    api = "https://api.openalex.org"

    @classmethod
    def recognises(cls, target: str) -> bool:
        return bool(_PLAINLY_OPENALEX.match(target))

    @classmethod
    def resolve(cls, target: str) -> str:
        expected = "an OpenAlex author id (A5023888391), an ORCID iD or a name"
        return ",".join(ids_in(target, _ID, expected)).upper()

    def candidates(self, name: str) -> list[Candidate]:
        with self.connect() as service:
            page = service.get("/authors", _Page, {"search": name, "per_page": MAX_CANDIDATES})
        return list(map(_candidate, page.results or []))

    def check(self, service: Service) -> str:
        return f"OpenAlex knows {', '.join(sorted(self._author_ids(service)))}"

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        me = self._author_ids(service)
        fields = f"{_TITLE_FIELDS},abstract_inverted_index,primary_location"
        own = OwnPapers(_papers(service, "|".join(sorted(me)), fields, MAX_OWN_WORKS), me)
        yield Section("own", own_documents(own.papers, me))
        yield Section("network", _network(service, own), Role.NETWORK)

    def _author_ids(self, service: Service) -> set[str]:
        """Asking for an author also follows OpenAlex's merging of duplicates."""
        given = self.resolve(self.settings.target).split(",")
        paths = (f"/authors/{one if one.startswith('A') else f'orcid:{one}'}" for one in given)
        return {_short(service.get(path, _Author).id) for path in paths}


def _candidate(author: dict[str, Any]) -> Candidate:
    known_for = [*(author.get("last_known_institutions") or []), *(author.get("topics") or [])[:2]]
    details = [f"{author.get('works_count') or 0} works"]
    details += [without_markup(one.get("display_name")) for one in known_for]
    name = without_markup(author.get("display_name"))
    return Candidate(_short(author.get("id")), name, "; ".join(details))


def _network(service: Service, own: OwnPapers) -> Iterator[Document]:
    theirs = (_papers(service, one, _TITLE_FIELDS, WORKS_PER_COAUTHOR) for one in own.coauthors)
    yield from documents(own.network(chain.from_iterable(theirs)))


def _papers(service: Service, authors: str, fields: str, limit: int) -> list[Paper]:
    def onward(page: _Page) -> Params | None:
        cursor = (page.meta or {}).get("next_cursor")
        return {"cursor": cursor} if cursor and page.results else None

    query: Params = {
        "filter": f"authorships.author.id:{authors}",
        "select": fields,
        "sort": "publication_date:desc",
        "per_page": min(limit, 100),
        "cursor": "*",
    }
    pages = service.pages("/works", _Page, query, onward)
    works = chain.from_iterable(page.results or [] for page in pages)
    return list(map(_paper, islice(works, limit)))


def _paper(work: _Work) -> Paper:
    venue = (work.get("primary_location") or {}).get("source") or {}
    return Paper(
        str(work.get("id") or ""),
        without_markup(work.get("title")),
        tuple(map(_author, work.get("authorships") or [])),
        without_markup(venue.get("display_name")),
        str(work.get("publication_date") or work.get("publication_year") or ""),
        _abstract(work),
    )


def _author(authorship: dict[str, Any]) -> Author:
    author, places = authorship.get("author") or {}, authorship.get("institutions") or []
    short = _short(author.get("id"))
    return Author(
        "" if short in _PLACEHOLDERS else short,
        without_markup(author.get("display_name")),
        "; ".join(without_markup(place.get("display_name")) for place in places if place),
        without_markup(author.get("orcid")),
    )


def _abstract(work: _Work) -> str:
    index = work.get("abstract_inverted_index") or {}
    placed = sorted((position, word) for word, positions in index.items() for position in positions)
    return without_markup(" ".join(word for _, word in placed))


def _short(url: str | None) -> str:
    return (url or "").rpartition("/")[2]
