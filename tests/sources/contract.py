"""What every source promises. A source's tests inherit these, and say how to set one up."""

import pytest

from penchant.operations.keeper import Keeper
from penchant_profiles.sources.base import Found
from tests.loopback import replaying

NETWORK_TEXT = "moraine and volcanoes"


class SourceContract:
    kind: str
    forgets = True
    """False if the source keeps what it no longer lists, as a feed does."""
    has_network = False
    """If so, someone in the user's network has written NETWORK_TEXT."""

    def hold(self, *words):
        """Makes the user's own text one document for each word, and nothing else."""
        raise NotImplementedError

    def arguments(self):
        """What follows the kind in `source add`."""
        raise NotImplementedError

    def unplug(self):
        raise NotImplementedError

    @pytest.fixture
    def added(self, penchant):
        self.hold("firn", "moraine")
        self.add(penchant)

    def add(self, penchant, *options):
        arguments = *self.arguments(), "--name", "source", "--use", "profile,search", *options
        penchant("source", "add", self.kind, *arguments)

    def changes(self, penchant):
        [report] = penchant.json("sync", "source")
        return report["added"], report["removed"]

    def test_follows_changes_and_leaves_no_trace_of_what_is_gone(self, penchant, added):
        assert self.changes(penchant)[0] >= 2
        assert penchant.terms().keys() == {"firn", "moraine"}
        assert self.changes(penchant) == (0, 0)
        assert penchant.files_holding("firn")
        self.hold("moraine", "serac")
        assert self.changes(penchant) == (1, int(self.forgets))
        assert penchant.terms().keys() - {"firn"} == {"moraine", "serac"}
        assert (not penchant.files_holding("firn")) == self.forgets
        penchant("source", "remove", "source")
        assert penchant.files_holding("serac") == penchant.found("serac") == []

    def test_being_out_of_reach_erases_nothing(self, penchant, added):
        self.changes(penchant)
        self.unplug()
        assert "source failed" in penchant("sync", "source", status=1).stderr
        assert penchant.json("status")[0]["error"]
        assert len(penchant.found("firn")) == 1

    def test_resumes_where_it_was_cut_off(self, penchant, added):
        with penchant.home() as home:
            keeper = Keeper(home)
            keeper.adopt_config()
            changes = keeper.source("source").changes(home.store.source("source"))
            keeper.take("source", [next(one for one in changes if isinstance(one, Found))])
            changes.close()
        self.changes(penchant)
        assert len(penchant.found("firn") + penchant.found("moraine")) == 2

    def test_only_the_switch_lets_a_network_support_the_users_terms(self, penchant, added):
        self.changes(penchant)
        alone = penchant.terms("--method", "paper")
        self.add(penchant, "--network")
        self.changes(penchant)
        supported = penchant.terms("--method", "paper")
        assert supported.keys() == alone.keys() == {"firn", "moraine"}
        lead = [
            terms["moraine"]["weight"] / terms["firn"]["weight"] for terms in (alone, supported)
        ]
        assert (lead[1] > lead[0]) == self.has_network
        assert penchant.found("volcanoes") == []


class FileContract(SourceContract):
    file_name = "source"

    @pytest.fixture(autouse=True)
    def place(self, tmp_path):
        self.path = tmp_path / self.file_name

    def arguments(self):
        return [self.path]

    def unplug(self):
        self.path.rename(self.path.with_name("away"))


class OnlineContract(SourceContract):
    """The server should give a list one item to a page."""

    target: str
    takes_token = True

    def reply(self, request):
        """The service's answer while the user's documents are `self.words`."""
        raise NotImplementedError

    @pytest.fixture(autouse=True)
    def service(self, monkeypatch):
        monkeypatch.setenv("KEY", "k3y-of-ann")
        with replaying(self.reply) as self.server:
            yield self.server

    def hold(self, *words):
        self.words = words

    def arguments(self):
        token = ["--password-env", "KEY"] * self.takes_token
        return [self.target, "--base-url", self.server.url, *token]

    def unplug(self):
        self.server.shutdown()
        self.server.server_close()

    def test_a_short_wait_is_obeyed(self, penchant, added):
        self.server.interruptions = [(429, {"error": "Too fast"}, {"Retry-After": "0"})] * 2
        self.changes(penchant)
        assert penchant.terms().keys() == {"firn", "moraine"}

    def test_no_bad_reply_loses_anything(self, penchant, added):
        self.changes(penchant)
        for reply, cause in [
            ((429, {"error": "Budget spent"}, {"Retry-After": "40000"}), "try again in 667 min"),
            ((401, {"message": "k3y-of-ann is no key"}), "is no key"),
            ((404, {}), "404"),
            ((200, b"<html></html>"), ""),
            ((200, b""), ""),
            ((200, None), ""),
            ((200, {"error": "Sent as a success"}), ""),
        ]:
            self.server.reply = lambda request, reply=reply: reply
            self.server.requests.clear()
            [report] = penchant.json("sync", "source", status=1)
            assert cause in report["error"]
            assert "Error: " not in report["error"], "a bare exception names no cause"
            assert len(self.server.requests) <= 3
            assert penchant.terms().keys() == {"firn", "moraine"}
            assert not (self.takes_token and penchant.files_holding("k3y-of-ann"))

    def test_an_empty_reply_erases_nothing(self, penchant, added):
        self.changes(penchant)
        self.hold()
        penchant("sync", "source", status=int(self.forgets))
        assert penchant.terms().keys() == {"firn", "moraine"}

    def test_a_token_goes_in_a_header_to_that_service_alone(self, penchant, added):
        self.changes(penchant)
        for request in self.server.requests:
            assert ("k3y-of-ann" in str(request.headers)) == self.takes_token
            assert "k3y-of-ann" not in repr((request.path, request.query, request.json))
        with replaying() as other:
            self.server.reply = lambda request: (302, {}, {"Location": other.url})
            penchant("sync", "source", status=1)
            assert not (self.takes_token and other.requests)
