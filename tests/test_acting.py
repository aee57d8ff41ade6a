"""Marks, budgets and providers' ways, against Dovecot. Gmail and Yahoo are imitated by patching
the client where Dovecot cannot be made to behave like them."""

import email
import time
from email.policy import default

import pytest
from imapclient import IMAPClient

from penchant_profiles.sources.imap import listing
from tests import dovecot
from tests.samples import DAY, GLACIERS, ME, dull, interesting, mail, pdf


def configure(penchant, text):
    """Appends to the account's table, which is the last."""
    penchant.config.write_text(f"{penchant.config.read_text()}\n{text}\n")


def with_files(subject, files, **options):
    message = email.message_from_bytes(mail(subject, "See the file.", **options), policy=default)
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


@pytest.fixture
def downloads(monkeypatch):
    """The UIDs of the messages whose bodies are fetched."""
    fetch, uids = IMAPClient.fetch, []

    def counting(client, messages, parts):
        uids.extend(messages if any("BODY.PEEK[]" in part for part in parts) else ())
        return fetch(client, messages, parts)

    monkeypatch.setattr(IMAPClient, "fetch", counting)
    return uids


@pytest.fixture
def labels(monkeypatch):
    """Makes the server pass for Gmail, and holds its labels by UID."""
    held, has = {}, IMAPClient.has_capability

    def change(how):
        return lambda client, uids, names, silent: how(held.setdefault(uids[0], set()), names)

    monkeypatch.setattr(IMAPClient, "has_capability", lambda c, n: n == "X-GM-EXT-1" or has(c, n))
    monkeypatch.setattr(
        IMAPClient, "get_gmail_labels", lambda c, uids: {u: held.get(u, ()) for u in uids}
    )
    monkeypatch.setattr(IMAPClient, "add_gmail_labels", change(set.update))
    monkeypatch.setattr(IMAPClient, "remove_gmail_labels", change(set.difference_update))
    return held


def test_a_keyword_as_the_mark_leaves_the_star_to_the_user(penchant, account):
    configure(penchant, 'mark = "keyword:$label1"')
    account.deliver(interesting("starred"), interesting("cleared"))
    account.deliver(interesting("theirs"), flags=["$label1"])
    penchant("sync")
    assert account.flags()["starred"] == {"$label1", "$Penchant"}
    account.change("starred", add=["\\Flagged"])
    account.change("cleared", remove=["$label1"])
    penchant("sync")
    assert sorted(o for entry in penchant.entries() for o in entry.outcomes) == [
        "starred",
        "unflagged",
    ]
    penchant("mail", "undo")
    flags = account.flags()
    assert [flags[one] for one in ("starred", "cleared", "theirs")] == [
        {"\\Flagged"},
        set(),
        {"$label1"},
    ]


def test_a_gmail_label_as_the_mark(penchant, account, labels):
    configure(penchant, 'mark = "label:Worth reading"')
    account.deliver(interesting("good"))
    penchant("sync")
    assert (list(labels.values()), account.flagged()) == ([{"Worth reading"}], set())
    assert penchant.json("mail", "undo")[0]["flags"] == 1
    assert (list(labels.values()), account.flags()["good"]) == ([set()], set())


def test_a_mark_that_cannot_be_used_is_an_error_and_no_flag(penchant, account):
    configure(penchant, 'mark = "label:Good"')
    account.deliver(interesting("good"))
    assert "only Gmail" in penchant("sync", status=1).stderr
    assert account.flags()["good"] == set()
    penchant.config.write_text(penchant.config.read_text().replace("label:Good", "keyword:a b"))
    assert "is no mark" in penchant("sync", status=1).stderr


def test_a_gmail_message_is_fetched_scored_and_counted_once(penchant, account, labels, downloads):
    raw = interesting("good")
    account.deliver(raw)
    account.deliver(raw, folder="Archive")
    penchant("sync")
    assert (len(downloads), len(penchant.entries()), penchant.found("good")) == (1, 1, ["good"])
    account.change("good", delete=True)  # archiving on Gmail
    penchant("sync")
    assert list(penchant.entries()[0].outcomes) == ["archived"]
    assert "calving" in penchant.json("search", "good")[0]["snippet"]


def test_a_renumbered_folder_is_not_downloaded_again(penchant, account, downloads):
    account.renumber()
    penchant("sync")
    assert (downloads, penchant.json("status")[0]["documents"]) == ([], 91)


def test_the_days_flags_go_to_the_best_and_the_digest_shows_the_rest(penchant, account):
    configure(penchant, "[mail]\nmax_per_day = 1")
    account.deliver(mail("fair", "glacier and some lunch"), interesting("best"), dull("boring"))
    assert [row["title"] for row in penchant.json("mail", "preview")] == ["best"]
    penchant("sync")
    assert account.flagged() == {"best"}
    rows = penchant.json("mail", "digest")
    assert [(row["title"], row["flagged"]) for row in rows] == [
        ("best", True),
        ("fair", False),
        ("boring", False),
    ]
    assert "glacier" in [reason["term"] for reason in rows[1]["reasons"]]
    assert "Near misses" in penchant("mail", "digest").stdout


