"""The real `penchant run`, in a process of its own."""

import gzip
import shutil
import signal
import subprocess
import sys
import time

import pytest

from penchant_profiles.formats.mail import read_mail
from penchant_profiles.formats.mbox import split_mbox
from tests.conftest import eventually
from tests.samples import DAY, GLACIERS, ME, dull, interesting, mail, write

WITHOUT_IDLE = "imap_capability = IMAP4rev1\n"


def test_it_runs_once_per_home_and_stops_cleanly(penchant):
    with penchant.daemon() as daemon:
        second = subprocess.run(
            [sys.executable, "-m", "penchant", "run"], capture_output=True, text=True
        )
        assert (second.returncode, "already running" in second.stderr) == (1, True)
        assert "Daemon:    running" in penchant("status").stdout
        daemon.send_signal(signal.SIGINT)
        assert daemon.wait(60) == 0
    assert "not running" in penchant("status").stdout


def test_a_watched_folder_is_followed(penchant, tmp_path):
    notes = write(tmp_path / "notes", {"a.txt": "firn", "keep.txt": "ice"})
    with penchant.daemon():
        penchant.add("folder", notes)
        write(notes, {"deep/er/b.md": "moraine"})
        eventually(lambda: penchant.found("moraine") == ["b.md"])
        (write(tmp_path, {"draft": "serac"}) / "draft").replace(notes / "a.txt")
        eventually(lambda: penchant.found("serac") == ["a.txt"] and not penchant.found("firn"))
        (notes / "deep").rename(tmp_path / "outside")
        eventually(lambda: not penchant.found("moraine"))
        eventually(lambda: not penchant.files_holding("morain"))
        shutil.rmtree(notes)
        write(notes, {"c.txt": "nunatak"})
        eventually(lambda: penchant.found("nunatak"))
        write(notes, {"d.txt": "crevasse"})
        eventually(lambda: penchant.found("crevasse"))
        eventually(lambda: not penchant.found("serac"))


