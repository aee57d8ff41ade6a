import shutil

import pytest

from penchant.demo import server as demo
from tests.loopback import replaying
from tests.samples import mail, write


def checks(penchant, status=0):
    rows = penchant.json("doctor", status=status)
    return {(row["source"], row["check"]): row for row in rows}


def not_ok(rows):
    return {key: row["status"] for key, row in rows.items() if row["status"] != "ok"}


def test_a_sound_account_passes_and_is_left_as_it_was(penchant, account):
    account.deliver(mail("new"))
    rows = checks(penchant)
    assert not_ok(rows) == {}
    assert [check for _, check in rows] == [
        "me",
        "profile",
        "login",
        "tls",
        "sent",
        "idle",
        "keywords",
    ]
    with account.client() as client:
        status = client.folder_status("INBOX", ["RECENT", "UNSEEN"])
    assert status[b"RECENT"] and status[b"UNSEEN"] == 1
    assert "ok      imap tls: TLSv1" in penchant("doctor").stdout


_BARE = """imap_capability = IMAP4rev1
namespace inbox {
  mailbox Sent {
    auto = no
  }
}
"""


@pytest.mark.parametrize("server", [_BARE], indirect=True)
def test_what_a_server_lacks_is_a_warning_unless_the_mark_needs_it(penchant, server, login):
    penchant("source", "add", *login, "--mark", "label:Penchant")
    assert not_ok(checks(penchant, 1)) == {
        (None, "profile"): "failed",
        ("imap", "sent"): "warning",
        ("imap", "idle"): "warning",
        ("imap", "labels"): "failed",
    }


def test_a_server_without_keywords(penchant, tmp_path, monkeypatch):
    monkeypatch.setenv(demo.PASSWORD_VARIABLE, demo.PASSWORD)
    with demo.mail_server(tmp_path) as settings:
        add = ["source", "add", "imap", settings.target, "--ca-file", settings.ca_file]
        penchant(*add, "--password-env", demo.PASSWORD_VARIABLE)
        assert "not kept" in checks(penchant, 1)["imap", "keywords"]["detail"]
        penchant(*add, "--mark", "keyword:$label1")
        assert checks(penchant, 1)["imap", "keywords"]["status"] == "failed"


def test_each_failure_is_named_and_stops_no_other_check(penchant, server, login, tmp_path):
    penchant.config.write_text("")
    penchant("source", "add", *login)
    for name in ("gone", "empty", "there"):
        penchant("source", "add", "folder", write(tmp_path / name, {"a.txt": "firn"}))
    shutil.rmtree(tmp_path / "gone")
    (tmp_path / "empty/a.txt").unlink()
    server.kill()
    with replaying(
        lambda request: request.path == "/authors/A1" and (200, {"id": "A1"})
    ) as service:
        for name in ("A1", "A404"):
            penchant("source", "add", "openalex", name, "--name", name, "--base-url", service.url)
        rows = checks(penchant, 1)
    assert not_ok(rows) == {
        (None, "me"): "failed",
        (None, "profile"): "failed",
        ("imap", "login"): "failed",
        ("gone", "path"): "failed",
        ("empty", "path"): "warning",
        ("A404", "service"): "failed",
    }
    assert {("there", "path"), ("A1", "service")} < rows.keys()
    assert "init --me" in rows[None, "me"]["detail"]


def test_without_mail_or_keys_neither_is_asked_for(penchant):
    penchant.config.write_text("")
    with replaying(lambda request: (403, {})) as site:
        penchant("source", "add", "feed", site.url)
        rows = checks(penchant, 1)
    assert rows[None, "me"]["status"] == "warning"
    assert rows["feed", "service"]["detail"].endswith("403: Forbidden")
