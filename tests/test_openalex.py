import json

import pytest

from tests.openalex_replay import ORCID, replaying


@pytest.fixture
def service(penchant):
    with replaying() as server:
        server.add = lambda target="A1", *more: penchant(
            "source", "add", "openalex", target, "--base-url", server.url, *more
        )
        yield server


@pytest.mark.parametrize("target", ["a1", "https://openalex.org/A7", f"https://orcid.org/{ORCID}"])
def test_own_papers_over_all_pages(penchant, service, target):
    service.add(target)
    penchant("sync")
    assert penchant.terms().keys() == {"firn", "density", "firn density", "moraine", "crevasses"}
    assert penchant.found("firn") == []


def test_coauthors_support_only_terms_that_the_user_has(penchant, service):
    service.add()
    penchant("sync")
    alone, supported = penchant.terms(), penchant.terms("--network")
    assert supported.keys() == alone.keys()
    assert supported["moraine"]["weight"] > 2 * alone["moraine"]["weight"]
    [status] = penchant.json("status")
    assert (status["own"], status["documents"]) == (2, 4)


def test_a_short_wait_is_obeyed(penchant, service):
    service.add()
    service.interruptions = [(429, {"error": "Too fast"}, {"Retry-After": "0"})]
    assert penchant.json("sync")[0]["added"] == 4


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((429, {"error": "Plan upgrade required"}), "Plan upgrade required"),
        ((429, {"error": "Insufficient budget"}, {"Retry-After": "40000"}), "Insufficient budget"),
        ((401, {"error": "Invalid or missing API key"}), "API key"),
        ((200, b"<html>Sign in to this network</html>"), "not the expected JSON"),
        ((404, {}), "knows no author A1"),
    ],
)
def test_a_failure_is_named_is_not_retried_and_loses_nothing(penchant, service, reply, cause):
    service.add()
    penchant("sync")
    service.interruptions, service.requests = [reply], []
    assert cause in penchant("sync", status=1).stderr
    assert len(service.requests) == 1
    assert "firn" in penchant.terms()


def test_an_empty_reply_erases_nothing(penchant, service):
    service.add()
    penchant("sync")
    service.works = {}
    assert "lists no works" in penchant("sync", status=1).stderr
    assert "firn" in penchant.terms()


def test_the_key_goes_in_a_header_to_that_service_alone(penchant, service, monkeypatch):
    monkeypatch.setenv("KEY", "k3y-of-ann")
    service.add("A1", "--password-env", "KEY")
    with replaying() as other:
        service.interruptions = [(302, {}, {"Location": f"{other.url}/authors/A1"})]
        assert "redirected" in penchant("sync", status=1).stderr
        assert other.requests == []
    assert service.requests == [("/authors/A1", "Bearer k3y-of-ann")]
    assert penchant.files_holding("k3y-of-ann") == []


def test_a_name_is_not_an_id(penchant):
    assert "ORCID" in penchant("source", "add", "openalex", "Ann Lee", status=1).stderr


def test_a_recorded_page(penchant, service, shared):
    page = json.loads((shared / "sources" / "openalex" / "works_page.json").read_text())
    service.works = {"A1": page["results"]}
    service.add()
    assert penchant.json("sync")[0]["added"] == len(page["results"])
    assert "biodiversity" in list(penchant.terms())[:20]
