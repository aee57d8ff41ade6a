"""Against a real Dovecot, through `sync`."""

from datetime import UTC, datetime, timedelta

import pytest

from penchant.demo.server import PASSWORD, PASSWORD_VARIABLE, mail_server
from penchant_profiles.sources.imap.account import Account
from tests import dovecot
from tests.samples import DAY, GLACIERS, ME, dull, interesting, mail, write
from tests.test_orderings import Tripwire, at_each_step

MARK = {"\\Flagged", "$Penchant"}


def test_the_best_new_mail_is_flagged_and_nothing_else_changes(penchant, account):
    account.deliver(interesting("good"), dull("boring"))
    before = account.flags()
    assert penchant.json("sync")[0]["flags"] == 1
    assert account.flags() == before | {"good": MARK}
    entries = penchant.entries()
    assert sorted(entry.is_flagged for entry in entries) == [False, True]
    assert all(entry.scores.keys() > {"blend", "imap", "learned"} for entry in entries)
    assert penchant.json("sync")[0]["flags"] == 0


def test_only_new_unread_inbox_mail_from_others_can_be_flagged(penchant, server, login, history):
    server.deliver(interesting("before"))
    server.deliver(interesting("archived before"), folder="Archive")
    penchant("source", "add", *login)
    server.change("archived before", folder="Archive", to="INBOX")
    server.deliver(
        interesting("good"), interesting("mine", sender=ME), interesting("imported", age=9 * DAY)
    )
    server.deliver(interesting("late"), when=datetime.now(UTC) - timedelta(days=4))
    server.deliver(interesting("read"), flags=["\\Seen"])
    server.deliver(interesting("filed"), folder="Archive")
    server.deliver(interesting("spam"), folder="Junk")
    penchant("sync")
    assert server.flagged() == {"good"}
    server.change("filed", folder="Archive", to="INBOX")
    server.change("spam", folder="Junk", to="INBOX")
    penchant("sync")
    server.renumber()
    penchant("sync")
    assert server.flagged() == {"good"}
    assert len(penchant.entries()) == 3
    assert penchant.found("imported") == ["imported"]


def test_without_a_profile_nothing_is_flagged(penchant, server, login):
    server.deliver(*(dull(f"old {number}") for number in range(12)))
    penchant.add(*login)
    server.deliver(interesting("good"))
    penchant("sync")
    assert server.flagged() == set()
    assert "no profile yet" in penchant("status").stdout


def test_a_forged_sender_and_junk_do_not_reach_the_profile(penchant, account):
    account.deliver(mail("casino", sender=ME))
    account.deliver(mail("lottery", sender=ME), folder="Junk")
    account.deliver(mail("moraine", sender=ME), folder="Sent")
    penchant("sync")
    assert {"casino", "lottery", "moraine"} & penchant.terms().keys() == {"moraine"}
    assert penchant.found("lottery") == []


def test_with_no_sent_mail_at_all_the_sender_is_trusted(penchant, server, login):
    server.deliver(mail("moraine", sender=ME))
    penchant.add(*login)
    assert list(penchant.terms()) == ["moraine"]


def test_preview_writes_nothing_and_uses_up_nothing(penchant, account):
    account.deliver(interesting("good"), dull("boring"))
    before = account.flags()
    [row] = penchant.json("mail", "preview")
    assert (row["title"], account.flags(), penchant.entries()) == ("good", before, [])
    penchant("sync")
    assert account.flagged() == {"good"}
    assert row["score"] == pytest.approx(
        max(entry.scores["learned"] for entry in penchant.entries())
    )
    assert penchant.json("mail", "preview") == []
    assert [row["title"] for row in penchant.json("mail", "preview", "--past", 1)] == ["good"]


def test_undo_takes_back_penchants_marks_alone_and_pauses(penchant, account):
    account.deliver(*map(interesting, ["plain", "moved", "restarred"]))
    account.deliver(interesting("theirs"), flags=["\\Flagged"])
    penchant("sync")
    account.change("restarred", remove=["\\Flagged"])
    penchant("sync")
    assert account.flagged() == {"plain", "moved", "theirs"}
    account.change("restarred", add=["\\Flagged"])
    account.change("moved", add=["\\Seen"], to="Archive")
    assert penchant.json("mail", "undo")[0]["flags"] == 2
    flags = account.flags()
    assert [flags[one] for one in ("plain", "restarred", "theirs")] == [set(), *[{"\\Flagged"}] * 2]
    assert account.flags("Archive") == {"moved": {"\\Seen"}}
    account.deliver(interesting("during the pause"))
    penchant("sync")
    penchant("mail", "resume")
    account.deliver(mail("Glacier calving", GLACIERS))
    penchant("sync")
    assert account.flagged() == {"restarred", "theirs", "Glacier calving"}


