"""Replies in GitHub's shapes. The people are invented."""

import time

import pytest

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Role
from penchant_profiles.sources.social.github import GitHubSource
from tests.sources.contract import NETWORK_TEXT, OnlineContract
from tests.sources.social import failure, linked, sample, stored, words_in

ANN = {"login": "AnnL", "type": "User", "name": "Ann Leeuwenhoek", "bio": None}


def repository(description, owner="AnnL", **fields):
    return {"full_name": f"{owner}/{hash(description)}", "description": description, **fields}


class TestGitHub(OnlineContract):
    kind, target, has_network = "github", "annl", True
    user, page_size, starred = ANN, 1, ()
    following = ({"login": "deleted"}, {"login": "bob"})

    def hold(self, *words):
        self.repos = list(map(repository, words))

    def reply(self, request):
        match request.path.split("/")[2:]:
            case ["annl"]:
                return 200, self.user
            case ["bob"]:
                return 200, {"login": "bob", "bio": NETWORK_TEXT}
            case ["annl", "repos"]:
                _, page, headers = linked(request, self.server.url, self.repos, self.page_size)
                etag = f'W/"{hash(repr(page))}"'
                is_same = request.headers["If-None-Match"] == etag
                return (304, b"") if is_same else (200, page, headers | {"ETag": etag})
            case ["annl", name]:
                return 200, getattr(self, name)

    def test_forks_stars_and_emoji_codes_are_not_the_users_words(self, penchant, added):
        self.user = ANN | {"bio": "Glaciologist @icelab"}
        self.repos = [
            repository(":rocket: firn, by Leeuwenhoek annl.github.io", topics=["ice-sheets"]),
            repository("forked", fork=True),
            repository("secret", private=True),
            repository(None, topics=None),
        ]
        self.starred = [repository("tephra", "bob"), repository("drumlin")]
        self.changes(penchant)
        assert words_in(penchant) == {"glaciologist", "firn", "ice", "sheets"}
        assert {*stored(penchant, Role.NETWORK).split()} == {"tephra", *NETWORK_TEXT.split()}

    @pytest.mark.parametrize("page_size", [1, 100])
    def test_only_a_list_of_one_page_is_asked_for_conditionally(self, penchant, added, page_size):
        self.page_size = page_size
        self.changes(penchant)
        assert self.changes(penchant) == (0, 0)
        assert any(one.headers["If-None-Match"] for one in self.server.requests) == (page_size > 1)
        self.hold("firn", "serac")
        assert self.changes(penchant) == (1, 1)

    def test_two_passes_fit_in_an_hour_without_a_token(self, penchant):
        self.takes_token, self.following = False, [{"login": "bob"}] * 100
        self.hold(*(f"firn {number}" for number in range(50)))
        self.add(penchant)
        self.changes(penchant)
        assert len(self.server.requests) == 28

    def test_a_spent_limit_is_a_403(self, penchant, added):
        headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1790}
        spent = 403, {"message": "API rate limit exceeded"}, headers
        self.server.reply = lambda request: spent if "bob" in request.path else self.reply(request)
        assert self.changes(penchant) == (2, 0)
        assert "try again in 30 min" in penchant.json("status")[0]["skipped"][0]
        self.server.reply = lambda request: spent
        assert "rate limit exceeded" in failure(penchant)

    def test_doctor_asks_once(self, penchant, added):
        assert "GitHub knows the account" in penchant("doctor", status=1).stdout  # no profile yet
        assert len(self.server.requests) == 1

    def test_the_samples(self, penchant, added, shared):
        self.user, self.repos = (sample(shared, f"github/{one}.json") for one in ("user", "repos"))
        self.changes(penchant)
        print(list(penchant.terms())[:20])
        expected = "evaluation scripts ranked lists tokenizer patent text"
        assert words_in(penchant) == set(expected.split())


def test_recognises_a_profile_page_and_takes_a_login():
    for target in ("github.com/Ann-L", "https://www.github.com/ann-l/?tab=repositories"):
        assert (GitHubSource.recognises(target), GitHubSource.resolve(target)) == (True, "ann-l")
    for target in ("ann-l", "@ann-l"):
        assert (GitHubSource.recognises(target), GitHubSource.resolve(target)) == (False, "ann-l")
    for target in ("github.com/bob/tool", "ann.github.io", "../user", ""):
        assert not GitHubSource.recognises(target)
        with pytest.raises(PenchantError, match="not a GitHub login"):
            GitHubSource.resolve(target)
