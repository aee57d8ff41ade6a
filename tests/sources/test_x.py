"""An archive and replies in X's shapes. The people and posts are invented."""

import json

import pytest

from penchant_profiles.sources.exports.x_archive import XArchiveSource
from penchant_profiles.sources.social.x_api import XApiSource
from tests.samples import write
from tests.sources.contract import NETWORK_TEXT, FileContract, OnlineContract
from tests.sources.exports import PACKINGS, opened_among, zipped

ME, OTHER = "7", "8"
OPENING = "It is what it is, and so it was, and it is"  # stop words only


def script(name, items):
    return f"window.YTD.{name}.part0 = {json.dumps(items, indent=1, ensure_ascii=False)}"


def tweet(number, text, **fields):
    created = "Mon Jun 10 09:00:00 +0000 2024"
    return {"tweet": {"id_str": str(number), "full_text": text, "created_at": created} | fields}


def reply_to(user, post):
    return {"in_reply_to_user_id_str": user, "in_reply_to_status_id_str": str(post)}


def note(text, created="2024-06-10T09:00:00.000Z"):
    return {"noteTweet": {"noteTweetId": "99", "createdAt": created, "core": {"text": text}}}


EDITS = {"editTweetIds": ["5", "6"]}
MANIFEST = {
    "userInfo": {"accountId": ME, "userName": "annlee", "displayName": "Ann Lee 🧊 Glaciers"},
    "dataTypes": {"tweets": {"files": [{"fileName": "data/tweets-part1.js"}]}},
}
READ = {
    "data/manifest.js": f"window.__THAR_CONFIG = {json.dumps(MANIFEST)}",
    "data/profile.js": script(
        "profile", [{"profile": {"description": {"bio": "Lee, glaciers", "location": "Bern"}}}]
    ),
    "data/tweets.js": script(
        "tweets",
        [
            tweet(1, "Névé &amp; firn, à côté, près @bob:https://t.co/abc"),
            tweet(2, "RT @bob: sourdough"),
            tweet(3, "@bob congratulations", **reply_to(OTHER, 100)),
            tweet(4, "#IceSheets", **reply_to(ME, 101)),
            tweet(5, "morraine", edit_info={"initial": EDITS}),
            tweet(6, "moraine", edit_info={"edit": {"editControlInitial": EDITS}}),
            tweet(7, f"@annlee {OPENING} &gt; serac…", **reply_to(ME, 4)),
            tweet(8, f"{OPENING} &gt; crevasse…", entities=None, edit_info=None),
        ],
    ),
    "data/tweets-part1.js": script("tweets", [tweet(9, "calving")["tweet"]]),
    "data/note-tweet.js": script(
        "note_tweet",
        [
            note(f"{OPENING} > deleted", "2024-06-11T09:00:00.000Z"),
            note(f"{OPENING} > crevasse, bergschrund"),
            note(f"{OPENING} > serac, icefall"),
        ],
    ),
}
PRIVATE = "account contact deleted-tweets deleted-note-tweet direct-messages like tweet-headers"
ARCHIVE = READ | {"Your archive.html": "", "assets/js/main.js": ""}
ARCHIVE |= {f"data/{name}.js": script(name, [tweet(50, "secret")]) for name in PRIVATE.split()}
WORDS = "glaciers névé firn côté près ice sheets moraine serac icefall crevasse bergschrund calving"
TERMS = {*WORDS.split(), "ice sheets"}


class TestArchive(FileContract):
    kind = "x"

    def hold(self, *words):
        tweets = [tweet(sum(word.encode()), word) for word in words]
        self.path.write_bytes(zipped({"data/tweets.js": script("tweets", tweets)}))


@pytest.mark.parametrize("packing", PACKINGS)
def test_an_archive_gives_the_users_posts_and_nothing_private_is_opened(
    penchant, tmp_path, packing
):
    path = PACKINGS[packing](tmp_path / "archive", ARCHIVE)
    with opened_among(ARCHIVE) as opened:
        assert XArchiveSource.recognises(str(path))
        penchant.add("x", path, "--use", "profile,search")
    assert opened == READ.keys()
    assert penchant.terms().keys() == TERMS
    assert len(penchant.found("serac")) == len(penchant.found("crevasse")) == 1
    assert penchant.json("status")[0]["skipped"] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_archive_saved_again_by_an_editor(penchant, tmp_path, encoding):
    files = {
        name.upper(): f"\n{text};\n".replace("\n", "\r\n").encode(encoding)
        for name, text in READ.items()
    }
    penchant.add("x", write(tmp_path / "archive", files))
    assert penchant.terms().keys() == TERMS


