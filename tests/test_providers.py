import tomllib

import pytest

from penchant.operations.configuring import merged
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.imap.account import Account
from penchant_profiles.sources.imap.providers import provider_at
from tests.logins import add


@pytest.fixture
def offline(monkeypatch):
    """No connection is made, since these addresses are the real providers'."""

    def refuse(account):
        raise ConnectionRefusedError

    monkeypatch.setattr(Account, "_open", refuse)


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("ann+x@GMail.com", "imaps://ann+x@GMail.com@imap.gmail.com:993"),
        ("ann@hotmail.co.uk", "imaps://ann@hotmail.co.uk@outlook.office365.com:993"),
        ("ann@lab.onmicrosoft.com", "imaps://ann@lab.onmicrosoft.com@outlook.office365.com:993"),
        ("ann@me.com", "imaps://ann@me.com@imap.mail.me.com:993"),
        ("ann@yahoo.fr", "imaps://ann@yahoo.fr@imap.mail.yahoo.com:993"),
        ("ann@pm.me", "imap://ann@pm.me@127.0.0.1:1143"),
        ("ann@lab.example --provider Fastmail", "imaps://ann@lab.example@imap.fastmail.com:993"),
    ],
)
def test_an_address_is_enough(penchant, offline, given, url):
    [row] = penchant.json("source", "add", "imap", *given.split(), "--token-command", "true")
    assert row["target"] == url
    assert given.split()[0].lower() in penchant.json("init")[0]["me"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("ann@yahoo.example.org", "give --provider"),
        ("ann", "mail address"),
        ("ann:hunter2@gmail.com", "mail address"),
        ("imaps://ann@localhost --provider gmail", "not with a URL"),
        ("ann@outlook.com --password-command true", "takes no passwords"),
        ("imaps://ann@outlook.office365.com", "takes no passwords"),
        ("ann@me.com --client-id x", "whose client id"),
        ("ann@gmail.com --oauth google", "needs --client-id"),
        ("ann@gmail.com --sign-in", "needs --client-id"),
        ("ann@gmail.com --client-id x --tenant y", "Microsoft only"),
        ("ann@gmail.com --client-id x --base-url https://a.invalid", "on this machine"),
        ("ann@gmail.com --token-command a --password-command b", "only one of"),
        ("ann@gmail.com --daily-megabytes nan", "daily_megabytes"),
    ],
)
def test_an_account_that_cannot_work_is_not_added(penchant, offline, given, message):
    said = penchant("source", "add", "imap", *given.split(), status=1).stderr
    assert message in said and "hunter2" not in said
    assert penchant.json("source", "list") == []


def test_the_host_tells_the_provider_and_whose_oauth_it_is():
    assert provider_at("ann@lab.example", "imap.mail.yahoo.com", 993).title == "Yahoo"
    assert provider_at("ann@gmail.com", "mail.example.org", 993).title == ""
    settings = SourceSettings(kind="imap", target="imaps://ann@IMAP.gmail.com", client_id="x")
    assert merged(None, settings).oauth == "google"


def test_advice_is_the_providers_own(penchant, server):
    url = f"imap://ann@proton.me@127.0.0.1:{server.starttls_port}"
    command = ["source", "add", "imap", url, "--password-command", "echo wrong-one"]
    assert "export Proton Bridge's certificate" in penchant(*command).stderr
    assert "not your Proton password" in penchant(*command, "--ca-file", server.ca_file).stderr
    server.kill()
    assert "start Proton Bridge" in penchant("sync", status=1).stderr


def test_only_the_options_given_are_written(penchant, server, tmp_path):
    def written(*options):
        add(penchant, server, *options)
        table = tomllib.loads(penchant.config.read_text())["sources"]["imap"]
        return {key: table[key] for key in table.keys() - {"kind", "target", "ca_file"}}

    assert written() == {}
    chosen = {"mark": "keyword:$label1", "attachment_megabytes": 0}
    assert written("--mark", "keyword:$label1", "--attachment-megabytes", 0) == chosen
    assert written("--daily-megabytes", 50) == chosen | {"daily_megabytes": 50}
    defaults = {"mark": "flag", "attachment_megabytes": 10, "daily_megabytes": 50}
    assert written("--mark", "flag", "--attachment-megabytes", 10) == defaults
    said = penchant("source", "add", "folder", tmp_path, "--mark", "flag", status=2).stderr
    assert "imap accounts only" in said
