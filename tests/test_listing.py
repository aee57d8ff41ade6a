"""A folder that has only grown is not listed whole, and nothing is missed for it."""

from random import Random

import pytest

from penchant.operations.jobs import Report
from penchant.operations.keeper import Keeper
from penchant_profiles.sources.base import Checkpoint, Gone
from penchant_profiles.sources.imap import listing
from penchant_profiles.sources.imap.places import ATTACHMENTS, TROUBLE, about
from penchant_profiles.sources.imap.source import NewMail
from tests.samples import dull


@pytest.fixture
def keeper(penchant, server, login):
    server.deliver(*(dull(f"old {number}") for number in range(5)))
    penchant.add(*login, "--name", "work")
    with penchant.home() as home:
        yield Keeper(home)


def test_new_mail_and_flags_need_no_whole_listing(keeper, server, monkeypatch):
    record = keeper.home.store.source("work")
    waiting, over = (
        about("INBOX", one, min(record.items("INBOX"))) for one in (ATTACHMENTS, TROUBLE)
    )
    keeper.take("work", [Checkpoint(waiting, "done"), Checkpoint(over, "0", ["it failed once"])])
    monkeypatch.delattr(listing, "_whole")
    server.deliver(dull("new"))
    server.change("old 1", add=["\\Flagged"])
    assert keeper.pull("work") == Report("work", added=1)
    assert len(keeper.home.store.reactions.all()) == 1
    assert (record.cursor(waiting), record.problems()) == ("done", [])


def test_a_message_that_the_store_lacks_is_fetched_with_the_next(keeper, server):
    keeper.take("work", [Gone("INBOX", [min(keeper.home.store.source("work").items("INBOX"))])])
    server.deliver(dull("new"))
    assert keeper.pull("work").added == 2


def test_the_store_equals_the_folder_whatever_came_and_went(keeper, server):
    chance, store = Random(0), keeper.home.store
    with server.client("INBOX") as client, keeper.account("work").account.connect() as connection:
        watch = NewMail(connection.folders()[0])
        for step in range(80):
            client.noop()
            uids = client.search("ALL")
            match chance.choice(["come", "come", "go", "watch", "answer", "scan"]):
                case "come":
                    client.append("INBOX", dull(f"new {step}"))
                case "go" if uids:
                    client.delete_messages(chance.choice([uids[0], uids[-1]]))
                    client.expunge()
                case "watch":
                    keeper.take("work", watch.look(connection, store.source("work")))
                case "answer" if uids:
                    change = chance.choice([client.add_flags, client.remove_flags])
                    change(uids[-2:], ["\\Answered"])
                case "scan":
                    assert not keeper.pull("work").error
                    rows = store.database.execute("SELECT item, is_answered FROM locations")
                    answered = client.search("ANSWERED")
                    assert {int(item.partition("/")[2]): flag for item, flag in rows} == {
                        uid: uid in answered for uid in uids
                    }