def test_only_the_last_500_posts_count(penchant, tmp_path):
    tweets = [tweet(number, "moraine") for number in range(10, 509)]
    tweets += [tweet(9, "firn"), tweet(600, "thanks", **reply_to(OTHER, 1)), tweet(8, "serac")]
    penchant.add("x", write(tmp_path / "archive", {"tweet.js": script("tweet", tweets)}))
    assert penchant.terms().keys() == {"firn", "moraine"}


@pytest.mark.parametrize(
    ("part", "cause"),
    [(None, "is missing"), ("", "is empty"), ("a = [{", "is not as X"), ("[null]", "item 1")],
)
def test_a_bad_part_of_a_newer_archive_erases_nothing(penchant, tmp_path, part, cause):
    penchant.add("x", folder := write(tmp_path / "archive", READ))
    (path := folder / "data" / "tweets-part1.js").unlink()
    if part is not None:
        path.write_text(part)
    penchant("sync")
    assert penchant.terms().keys() == TERMS
    [skipped] = penchant.json("status")[0]["skipped"]
    assert skipped.startswith(f"tweets-part1.js: {cause}")
    write(folder, READ)
    penchant("sync")
    assert penchant.json("status")[0]["skipped"] == []


def test_without_a_manifest_the_account_says_who_the_user_is(penchant, tmp_path):
    account = {"accountId": ME, "accountDisplayName": "Ann Lee", "email": "hidden@example.org"}
    files = READ | {"data/account.js": script("account", [{"account": account}])}
    del files["data/manifest.js"]
    penchant.add("x", write(tmp_path / "archive", files))
    assert penchant.terms().keys() == TERMS
    assert penchant.files_holding("hidden@") == []


def test_the_sample_archives(penchant, shared):
    penchant.add("x", shared / "sources" / "x" / "archive-old", "--name", "old")
    assert {"precision", "zoekmachines"} <= penchant.terms().keys()
    penchant.add("x", shared / "sources" / "x" / "archive")
    terms = penchant.terms().keys()
    assert {"information retrieval", "smoothing", "fractions", "keyphrase"} <= terms
    assert not {"ada", "amp", "gt", "sourdough", "extration", "boolean", "congratulations"} & terms


