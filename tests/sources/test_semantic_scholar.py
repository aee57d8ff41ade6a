"""Replies in Semantic Scholar's shapes. The people and papers are invented."""

import json

import pytest

from penchant_profiles.sources.base import Role, SourceSettings
from penchant_profiles.sources.papers.semantic_scholar import SemanticScholarSource
from tests.sources.contract import NETWORK_TEXT, OnlineContract

_NAMES = {"1": "A. Leeuwenhoek", "2": "B. Brandt", "3": "C. Gone", None: "No Id"}


def paper(title, *authors, **fields):
    people = [{"authorId": one, "name": _NAMES[one]} for one in authors]
    return {"paperId": f"p-{title}", "title": title, "abstract": None, "authors": people, **fields}


@pytest.mark.parametrize("page", ["A.-Lee/17?sort=pub-date", "17/"])
def test_a_page_is_recognised(page):
    url = f"https://www.semanticscholar.org/author/{page}"
    assert SemanticScholarSource.recognises(url)
    assert SemanticScholarSource.resolve(f"{url}, 18") == "17,18"


class TestSemanticScholar(OnlineContract):
    kind, target, has_network = "semanticscholar", "1", True

    def hold(self, *words):
        self.own = [paper(word, "1", "2", "3", None) for word in words]
        self.theirs = [paper(NETWORK_TEXT, "2")]

    def reply(self, request):
        if request.path == "/author/1/papers":
            start = int(request.query["offset"])
            onward = {"next": start + 1} if start + 1 < len(self.own) else {}
            return 200, {"offset": start, "data": self.own[start : start + 1], **onward}
        if request.path == "/author/batch":
            bob = {"authorId": "2", "name": None, "papers": self.own + self.theirs}
            return 200, [bob if one == "2" else None for one in request.json["ids"]]
        return (200, {"authorId": "1", "name": "Ann"}) if request.path == "/author/1" else None

    def test_markup_nulls_and_the_users_name_stay_out(self, penchant, added):
        self.own = [
            paper("<i>Firn</i>.", "1", abstract="Abstract Seracs, by Leeuwenhoek"),
            paper("Abstract P3-01: Firn", "1"),
            paper(None),
            None,
        ]
        self.changes(penchant)
        assert penchant.terms().keys() == {"firn", "seracs"}
        assert penchant.found("firn") == ["Firn"]
        assert self.server.requests[0].headers["x-api-key"] == "k3y-of-ann"

    def test_the_network_is_each_coauthors_latest_without_the_users_own(self, penchant, added):
        self.theirs = [paper(f"Lava {year}", year=year) for year in range(1960, 2020)]
        self.theirs.append(paper("FIRN.", year=2024))
        with self.source().connect() as service:
            _, network = self.source().sections(service, None)
            titles = {document.title for document in network.documents}
        assert (network.role, titles) == (Role.NETWORK, {f"Lava {n}" for n in range(1970, 2020)})

    def source(self):
        return SemanticScholarSource(SourceSettings(kind="", target="1", base_url=self.server.url))

    def test_search_and_check(self):
        ann = {"authorId": "1", "name": "Ann", "paperCount": 2, "papers": [paper("Firn")]}
        self.server.interruptions = [(200, {"offset": 0, "data": [ann]}), (200, {"offset": 0})]
        [found] = self.source().candidates("Ann")
        assert (found.id, found.detail) == ("1", "2 papers; Firn")
        assert self.source().candidates("Nobody") == []
        with self.source().connect() as service:
            assert self.source().check(service) == "Semantic Scholar knows 1 as Ann"

    def test_the_recorded_replies(self, penchant, added, shared):
        def sample(name):
            return json.loads((shared / "sources" / "semanticscholar" / f"{name}.json").read_text())

        self.server.interruptions = [
            (200, {"offset": 0, "data": self.own}),
            (200, sample("author_batch_with_null")),
        ]
        assert self.changes(penchant) == (2, 0)
        assert penchant.json("status")[0]["skipped"] == []
        pages = [sample("author_papers_first"), sample("author_papers_last")]
        self.server.interruptions = [(200, page) for page in pages]
        assert self.changes(penchant)[0] > len(pages[0]["data"])
        assert not {"abstract", "aacr journals"} & set(list(penchant.terms())[:20])
        assert self.server.requests[-1].query["offset"] == "100"
        assert "kinase" in penchant.terms()
        self.server.interruptions = [(404, sample("error_404")), (200, sample("search_empty"))]
        assert "id 0 not found" in penchant("sync", "source", status=1).stderr
        assert self.source().candidates("Nobody") == []