@pytest.mark.parametrize("got_through", [False, True])
def test_a_write_that_is_cut_off_is_finished_and_can_be_undone(penchant, account, got_through):
    def cut_off():
        raise ConnectionResetError

    account.deliver(interesting("good"))
    with at_each_step(Tripwire(("after STORE" if got_through else "before STORE", 0), cut_off)):
        penchant("sync", status=1)
    penchant("sync")
    [entry] = penchant.entries()
    assert (account.flags()["good"], entry.is_flagged, entry.outcomes) == (MARK, True, {})
    penchant("mail", "undo")
    assert account.flags()["good"] == set()


def test_a_star_set_just_before_the_write_stays_the_users(penchant, account):
    account.deliver(interesting("good"))
    star = Tripwire(("before STORE", 0), lambda: account.change("good", add=["\\Flagged"]))
    with at_each_step(star):
        penchant("sync")
    penchant("mail", "undo")
    assert account.flags()["good"] == {"\\Flagged"}


def test_a_flag_that_never_arrived_is_not_logged_as_removed(penchant, account):
    def cut_off():
        raise ConnectionResetError

    account.deliver(interesting("good"))
    with at_each_step(Tripwire(("before STORE", 0), cut_off)):
        penchant("sync", status=1)
    account.change("good", to="Archive")
    penchant("sync")
    [entry] = penchant.entries()
    assert (entry.is_flagged, list(entry.outcomes)) == (False, ["archived"])


def test_outcomes(penchant, account):
    subjects = ["ignored", "unflagged", "read", "starred", "answered", "written to", "forged"]
    for subject in subjects:
        kind = interesting if subject in subjects[:2] else dull
        account.deliver(kind(subject, message_id=f"<{subject.split()[0]}@example.org>"))
        penchant("sync")
    account.change("unflagged", remove=["\\Flagged"])
    account.change("read", add=["\\Seen"], to="Archive")
    account.change("starred", add=["\\Flagged"])
    account.change("answered", add=["\\Answered"])
    account.change("written to", delete=True)
    account.deliver(mail("Re", sender=ME, In_Reply_To="<written@example.org>"), folder="Sent")
    account.deliver(mail("Re", sender=ME, In_Reply_To="<forged@example.org>"))
    penchant("sync")
    assert [sorted(entry.outcomes) for entry in penchant.entries()] == [
        *(
            [],
            ["unflagged"],
            ["archived", "read"],
            ["starred"],
            ["replied"],
            ["deleted", "replied"],
            [],
        ),
    ]


def test_a_score_is_as_of_arrival_even_if_the_reply_comes_in_the_same_sync(penchant, account):
    account.deliver(mail("Xylophones", "xylophone", message_id="<x@example.org>"))
    account.deliver(mail("Re: Xylophones", sender=ME, In_Reply_To="<x@example.org>"), folder="Sent")
    penchant("sync")
    [entry] = penchant.entries()
    assert (entry.scores["blend"], list(entry.outcomes)) == (0, ["replied"])
    assert "xylophones" in penchant.terms()