@pytest.mark.parametrize("was_read", [False, True])
def test_a_flag_taken_off_unread_mail_teaches_and_is_not_set_again(penchant, account, was_read):
    def promotion(subject):
        return mail(subject, f"{GLACIERS} Discount.", sender="shop@example.net")

    account.deliver(promotion("first"), promotion("second"))
    penchant("sync")
    assert account.flagged() == {"first", "second"}
    for subject in ("first", "second"):
        account.change(subject, add=["\\Seen"] * was_read, remove=["\\Flagged"])
    penchant("sync")
    penchant("sync")
    account.deliver(promotion("third"))
    penchant("sync")
    assert account.flagged() == ({"third"} if was_read else set())


def test_penchants_own_flag_teaches_nothing(penchant, account):
    account.deliver(interesting("good"))
    penchant("sync")
    account.change("good", remove=["$Penchant"], to="Archive")
    penchant("sync")
    with penchant.home() as home:
        assert home.store.reactions.all() == {}


def test_old_mail_keeps_to_the_daily_budget_and_new_mail_does_not_wait(
    penchant, server, login, history, monkeypatch
):
    then = time.time() - 90 * DAY
    server.seed(
        "Archive", [(mail(f"big {n}", "word\n" * 1000, age=90 * DAY), then) for n in range(250)]
    )
    penchant("source", "add", *login)
    configure(penchant, "daily_megabytes = 0.3")
    penchant("sync")
    server.deliver(interesting("good"))
    penchant("sync")
    [status] = penchant.json("status")
    assert (status["documents"], server.flagged()) == (91 + 100 + 1, {"good"})
    assert "0.3 MB are spent" in status["skipped"][0]
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 1.1 * DAY)
    assert penchant.json("sync")[0]["added"] == 100


def test_attachments_are_searchable_never_the_users_and_go_with_their_mail(penchant, account):
    configure(penchant, "attachment_megabytes = 0.5")
    files = {"plan é.PDF": pdf("zeppelin"), "bad.pdf": b"no", "photo.jpg": bytes(200_000)}
    account.deliver(with_files("mine", files, sender=ME), folder="Sent")
    account.deliver(with_files("large", {"a.txt": b"balloon " * 100_000}))
    penchant("sync")
    assert (penchant.found("zeppelin"), penchant.found("balloon")) == (["plan é.PDF"], [])
    assert "zeppelin" not in penchant.terms()
    large, bad = penchant.json("status")[0]["skipped"]
    assert "limit of 0.5 MB" in large and "bad.pdf cannot be opened" in bad
    account.change("mine", folder="Sent", to="Archive")
    penchant("sync")
    assert penchant.found("zeppelin") == ["plan é.PDF"]
    account.change("mine", folder="Archive", to="Trash")
    penchant("sync")
    assert penchant.files_holding("zeppelin") == []


def test_mail_that_drops_off_a_capped_listing_is_kept(penchant, account, monkeypatch):
    monkeypatch.setattr(listing, "_ROUND_NUMBER", 90)
    with account.client("INBOX") as client:
        client.append("INBOX", dull("new"))
        client.append("INBOX", dull("newer"))
        client.delete_messages([1, 50])  # the oldest leaves the window; the other is deleted
        client.expunge()
    [report] = penchant.json("sync")
    assert (report["added"], report["removed"]) == (2, 1)


def test_a_search_that_is_cut_short_is_paged(penchant, server, login, history, monkeypatch):
    search = IMAPClient.search
    monkeypatch.setattr(
        IMAPClient, "search", lambda client, criteria: search(client, criteria)[:20]
    )
    monkeypatch.setattr(listing, "_ROUND_NUMBER", 20)
    monkeypatch.setattr(listing, "_PAGE", 10)
    penchant.add(*login)
    assert penchant.json("status")[0]["documents"] == 91


def test_two_accounts_at_once(penchant, account):
    with dovecot.Dovecot(dovecot.LIKE_EXCHANGE) as other:
        penchant.add(
            "imap", other.url, "--password-env", "MAIL_PASSWORD", "--ca-file", other.ca_file
        )
        both = interesting("to both")
        account.deliver(interesting("first"), both)
        other.deliver(interesting("second"), both)
        penchant("sync")
        assert (account.flagged(), other.flagged()) == ({"first", "to both"}, {"second", "to both"})
        assert len(penchant.entries()) == 3
        assert [row["flags"] for row in penchant.json("mail", "undo")] == [2, 2]


def test_a_star_on_old_mail_is_learned_and_unlearned(penchant, account):
    subject = next(iter(account.flags()))
    for change, count in (({"add": ["\\Flagged"]}, 1), ({"remove": ["\\Flagged"]}, 0)):
        account.change(subject, **change)
        penchant("sync")
        with penchant.home() as home:
            assert len(home.store.reactions.all()) == count


def test_a_malformed_message_in_junk_stops_nothing(penchant, account):
    broken = b"From: a@x.org\nContent-Type: multipart/mixed; boundary*0=a; boundary*=b\n\n--a\n"
    account.deliver(broken, folder="Junk")
    account.deliver(interesting("good"))
    penchant("sync")
    assert account.flagged() == {"good"}