def test_a_broken_config_does_not_stop_it(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": "firn"}))
    good = penchant.config.read_text()
    with penchant.daemon() as daemon:
        penchant.config.write_text(good + "wieght = 2\n")
        eventually(lambda: "did you mean 'weight'" in daemon.said())
        write(tmp_path / "notes", {"b.txt": "moraine"})
        penchant.config.write_text(good)
        eventually(lambda: penchant.found("moraine"))


def test_mail_is_flagged_as_it_comes_and_a_reply_is_logged(penchant, account):
    with penchant.daemon() as daemon:
        eventually(lambda: "waiting for mail" in daemon.said())
        account.deliver(dull("boring"), interesting("good", message_id="<g@example.org>"))
        eventually(lambda: account.flagged() == {"good"})
        account.deliver(mail("Re: good", sender=ME, In_Reply_To="<g@example.org>"), folder="Sent")
        account.change("boring", add=["\\Seen"])
        eventually(
            lambda: {o for e in penchant.entries() for o in e.outcomes} == {"read", "replied"}
        )
        assert penchant.json("mail", "undo")[0]["flags"] == 1
        assert account.flags()["good"] == set()


@pytest.mark.parametrize("server", [WITHOUT_IDLE], indirect=True)
def test_a_server_without_idle_is_polled(penchant, account):
    with penchant.daemon() as daemon:
        eventually(lambda: "waiting for mail" in daemon.said())
        account.deliver(interesting("good"))
        eventually(lambda: account.flagged() == {"good"})


def test_no_mail_is_missed_or_scored_twice_across_outages(penchant, account):
    with penchant.daemon() as daemon:
        eventually(lambda: "waiting for mail" in daemon.said())
        account.kill()
        account.start()
        account.deliver(interesting("after a restart"))
        eventually(lambda: len(account.flagged()) == 1)
        account.renumber()
        account.deliver(interesting("after renumbering"))
        eventually(lambda: len(account.flagged()) == 2)
        daemon.kill()
        daemon.wait()
    account.deliver(interesting("while it was down"))
    with penchant.daemon():
        eventually(lambda: len(account.flagged()) == 3)
        penchant("sync")
    assert [entry.is_flagged for entry in penchant.entries()] == [True] * 3


def test_a_refused_login_is_not_repeated(penchant, server, login, monkeypatch):
    penchant("source", "add", *login)
    monkeypatch.setenv("MAIL_PASSWORD", "wrong")
    with penchant.daemon() as daemon:
        eventually(lambda: daemon.said().count("refused the login") >= 2)
        time.sleep(1)  # room for two more attempts, were any made
    assert (server.folder / "log").read_text().count("Password mismatch") == 1
    assert "refused the login" in penchant.json("status")[0]["error"]
    assert "wrong" not in daemon.said()


def test_commands_work_during_the_first_sync(penchant, server, login, history, tmp_path):
    then = time.time() - 50 * DAY
    bulk = dull("bulk", age=50 * DAY, message_id="<N@example.org>")
    server.seed("Archive", [(bulk.replace(b"<N@", b"<%d@" % n), then) for n in range(5000)])
    penchant("source", "add", *login)
    with penchant.daemon():
        server.deliver(interesting("good"))
        penchant("source", "add", "folder", write(tmp_path / "notes", {"a.txt": GLACIERS}))
        eventually(lambda: "a.txt" in penchant.found("glacier"))
        eventually(lambda: server.flagged() == {"good"})
        assert penchant.json("mail", "undo")[0]["flags"] == 1
        penchant("sync")
        assert len(penchant.found("bulk", "--plain", "--limit", 6000)) == 5000


def test_a_real_persons_mailbox(penchant, server, login, shared, tmp_path):
    (tmp_path / "box").write_bytes(gzip.decompress((shared / "mail" / "rsig.mbox.gz").read_bytes()))
    mails = [(raw, read_mail(raw)) for raw in list(split_mbox(tmp_path / "box"))[:1100]]
    senders = [document.author.address for _, document in mails[:1000]]
    me = max(sorted(set(senders)), key=senders.count)
    for folder, is_mine in (("Sent", True), ("INBOX", False)):
        server.seed(
            folder, [(r, d.written) for r, d in mails[:1000] if (d.author.address == me) == is_mine]
        )
    later = [raw for raw, document in mails[1000:1040] if document.author.address != me]
    penchant("init", "--me", me)
    penchant.add(*login)
    with penchant.daemon() as daemon, server.client() as client:
        eventually(lambda: "waiting for mail" in daemon.said())
        for raw in later:
            client.append("INBOX", raw)
        eventually(lambda: len(penchant.entries()) == len(later))
        penchant("sync")
        client.select_folder("INBOX", readonly=True)
        assert len(client.search("UNSEEN")) == len(later)
        flagged = client.search("FLAGGED")
        assert flagged == client.search(["UNSEEN", "KEYWORD", "$Penchant"])
    assert (
        0 < len(flagged) == sum(entry.is_flagged for entry in penchant.entries()) < len(later) / 3
    )


def test_a_half_saved_config_deletes_nothing(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": "firn"}))
    with penchant.daemon(), penchant.home() as home:
        penchant.config.write_text("me = []\n")
        eventually(lambda: not penchant.found("firn"))
        assert home.store.source("notes").count() == 1


def test_filed_mail_that_is_answered_at_once_is_still_scored(penchant, account):
    with penchant.daemon() as daemon:
        account.deliver(dull("first"), folder="INBOX")
        eventually(lambda: penchant.entries() and "waiting for mail" in daemon.said())
        account.deliver(mail("Xylophones", message_id="<x@example.org>"), folder="Archive")
        account.deliver(
            mail("Re: Xylophones", sender=ME, In_Reply_To="<x@example.org>"), folder="Sent"
        )
        [entry] = eventually(lambda: [one for one in penchant.entries() if one.outcomes])
        assert entry.scores["blend"] == 0


def test_status_shows_an_outage_until_it_is_over(penchant, account):
    with penchant.daemon() as daemon:
        eventually(lambda: "waiting for mail" in daemon.said())
        account.kill()
        eventually(lambda: penchant.json("status")[0]["error"])
        account.start()
        eventually(lambda: not penchant.json("status")[0]["error"])
