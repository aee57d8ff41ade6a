"""Replies in Bluesky's shapes. The people are invented."""

import time

import pytest

from penchant_profiles.sources.base import Role
from penchant_profiles.sources.social.bluesky import BlueskySource
from tests.sources.contract import NETWORK_TEXT, OnlineContract
from tests.sources.social import failure, sample, stored, words_in

ME, BOB = "did:plc:ann", "did:plc:bob"
ANN = {"did": ME, "handle": "annl.bsky.social", "displayName": "Ann Leeuwenhoek"}


def item(text, author=ME, answers=None, facets=(), **fields):
    def facet(part, kind):
        start = text.encode().index(part.encode())
        return {
            "index": {"byteStart": start, "byteEnd": start + len(part.encode())},
            "features": [{"$type": f"app.bsky.richtext.facet#{kind}"}],
        }

    record = {
        "text": text,
        "createdAt": "2025-05-05T01:30:17.912Z",
        "facets": [facet(*one) for one in facets],
        "reply": answers and {"parent": {"uri": f"at://{answers}/app.bsky.feed.post/1"}},
    }
    post = {"uri": f"at://{author}/{hash(text)}", "author": {"did": author}, "record": record}
    return {"post": post | {"embed": {"record": {"value": {"text": "quoted"}}}}, **fields}


class TestBluesky(OnlineContract):
    kind, target, has_network, takes_token = "bluesky", "annl.bsky.social", True, False
    profile = ANN
    follows = (
        {"did": "did:plc:shy", "description": "hidden", "labels": [{"val": "!no-unauthenticated"}]},
        {"did": "did:plc:mute"},
        {"did": BOB, "description": NETWORK_TEXT, "labels": None},
    )

    def hold(self, *words):
        self.feed = list(map(item, words))

    def reply(self, request):
        method = request.path.rpartition(".")[2]
        if request.query["actor"] not in ("annl.bsky.social", self.profile["did"]):
            return 400, {"error": "InvalidRequest", "message": "Profile not found"}
        if method == "getProfile":
            return 200, self.profile
        name = {"getAuthorFeed": "feed", "getFollows": "follows"}[method]
        items, start = getattr(self, name), int(request.query.get("cursor", 0))
        onward = {"cursor": str(start + 1)} if start < len(items) else {}
        return 200, {name: items[start : start + 1], **onward}

    def test_only_the_users_words_count(self, penchant, added):
        self.profile = ANN | {"description": "Glaciologist\nsocial \ud83d icelab.io/people icy.nl"}
        facets = [("#IceSheets", "tag"), ("tiny.xy...", "link"), ("@bob.example", "mention")]
        self.feed = [
            item("📚📚📚 firn tiny.xy... moraine @bob.example #IceSheets", facets=facets),
            item("drumlin, by Leeuwenhoek", answers=ME, reply={"parent": item("parental")}),
            item("answered", answers=BOB),
            item("reposted", BOB, reason={"$type": "app.bsky.feed.defs#reasonRepost"}),
            item("esker", reason={"$type": "app.bsky.feed.defs#reasonPin"}),
            {"post": {"uri": "x", "author": ANN, "record": {}}},
            None,
        ]
        self.changes(penchant)
        expected = "glaciologist social firn moraine ice sheets drumlin esker"
        assert penchant.terms().keys() == {*expected.split(), "ice sheets"}
        assert stored(penchant, Role.NETWORK) == NETWORK_TEXT

    def test_an_unknown_actor_and_a_spent_limit(self, penchant):
        self.target = "nobody.bsky.social"
        self.add(penchant)
        assert failure(penchant).startswith("there is no nobody.bsky.social on Bluesky")
        assert "check the target" in penchant("doctor", status=1).stdout
        self.server.interruptions = [(429, {}, {"ratelimit-reset": int(time.time()) + 290})]
        assert "try again in 5 min" in failure(penchant)

    def test_the_samples(self, penchant, added, shared):
        [self.profile] = sample(shared, "bluesky/getProfiles.json")["profiles"]
        self.feed = sample(shared, "bluesky/getAuthorFeed.json")["feed"]
        self.follows = sample(shared, "bluesky/getFollows.json")["follows"]
        assert self.changes(penchant)[0] == 1 + 3 + 2
        print(list(penchant.terms())[:20])
        assert {"term extraction", "café notes", "statistician"} <= penchant.terms().keys()
        assert not words_in(penchant) & {"example", "long", "pa", "patent", "pooling", "person"}
        assert "statistician" not in stored(penchant, Role.NETWORK)


@pytest.mark.parametrize(
    ("target", "actor"),
    [
        ("Ann.bsky.social", "ann.bsky.social"),
        ("https://ann.bsky.social/", "ann.bsky.social"),
        ("\u202a@ann.example.org\u202c", "ann.example.org"),
        ("bsky.app/profile/ann.example.org/post/3k", "ann.example.org"),
        ("https://bsky.app/profile/did:plc:abc", "did:plc:abc"),
    ],
)
def test_recognises_what_people_paste(target, actor):
    assert (BlueskySource.recognises(target), BlueskySource.resolve(target)) == (True, actor)


def test_leaves_other_things_to_other_kinds():
    others = "ann.example.org", "ann@bsky.social", "@ann@ice.example", "@ann", "bsky.app", ""
    assert not any(map(BlueskySource.recognises, others))
    assert BlueskySource.resolve("ann.example.org") == "ann.example.org"