class TestApi(OnlineContract):
    kind, target, has_network, forgets = "x-api", "@AnnLee", True, False
    account, page_size, refused, credit = ME, 1, "post.fields", 10_000

    def hold(self, *words):
        self.ids = getattr(self, "ids", {})
        numbers = [self.ids.setdefault(word, len(self.ids) + 1) for word in words]
        self.posts = [{"id": str(n), "text": word} for n, word in zip(numbers, words, strict=True)]
        self.follows = [{"id": "2", "description": None}, {"id": "3", "description": NETWORK_TEXT}]

    def reply(self, request):
        if request.path == "/2/users/by/username/annlee":
            return 200, {"data": {"id": self.account, "name": "Ann Lee", "description": None}}
        if self.refused in request.query:
            return 400, {"title": "Invalid Request"}
        if self.credit <= 0:
            return 402, {"title": "CreditsDepleted"}
        since = int(request.query.get("since_id", 0))
        posts = [one for one in reversed(self.posts) if int(one["id"]) > since]
        items = {f"/2/users/{ME}/tweets": posts, f"/2/users/{ME}/following": self.follows}
        start = int(request.query.get("pagination_token", 0))
        end = start + min(self.page_size, int(request.query["max_results"]))
        page = items[request.path][start:end]
        self.credit -= len(page)
        meta = {"next_token": str(end)} if items[request.path][end:] else {}
        return 200, {"meta": {"result_count": len(page)} | meta} | ({"data": page} if page else {})

    def paid(self, penchant):
        before = self.credit
        self.changes(penchant)
        return before - self.credit

    def test_pays_once_for_500_posts_and_for_follows_only_if_asked(self, penchant, added):
        self.page_size = 70
        texts = ["serac"] * 200 + ["firn"] + ["moraine"] * 499
        self.posts = [{"id": str(n), "text": text} for n, text in enumerate(texts, 1)]
        self.follows = [{"id": str(n), "description": "ice"} for n in range(700)]
        assert (self.paid(penchant), self.paid(penchant)) == (500, 0)
        assert penchant.terms().keys() == {"firn", "moraine"}
        self.posts.append({"id": "701", "text": "calving"})
        assert self.paid(penchant) == 1
        assert penchant.terms().keys() == {"moraine", "calving"}
        self.add(penchant, "--network")
        assert self.paid(penchant) == 500

    @pytest.mark.parametrize(("name", "refused"), [("tweet", "post"), ("post", "tweet")])
    def test_selects_as_the_archive_does_under_either_names(self, penchant, added, name, refused):
        self.refused = f"{refused}.fields"
        self.changes(penchant)
        self.posts += [
            {"id": "3", "text": "RT @bob: sourdough", "created_at": None},
            {"id": "4", "text": "congratulations", "in_reply_to_user_id": OTHER},
            {"id": "5", "text": "Lee &amp; calving", "in_reply_to_user_id": ME},
            {"id": "6", "text": "ser…", f"note_{name}": {"text": "serac"}},
            {"id": "7", "text": "icefall", f"edit_history_{name}_ids": ["1", "7"]},
        ]
        self.changes(penchant)
        assert penchant.terms().keys() == {"moraine", "calving", "serac", "icefall"}

    def test_what_was_paid_for_is_kept_when_the_credit_ends(self, penchant, added):
        self.credit = 1
        error = penchant("sync", "source", status=1).stderr
        assert "402: CreditsDepleted; buy credit" in error
        assert penchant.terms().keys() == {"moraine"}
        self.credit = 10
        self.changes(penchant)
        assert penchant.terms().keys() == {"firn", "moraine"}

    def test_a_protected_account_or_a_handle_that_changed_hands(self, penchant, added):
        self.changes(penchant)
        refusal = 200, {"errors": [{"title": "Authorization Error"}]}
        self.server.interruptions = [(200, {"data": {"id": ME}}), refusal]
        assert "X says: Authorization Error\n" in penchant("sync", "source", status=1).stderr
        self.account = OTHER
        assert "now another account" in penchant("sync", "source", status=1).stderr
        assert penchant.terms().keys() == {"firn", "moraine"}

    def test_without_a_token_nothing_is_asked(self, penchant):
        refusal = penchant("source", "add", "x", "ann", "--base-url", self.server.url, status=1)
        assert "--password-env" in refusal.stderr
        assert self.server.requests == penchant.json("source", "list") == []

    def test_the_recorded_replies(self, penchant, shared):
        def recorded(name, status=200):
            return status, (shared / "sources" / "x" / "api" / f"{name}.json").read_bytes()

        self.add(penchant, "--network")
        user, end = recorded("user_by_username"), (200, {"meta": {"result_count": 0}})
        self.server.interruptions = [user, recorded("user_tweets"), end, recorded("user_following")]
        assert self.changes(penchant) == (3, 0)
        assert {"gifs", "edit button"} <= penchant.terms().keys()
        for reply, cause in [
            (recorded("error_200_unknown_user"), "Could not find user"),
            (recorded("error_402_credits", 402), "credits depleted"),
        ]:
            self.server.interruptions = [reply]
            assert cause in penchant("sync", "source", status=1).stderr


def test_handles_and_pages():
    pages = ["https://x.com/Ann_Lee?s=20", "twitter.com/ann_lee/", "https://x.com/ann_lee/status/1"]
    assert {XApiSource.resolve(one) for one in [*pages, "@Ann_Lee", "ann_lee"]} == {"@ann_lee"}
    assert all(map(XApiSource.recognises, pages))
    others = ["ann_lee", "https://x.com/home", "https://netflix.com/ann", "@ann@example.org"]
    assert not any(map(XApiSource.recognises, others))
