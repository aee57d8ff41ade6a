"""Replies in ORCID's shapes. The people and papers are invented."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.papers.orcid import OrcidSource
from tests.sources.contract import OnlineContract

ANN, MERGED = "0000-0002-1825-0097", "0000-0002-1694-233X"


def summary(code, title, index="0"):
    title = {"title": {"value": title}, "subtitle": None}
    return {"put-code": code, "title": title, "publication-date": None, "display-index": index}


def record(groups, **person):
    name = {"given-names": {"value": "Ann"}, "family-name": {"value": "Leeuwenhoek"}}
    return {
        "orcid-identifier": {"path": ANN},
        "person": {"name": name, "biography": None, **person},
        "activities-summary": {"works": {"group": [{"work-summary": one} for one in groups]}},
    }


@pytest.mark.parametrize("target", [MERGED.lower(), f"https://orcid.org/{MERGED}?lang=en"])
def test_an_id_is_recognised(target):
    assert OrcidSource.recognises(target)
    assert OrcidSource.resolve(target) == MERGED


@given(st.sampled_from([n for n, one in enumerate(ANN) if one != "-"]), st.integers(1, 9))
def test_any_one_wrong_digit_is_caught(place, step):
    with pytest.raises(PenchantError, match="mistyped"):
        OrcidSource.resolve(f"{ANN[:place]}{(int(ANN[place]) + step) % 10}{ANN[place + 1 :]}")


class TestOrcid(OnlineContract):
    kind, target = "orcid", ANN

    def hold(self, *words):
        self.record = record([[summary(sum(word.encode()), word)] for word in words])
        self.whole = {}

    def reply(self, request):
        if request.path == f"/{MERGED}/record":
            return 301, {"error-code": 9007}, {"Location": f"/{ANN}/record"}
        if request.path.endswith("/record"):
            return 200, self.record
        codes = request.path.partition("/works/")[2].split(",")
        if len(codes) > 100 or MERGED in request.path:
            return 400, {}
        return 200, {"bulk": [self.whole.get(code, {"error": {}}) for code in codes]}

    def source(self):
        return OrcidSource(
            SourceSettings(kind="orcid", target=self.target, base_url=self.server.url)
        )

    def test_bio_keywords_roles_and_the_preferred_version_of_each_work(self, penchant):
        self.hold()
        self.record = record(
            [[summary(1, "Draft"), summary(2, "<i>Firn</i>", "1")], [], [summary(3, None)]],
            biography={"content": "Leeuwenhoek, on seracs: https://example.org/ann"},
            keywords={"keyword": [{"content": "moraine, ablation"}, None]},
        )
        job = {"employment-summary": {"role-title": "Glaciologist", "department-name": None}}
        jobs = {"affiliation-group": [{"summaries": [job]}]}
        self.record["activities-summary"]["employments"] = jobs
        self.whole["2"] = {"work": summary(2, "<i>Firn</i>") | {"short-description": "Crevasses"}}
        self.add(penchant)
        self.changes(penchant)
        expected = {"firn", "crevasses", "seracs", "moraine", "ablation", "glaciologist"}
        assert penchant.terms().keys() == expected

    def test_works_are_asked_for_a_hundred_at_a_time(self, penchant, added):
        self.record = record([[summary(code, f"Firn {code}")] for code in range(201)])
        assert self.changes(penchant) == (201, 0)
        assert len(self.server.requests) == 4

    def test_a_merged_record_is_followed_and_named(self, penchant):
        self.target = MERGED
        self.hold("firn")
        self.add(penchant)
        assert self.changes(penchant) == (1, 0)
        with self.source().connect() as service:
            assert self.source().check(service).endswith(f"Ann Leeuwenhoek, merged into {ANN}")

    def test_a_closed_record_is_named(self, penchant, added):
        closed = self.record | {"history": {"deactivation-date": {"value": 1}}}
        for reply, cause in [
            ((409, {"user-message": "The ORCID record is locked."}), "409: The ORCID record is lo"),
            ((301, {"error-code": 9007}), "merged into another"),
            ((200, closed), "is deactivated"),
        ]:
            self.server.interruptions = [reply]
            assert cause in penchant.json("sync", "source", status=1)[0]["error"]

    def test_a_name_stays_text_in_the_search(self):
        ann = {"orcid-id": ANN, "given-names": "Ann", "institution-name": ["Delft", "Oslo"]}
        self.server.interruptions = [
            (200, {"num-found": 1, "expanded-result": [ann]}),
            (200, {"num-found": 0, "expanded-result": None}),
        ]
        [found] = self.source().candidates('Ann B. "OR* (Lee')
        assert (found.id, found.name, found.detail) == (ANN, "Ann", "Delft; Oslo")
        assert ':("Ann" AND "OR" AND "Lee") OR' in self.server.requests[0].query["q"]
        assert self.source().candidates("Nobody") == []

    def test_the_recorded_replies(self, penchant, added, shared):
        def sample(name):
            return json.loads((shared / "sources" / "orcid" / f"{name}.json").read_text())

        self.record |= {"person": sample("person_sparse")}
        self.record["activities-summary"] = {"works": sample("works")}
        assert self.changes(penchant)[0] == len(sample("works")["group"])
        assert "biodiversity" in penchant.terms()
        self.record["activities-summary"] = {"works": sample("works_empty")}
        penchant("sync", "source", status=1)
        assert "biodiversity" in penchant.terms()
        self.server.interruptions = [(404, sample("error_404"))]
        assert f"there is no {ANN}" in penchant("sync", "source", status=1).stderr
        self.record = sample("record_full")
        self.changes(penchant)
        assert penchant.found("work") == ["Work Title"]
