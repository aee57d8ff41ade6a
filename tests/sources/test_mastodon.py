"""Replies in Mastodon's shapes. The people are invented."""

from datetime import UTC, datetime, timedelta

import pytest

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Role
from penchant_profiles.sources.social.mastodon import MastodonSource
from tests.loopback import replaying
from tests.sources.contract import NETWORK_TEXT, OnlineContract
from tests.sources.social import failure, linked, sample, stored, words_in

ANN = {"id": "1", "username": "annl", "display_name": "Ann Leeuwenhoek :verified:", "note": ""}
LINK = (
    '<a href="https://ice.example/x"><span class="invisible">https://</span>'
    '<span class="ellipsis">ice.example/long-addre</span><span class="invisible">ss</span></a>'
)


def status(text, **fields):
    return {"id": text, "visibility": "public", "content": f"<p>{text}</p>", **fields}


class TestMastodon(OnlineContract):
    kind, target, has_network = "mastodon", "@annl@ice.example", True
    account, page_size = ANN, 1
    following = ({"id": "2", "username": "bob", "note": f"<p>{NETWORK_TEXT}</p>"},)

    def hold(self, *words):
        self.statuses = list(map(status, words))

    def reply(self, request):
        if request.path == "/api/v1/accounts/lookup" and request.query["acct"] == "annl":
            return 200, self.account
        path = request.path.removeprefix(f"/api/v1/accounts/{self.account['id']}/")
        if path in ("statuses", "following"):
            return linked(request, self.server.url, getattr(self, path), self.page_size)
        return None

    def test_only_the_users_public_words_count(self, penchant, added):
        fields = [("Topics", "serac"), ("Pronouns", "xe"), ("Site", LINK), (None, None)]
        self.account = ANN | {
            "note": "<p>Glaciologist :blobcat::ice_cube:</p>",
            "fields": [{"name": name, "value": value} for name, value in fields],
        }
        self.statuses = [
            status(
                '<span class="h-card"><a href="/@bob" class="u-url mention">@<span>bob</span></a>'
                f"</span> firn<br>moraine &amp; {LINK} by Leeuwenhoek "
                '<a href="/tags/x" class="mention hashtag">#<span>IceSheets</span></a></p>'
                '<p class="quote-inline">RE: quoted',
                spoiler_text="crevasse",
            ),
            status("drumlin", in_reply_to_id="5", in_reply_to_account_id="1"),
            status("esker", visibility="unlisted", spoiler_text=None, created_at=None),
            status("boosted", reblog=status("boosted")),
            status("answered", in_reply_to_id="6", in_reply_to_account_id="2"),
            status("orphaned", in_reply_to_id=None, in_reply_to_account_id="2"),
            status("secret", visibility="private"),
            status("whispered", visibility="direct"),
            status("blank", content=None),
            None,
        ]
        self.changes(penchant)
        expected = "glaciologist serac firn moraine ice sheets crevasse drumlin esker"
        assert penchant.terms().keys() == {*expected.split(), "ice sheets"}
        assert penchant.files_holding("secret") == penchant.files_holding("whispered") == []

    def test_a_deleted_bio_is_forgotten(self, penchant, added):
        self.account = ANN | {"note": "Glaciologist"}
        self.changes(penchant)
        self.account = ANN
        self.changes(penchant)
        assert words_in(penchant) == {"firn", "moraine"}

    def test_stops_at_the_last_500_posts(self, penchant, added):
        self.hold(*(f"firn {number}" for number in range(700)))
        self.page_size = 40
        assert self.changes(penchant)[0] == 500 + 1
        assert sum(one.path.endswith("statuses") for one in self.server.requests) == 13

    @pytest.mark.parametrize("has_token", [False, True])
    def test_a_handle_on_another_domain_than_its_server(self, penchant, has_token):
        self.hold("firn")
        page = {"rel": "http://webfinger.net/rel/profile-page", "href": f"{self.server.url}/@annl"}
        finger = {"links": [{"rel": "me", "href": "https://ice.example/@bob"}, page]}
        with replaying(lambda request: "webfinger" in request.path and (200, finger)) as domain:
            options = ["--base-url", domain.url, *["--password-env", "KEY"] * has_token]
            penchant("source", "add", "mastodon", "@me@ice.example", "--name", "source", *options)
            if has_token:
                assert "add your page's address instead" in failure(penchant)
                assert self.server.requests == []
            else:
                self.changes(penchant)
                assert words_in(penchant) == {"firn"}
                assert domain.requests[-1].query == {"resource": "acct:me@ice.example"}

    def test_a_closed_server_and_a_spent_limit_say_what_to_do(self, penchant):
        self.takes_token = False
        self.add(penchant)
        self.server.reply = lambda request: (401, {"error": "Needs an authenticated user"})
        assert "this server needs a token" in failure(penchant)
        reset = (datetime.now(UTC) + timedelta(seconds=290)).isoformat()
        self.server.reply = lambda request: (429, {}, {"X-RateLimit-Reset": reset})
        assert "try again in 5 min" in failure(penchant)

    def test_doctor_asks_once(self, penchant, added):
        assert "Mastodon knows the account" in penchant("doctor", status=1).stdout  # no profile yet
        assert len(self.server.requests) == 1

    def test_the_samples(self, penchant, added, shared):
        for name in ("account", "statuses", "following"):
            setattr(self, name, sample(shared, f"mastodon/{name}.json"))
        self.changes(penchant)
        print(list(penchant.terms())[:20])
        assert {"text mining", "patent search", "statistician"} <= penchant.terms().keys()
        assert not words_in(penchant) & {"bob", "addre", "amp", "person", "tutorial", "librarian"}
        assert "librarian" in stored(penchant, Role.NETWORK)


@pytest.mark.parametrize(
    "target",
    [
        " @Ann@Ice.example ",
        "ice.example/@ann",
        "https://ice.example/@ann/1100?x=1",
        "https://other.example/deck/@ann@ice.example",
    ],
)
def test_recognises_what_people_paste(target):
    assert MastodonSource.recognises(target)
    assert MastodonSource.resolve(target) == "@ann@ice.example"


def test_leaves_other_things_to_other_kinds():
    for target in ("ann@ice.example", "https://ice.example/users/ann"):
        assert not MastodonSource.recognises(target)
        assert MastodonSource.resolve(target) == "@ann@ice.example"
    others = "medium.com/@ann", "https://www.youtube.com/@ann", "ice.example/@ann.rss", "@ann", ""
    for target in others:
        assert not MastodonSource.recognises(target)
        with pytest.raises(PenchantError, match="not a Mastodon handle"):
            MastodonSource.resolve(target)
