"""Replies in OpenAlex's shapes. The people and papers are invented."""

import json
from collections import defaultdict

import pytest

from tests.sources.contract import NETWORK_TEXT, OnlineContract

ORCID = "0000-0002-1825-009X"
_NAMES = {"A1": "Ann Leeuwenhoek", "A2": "Bob Brandt", None: "No Id"}


def work(number, title, authors, abstract=None):
    positions = {}
    for position, word in enumerate((abstract or "").split()):
        positions.setdefault(word, []).append(position)
    return {
        "id": f"https://openalex.org/W{number}",
        "title": title,
        "publication_date": "2021-03-04",
        "authorships": [
            {"author": {"id": one and f"https://openalex.org/{one}", "display_name": _NAMES[one]}}
            for one in authors
        ],
        "abstract_inverted_index": positions or None,
        "primary_location": {"source": None},
    }


class TestOpenAlex(OnlineContract):
    kind, target, has_network = "openalex", "A1", True

    def hold(self, *words):
        own = [work(word, word, ["A1", "A2"]) for word in words]
        self.works = {"A1": own, "A2": [*own, work(4, NETWORK_TEXT, ["A2"])]}

    def reply(self, request):
        if request.path == "/authors/A7":
            return 301, {}, {"Location": "/authors/A1"}
        if request.path in ("/authors/A1", f"/authors/orcid:{ORCID}"):
            return 200, {"id": "https://openalex.org/A1"}
        if request.path == "/works":
            works = self.works[request.query["filter"].removeprefix("authorships.author.id:")]
            start = int(request.query["cursor"].replace("*", "0"))
            cursor = str(start + 1) if start < len(works) else None
            return 200, {"meta": {"next_cursor": cursor}, "results": works[start : start + 1]}
        return None

    @pytest.mark.parametrize(
        "target", ["a1", "https://openalex.org/A7", f"https://orcid.org/{ORCID}"]
    )
    def test_markup_nulls_and_the_users_name_stay_out(self, penchant, target):
        self.target = target
        self.hold()
        self.works["A1"] = [
            work(1, "Firn <i>density</i>", ["A1", "A2", None], "Abstract The firn and the moraine"),
            work(2, None, []),
            work(3, "Crevasses, by Leeuwenhoek", ["A1"]),
        ]
        penchant.add("openalex", *self.arguments())
        expected = {"firn", "density", "firn density", "moraine", "crevasses"}
        assert (penchant.terms().keys(), penchant.found("firn")) == (expected, [])

    def test_a_failure_of_the_network_costs_only_the_network(self, penchant, added):
        self.server.reply = lambda request: (
            (400, {"error": "No"})
            if "A2" in request.query.get("filter", "")
            else self.reply(request)
        )
        assert self.changes(penchant) == (2, 0)
        assert penchant.json("status")[0]["skipped"] == ["network: OpenAlex answered 400: No"]

    def test_a_recorded_page(self, penchant, added, shared):
        page = json.loads((shared / "sources" / "openalex" / "works_page.json").read_text())
        self.works = defaultdict(list, A1=page["results"])
        assert self.changes(penchant)[0] == len(page["results"])
        assert "biodiversity" in list(penchant.terms())[:20]