def test_deleted_mail_leaves_its_scores_and_no_word(penchant, account, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": "zeppelin"}))
    account.deliver(mail("Zeppelin", "zeppelin"))
    penchant("sync")
    account.change("Zeppelin", to="Trash")
    penchant("sync")
    penchant("source", "remove", "notes")
    assert penchant.files_holding("zeppelin") == []
    assert penchant.entries()[0].scores["notes"] > 0


def test_a_server_that_drops_keywords(penchant, tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    with mail_server(tmp_path) as settings, Account(settings).connect() as connection:
        client = connection.client
        for number in range(10):
            client.append("INBOX", dull(f"old {number}"))
        client.create_folder("Kept")
        penchant("source", "add", "folder", write(tmp_path / "notes", {"a.txt": GLACIERS}))
        penchant.add(
            "imap",
            settings.target,
            "--password-env",
            PASSWORD_VARIABLE,
            "--ca-file",
            settings.ca_file,
        )
        client.append("INBOX", interesting("theirs"), ["\\Flagged"])
        client.append("INBOX", interesting("stays"))
        client.append("INBOX", interesting("moves"))
        penchant("sync")
        client.select_folder("INBOX")
        theirs, _, moves = sorted(client.search("FLAGGED"))
        client.move([moves], "Kept")
        assert penchant.json("mail", "undo")[0]["flags"] == 2
        client.noop()
        assert client.search("FLAGGED") == [theirs]


def test_an_unreadable_message_and_odd_folder_names_stop_nothing(penchant, account):
    with account.client() as client:
        for name in ("Entwürfe alt", 'a "q" b', "007"):
            client.create_folder(name)
            client.append(name, mail(name, "moraine"))
    account.deliver(b"no headers at all", interesting("good"))
    penchant("sync")
    assert (len(penchant.found("moraine")), penchant.entries()[0].is_flagged) == (3, True)
    assert "no mail headers" in penchant.json("status")[0]["skipped"][0]


def test_starttls_and_a_password_command(penchant, server, history, tmp_path):
    (tmp_path / "vault").write_text(f"{dovecot.PASSWORD}\nurl: example.org\n")
    url = f"imap://ann@example.net@localhost:{server.starttls_port}"
    penchant.add(
        "imap", url, "--password-command", f"cat {tmp_path}/vault", "--ca-file", server.ca_file
    )
    assert "ann@example.net" in penchant.json("init")[0]["me"]
    assert penchant.files_holding(dovecot.PASSWORD) == []


def test_an_untrusted_certificate_gets_no_password(penchant, server):
    result = penchant("source", "add", "imap", server.url, "--password-env", "MAIL_PASSWORD")
    assert "not trusted" in result.stderr
    assert "not trusted" in penchant("sync", status=1).stderr
    assert "user=<ann>" not in (server.folder / "log").read_text()


@pytest.mark.parametrize(
    "server",
    ["ssl = no\n service imap-login {\n inet_listener imaps {\n ssl = no\n }\n}\n"],
    indirect=True,
)
def test_a_server_without_starttls_gets_no_password(penchant, server):
    url = f"imap://ann@127.0.0.1:{server.starttls_port}"
    result = penchant("source", "add", "imap", url, "--password-env", "MAIL_PASSWORD")
    assert "no STARTTLS" in result.stderr


def test_a_password_in_the_address_is_refused_and_not_repeated(penchant):
    result = penchant("source", "add", "imap", "imaps://ann:hunter2@localhost", status=1)
    assert "hunter2" not in result.output + penchant.config.read_text()


def test_a_message_that_makes_the_server_hang_up_costs_that_message_only(
    penchant, server, login, history
):
    sorted((server.folder / "home/ann/Maildir/cur").iterdir())[40].chmod(0)
    penchant.add(*login)
    server.deliver(interesting("good"))
    penchant("sync")
    [status] = penchant.json("status")
    assert (status["documents"], len(status["skipped"])) == (91, 1)
    assert penchant.entries()[0].is_flagged


def test_marks_are_followed_when_the_account_gets_another_name_or_address(penchant, account):
    account.deliver(interesting("restarred"), interesting("plain"))
    penchant("sync")
    penchant.config.write_text(penchant.config.read_text().replace("sources.imap", "sources.work"))
    account.change("restarred", remove=["\\Flagged"])
    penchant("sync")
    account.change("restarred", add=["\\Flagged"])
    starttls = f"imap://ann@127.0.0.1:{account.starttls_port}"
    penchant.config.write_text(penchant.config.read_text().replace(account.url, starttls))
    penchant("mail", "undo")
    assert account.flagged() == {"restarred"}


def test_adding_an_account_again_changes_only_the_options_given(penchant, server):
    options = ["--password-command", "false", "--ca-file", server.ca_file]
    assert "command failed" in penchant("source", "add", "imap", server.url, *options).stderr
    again = penchant("source", "add", "imap", server.url, "--password-env", "MAIL_PASSWORD")
    assert "Logged in" in again.stdout
    assert penchant.json("sync")[0]["error"] is None


def test_a_password_given_as_a_variables_name_is_not_saved(penchant):
    result = penchant(
        "source", "add", "imap", "imaps://a@localhost", "--password-env", "hunter2", status=1
    )
    assert "hunter2" not in result.output
    assert penchant.files_holding("hunter2") == []


def test_preview_and_status_follow_changed_settings(penchant, account):
    account.deliver(mail("Zeppelins"))
    config = penchant.config.read_text()
    penchant.config.write_text(config + "\n[profile]\npin = ['zeppelin']\n")
    assert [row["title"] for row in penchant.json("mail", "preview")] == ["Zeppelins"]
    penchant.config.write_text(config + "\n[profile]\nbackground = 'missing.txt'\n")
    assert "missing.txt" in penchant.json("sync", status=1)[-1]["error"]
    shown = penchant("status").stdout
    assert "Flagging:  off" in shown and "missing.txt" in shown


def test_a_users_folder_that_is_named_like_a_special_one_is_read(penchant, account):
    with account.client() as client:
        for name in ("Papers/Drafts", "Spam/2020"):
            client.create_folder(name)
            client.append(name, mail(name, "moraine"))
    penchant("sync")
    assert penchant.found("moraine") == ["Papers/Drafts"]
