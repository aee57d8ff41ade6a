"""AMiner's API. Listing a person's papers costs money; searching and a paper's authors are free."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from msgspec import Struct

from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.nested import all_at, text_at
from penchant_profiles.formats.papers import Author, Paper, documents, own_documents
from penchant_profiles.sources.base import Known, Role
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.papers.scholarly import MAX_OWN_WORKS, OwnPapers, ids_in
from penchant_profiles.sources.people import MAX_CANDIDATES, Candidate, FindsPeople
from penchant_profiles.sources.sections import Section

MAX_PAID_COAUTHORS = 5

_ID = re.compile(r"(?:^|/)([0-9a-f]{24})/?(?:[?#].*)?$", re.I)
_PLAINLY_AMINER = re.compile(r"(?:https?://)?(?:www\.)?aminer\.(?:cn|org)/profile/", re.I)
_BATCH = 100
_NAMES_TRIED = 3


class _Envelope(Struct):
    success: bool
    data: Any = None
    msg: str | None = None

    def __post_init__(self) -> None:
        if not self.success and self.msg != "no data":
            raise ValueError("it says that the call failed")


class AMinerSource(OnlineSource, FindsPeople):
    """Papers name their authors without ids, so here an author's id is their name."""

    service_name = "AMiner"
    api = "https://datacenter.aminer.cn/gateway/open_platform"
    needed_token = "a token from open.aminer.cn"

    @classmethod
    def recognises(cls, target: str) -> bool:
        return bool(_PLAINLY_AMINER.match(target))

    @classmethod
    def resolve(cls, target: str) -> str:
        expected = "an AMiner id (24 letters and digits), a profile page or a name"
        return ",".join(ids_in(target, _ID, expected)).lower()

    def connect(self) -> Service:
        return Service(self.service_name, self.base_url, self.token(), token_prefix="")

    def candidates(self, name: str) -> list[Candidate]:
        with self.connect() as service:
            return _search(service, name)

    def check(self, service: Service) -> str:
        _search(service, "Turing")
        return "AMiner takes the token"

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        ids = self.resolve(self.settings.target).split(",")
        titles = [paper for one in ids for paper in _paid_titles(service, one)][:MAX_OWN_WORKS]
        try:
            papers = list(_with_details(service, titles))
            me = _own_name(service, papers, ids)
        except PenchantError as error:
            yield Section("own", own_documents(titles, me=()))  # they have been paid for
            raise PenchantError(f"your titles were read, but not their authors: {error}") from None
        yield Section("own", own_documents(papers, me))
        if self.settings.network:
            yield Section("network", _network(service, OwnPapers(papers, me), ids), Role.NETWORK)


def _search(service: Service, name: str) -> list[Candidate]:
    reply = service.post("/api/person/search", _Envelope, {"name": name, "size": MAX_CANDIDATES})
    return [_candidate(person) for person in all_at(reply.data) if text_at(person, "id")]


def _candidate(person: Any) -> Candidate:
    details = [f"{text_at(person, 'n_citation') or 0} citations", text_at(person, "org")]
    details += islice(map(text_at, all_at(person, "interests")), 3)
    name = _in_any_language(person, "name")
    return Candidate(text_at(person, "id"), name, "; ".join(filter(None, details)))


def _paid_titles(service: Service, person: str) -> list[Paper]:
    reply = service.get("/api/person/paper/relation", _Envelope, {"id": person})
    return [Paper(text_at(one, "id"), _in_any_language(one, "title")) for one in all_at(reply.data)]


def _with_details(service: Service, papers: list[Paper]) -> Iterator[Paper]:
    for start in range(0, len(papers), _BATCH):
        batch = papers[start : start + _BATCH]
        reply = service.post("/api/paper/info", _Envelope, {"ids": [one.id for one in batch]})
        cards = {text_at(one, "id") or text_at(one, "_id"): one for one in all_at(reply.data)}
        for paper in batch:
            card = cards.get(paper.id)
            names = (_in_any_language(one, "name") for one in all_at(card, "authors"))
            yield replace(
                paper,
                authors=tuple(Author(name, name) for name in names),
                venue=text_at(card, "raw") or text_at(card, "venue", "raw"),
                date=text_at(card, "year"),
            )


def _own_name(service: Service, papers: list[Paper], ids: Collection[str]) -> list[str]:
    """Of the names on most of the papers, the one whose search finds the user's id."""
    for name in OwnPapers(papers, me=()).coauthors[:_NAMES_TRIED]:
        if any(one.id in ids for one in _search(service, name)):
            return [name]
    return []


def _network(service: Service, own: OwnPapers, ids: Collection[str]) -> Iterator[Document]:
    """Someone is paid for only if they alone have a co-author's name, and is kept only if their
    papers then include one of the user's."""
    joint = {paper.id for paper in own.papers}
    theirs: list[Paper] = []
    for name, person in islice(_sole_bearers(service, own.coauthors, ids), MAX_PAID_COAUTHORS):
        papers = _paid_titles(service, person)
        if any(paper.id in joint for paper in papers):
            theirs += (replace(paper, authors=(Author(name, name),)) for paper in papers)
    yield from documents(own.network(theirs))


def _sole_bearers(
    service: Service, names: list[str], but: Collection[str]
) -> Iterator[tuple[str, str]]:
    for name in names:
        bearers = [one for one in _search(service, name) if one.name.casefold() == name.casefold()]
        if len(bearers) == 1 and bearers[0].id not in but:
            yield name, bearers[0].id


def _in_any_language(record: Any, field: str) -> str:
    return text_at(record, field) or text_at(record, f"{field}_zh")
