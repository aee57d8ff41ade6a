"""Semantic Scholar: the user's papers, and the titles of their closest co-authors' other papers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from msgspec import Struct

from penchant_profiles.document import Document
from penchant_profiles.formats.nested import all_at, text_at
from penchant_profiles.formats.papers import Author, Paper, documents, own_documents
from penchant_profiles.sources.base import Known, Role
from penchant_profiles.sources.http import Params, Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.papers.scholarly import MAX_OWN_WORKS, OwnPapers, ids_in
from penchant_profiles.sources.people import MAX_CANDIDATES, Candidate, FindsPeople
from penchant_profiles.sources.sections import Section

_ID = re.compile(r"(?:^|/author/(?:[^/]+/)?)([0-9]+)/?(?:[?#].*)?$")
_PLAINLY_SEMANTIC_SCHOLAR = re.compile(r"(?:https?://)?(?:\w+\.)?semanticscholar\.org/", re.I)
_OWN_FIELDS = "title,abstract,year,publicationDate,venue,authors"


class _Page(Struct):
    offset: int
    next: int | None = None
    data: list[Any] | None = None


class _Author(Struct, rename="camel"):
    author_id: str
    name: str | None = None
    papers: list[Any] | None = None


class SemanticScholarSource(OnlineSource, FindsPeople):
    service_name = "Semantic Scholar"
    api = "https://api.semanticscholar.org/graph/v1"

    @classmethod
    def recognises(cls, target: str) -> bool:
        return bool(_PLAINLY_SEMANTIC_SCHOLAR.match(target))

    @classmethod
    def resolve(cls, target: str) -> str:
        expected = "a Semantic Scholar author id (1723755), an author's page or a name"
        return ",".join(ids_in(target, _ID, expected))

    def connect(self) -> Service:
        return Service(
            self.service_name,
            self.base_url,
            self.token(),
            token_header="x-api-key",
            token_prefix="",
            pause=1 if self.base_url == self.api else 0,  # what a key allows
        )

    def candidates(self, name: str) -> list[Candidate]:
        fields = "name,affiliations,paperCount,papers.title"
        with self.connect() as service:
            query: Params = {"query": name, "fields": fields, "limit": MAX_CANDIDATES}
            return list(map(_candidate, all_at(service.get("/author/search", _Page, query).data)))

    def check(self, service: Service) -> str:
        authors = (service.get(f"/author/{one}", _Author, {"fields": "name"}) for one in self._ids)
        known = ", ".join(f"{one.author_id} as {text_at(one.name)}" for one in authors)
        return f"Semantic Scholar knows {known}"

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        papers = chain.from_iterable(_papers(service, author) for author in self._ids)
        own = OwnPapers(islice(papers, MAX_OWN_WORKS), self._ids)
        yield Section("own", own_documents(own.papers, self._ids))
        yield Section("network", _network(service, own), Role.NETWORK)

    @property
    def _ids(self) -> list[str]:
        return self.resolve(self.settings.target).split(",")


def _candidate(author: Any) -> Candidate:
    count = f"{text_at(author, 'paperCount') or 0} papers"
    details = count, text_at(author, "affiliations"), text_at(author, "papers", "title")
    return Candidate(
        text_at(author, "authorId"), text_at(author, "name"), "; ".join(filter(None, details))
    )


def _papers(service: Service, author: str) -> Iterator[Paper]:
    def onward(page: _Page) -> Params | None:
        return {"offset": page.next} if page.next and page.data else None

    query: Params = {"fields": _OWN_FIELDS, "limit": 100, "offset": 0}
    for page in service.pages(f"/author/{author}/papers", _Page, query, onward):
        yield from map(_paper, all_at(page.data))


def _network(service: Service, own: OwnPapers) -> Iterator[Document]:
    if not own.coauthors:
        return
    # With every paper's authors, the reply could pass the service's limit of 10 MB.
    query = {"fields": "name,papers.title,papers.year,papers.venue"}
    found = service.post("/author/batch", list[_Author | None], {"ids": own.coauthors}, query)
    theirs = (
        replace(_paper(paper), authors=(Author(author.author_id, text_at(author.name)),))
        for author in filter(None, found)
        for paper in all_at(author.papers)
    )
    yield from documents(own.network(theirs))


def _paper(paper: Any) -> Paper:
    authors = all_at(paper, "authors")
    return Paper(
        id=text_at(paper, "paperId"),
        title=text_at(paper, "title"),
        authors=tuple(Author(text_at(one, "authorId"), text_at(one, "name")) for one in authors),
        venue=text_at(paper, "venue"),
        date=text_at(paper, "publicationDate") or text_at(paper, "year"),
        abstract=text_at(paper, "abstract"),
    )
