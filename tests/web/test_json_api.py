import json

import pytest
from openapi_core import OpenAPI
from openapi_core.testing import MockRequest, MockResponse

from tests.samples import GLACIERS, dull, mail, mbox, write


class Api:
    """Checks every answer against the description that the daemon gives."""

    def __init__(self, site):
        self.site, self.called = site, set()
        self.headers = {"Authorization": f"Bearer {site.token}"}
        self.spec = site.client.get(f"{site.address}/api/openapi.json", headers=self.headers).json()
        self.described = OpenAPI.from_dict(self.spec)

    def __call__(self, path, body=None, status=200, **parameters):
        method, path = "get" if body is None else "post", f"/api/{path}"
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        answer = self.site.client.request(
            method,
            self.site.address + path,
            params=parameters,
            content=content,
            headers=self.headers,
        )
        assert answer.status_code == status, answer.text
        self.described.validate_response(
            MockRequest(self.site.address, method, path), MockResponse(answer.content, status)
        )
        self.called.add(path)
        return answer.json()


@pytest.fixture
def api(penchant, serve, tmp_path):
    paper = {"id": "p", "title": "Glacier calving", "abstract": GLACIERS}
    paper |= {"author": [{"literal": "Ida Frost"}], "container-title": "Ice Letters"}
    other = {"id": "o", "title": "Payroll audits", "author": [{"literal": "Tom Till"}]}
    write(tmp_path, {"notes/ice.txt": GLACIERS, "papers.json": json.dumps([paper, other])})
    raws = [mail("Core switch core", "The core of it."), mail("Drilling", f"A core. {GLACIERS}")]
    penchant("source", "add", "mail", mbox(tmp_path / "in.mbox", [*raws, dull("chore")]))
    penchant("source", "add", "bibliography", tmp_path / "papers.json", "--use", "experts")
    penchant.add("folder", tmp_path / "notes")
    return Api(serve())


def test_every_call_answers_as_described_and_as_the_commands_do(api, penchant):
    found = api("search", q="core")
    assert [hit["title"] for hit in found["hits"]] == penchant.found("core")
    plain = api("search", q="core", plain="true", limit=1)
    assert ([hit["title"] for hit in plain["hits"]], plain["total"]) == (["Core switch core"], 2)
    assert api("search", q="glaicer")["suggestion"] == "glacier"

    key = found["hits"][0]["key"]
    assert GLACIERS in api("item", key=key)["text"]
    assert "Drilling" in api.site.client.get(found["item_url"].format(key=key)).text
    assert api("profile", top=3) == [
        row | {"weight": pytest.approx(row["weight"])}
        for row in penchant.json("profile", "--top", 3)
    ]
    icy, boring = api("score", {"items": [{"text": GLACIERS}, {"text": "payroll lunch"}]})
    assert icy["value"] > boring["value"]
    assert "Ida Frost" in [one["name"] for one in api("experts", topic="glacier calving")]
    assert api("venues", {"text": GLACIERS})[0]["name"] == "Ice Letters"
    assert api("mail") == []
    assert {one["name"] for one in api("status")["sources"]} == {"in", "papers", "notes"}

    api("opened", {"q": "core", "key": key})
    with penchant.home() as home:
        assert list(home.store.clicks.opened()) == [key]
    assert api.called == set(api.spec["paths"])


def test_bad_requests_name_their_cause(api):
    for cause, call in {
        "`q`": lambda: api("search", status=400),
        "`limit`": lambda: api("search", q="a", limit=0, status=400),
        "`limt`": lambda: api("search", q="a", limt=1, status=400),
        "nobody": lambda: api("search", q="a", profile="nobody", status=400),
        "no such item": lambda: api("item", key=10**9, status=404),
        "malformed": lambda: api("score", b"{items", status=400),
        "items[0].text": lambda: api("score", {"items": [{"text": 1}]}, status=400),
    }.items():
        assert cause in call()["error"]
