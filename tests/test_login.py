import time
from types import SimpleNamespace

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from penchant.operations.doctor import examine
from penchant.operations.keeper import Keeper
from penchant.operations.sources.forgetting import drop_sources
from penchant_profiles.sources.imap import hold
from penchant_profiles.sources.imap.account import MailServerError
from tests import dovecot, logins
from tests.logins import account_on, add, log_in

vault, typed = logins.vault, logins.typed


@pytest.fixture
def attempts(monkeypatch):
    """The passwords that were sent."""
    sent, real = [], IMAPClient.login

    def login(client, user, password):
        sent.append(password)
        return real(client, user, password)

    monkeypatch.setattr(IMAPClient, "login", login)
    return sent


def let_pass(monkeypatch, seconds):
    clock = SimpleNamespace(**vars(time) | {"time": lambda: time.time() + seconds})
    monkeypatch.setattr(hold, "time", clock)


def fail_to_log_in(account, match="refused the login"):
    with pytest.raises(MailServerError, match=match):
        log_in(account)


def printing(folder, *lines):
    """A command that prints the next of the lines each time, and then nothing."""
    (folder / "lines").write_text("".join(f"{line}\n" for line in lines))
    return f"head -n 1 {folder}/lines && sed -i.old 1d {folder}/lines"


@pytest.mark.parametrize("server", ["", "auth_mechanisms = oauthbearer\n"], indirect=True)
def test_an_expired_token_is_replaced_at_once(penchant, server, tmp_path):
    good = dovecot.access_token()
    command = printing(tmp_path, dovecot.access_token(-60), good)
    options = ["--token-command", command, "--ca-file", server.ca_file]
    assert "Logged in" in penchant("source", "add", "imap", server.url, *options).stdout
    assert penchant.files_holding(good.lower()) == []


def test_a_token_is_renewed_once_and_a_good_one_need_not_wait(penchant, server, tmp_path):
    tokens = [dovecot.access_token(seconds) for seconds in (-60, -70, 3600)]
    account = account_on(server, token_command=printing(tmp_path, *tokens))
    with pytest.raises(MailServerError, match="refused the login"):
        log_in(account)
    log_in(account)
    log_in(account)  # the command has nothing left to print


def test_a_password_in_the_keyring(penchant, server, vault, typed):
    typed += [dovecot.PASSWORD, ""]
    assert "Logged in" in add(penchant, server).stdout
    assert "Logged in" in add(penchant, server).stdout  # Enter keeps it
    penchant("sync")
    assert penchant.files_holding(dovecot.PASSWORD) == []
    vault.is_locked = True
    assert "unlock it" in penchant("sync", status=1).stderr
    vault.is_locked = False
    add(penchant, server, "--password-env", "MAIL_PASSWORD")
    assert list(vault.secrets.values()) == [dovecot.PASSWORD]
    penchant("source", "remove", "imap")
    assert vault.secrets == {}


def test_without_a_keyring_a_command_is_asked_for(penchant, server, typed, tmp_path):
    (tmp_path / "secret").write_text(dovecot.PASSWORD)
    typed += [dovecot.PASSWORD, "", f"cat {tmp_path}/secret"]
    assert dovecot.PASSWORD not in add(penchant, server, status=1).output
    assert "no keyring here" in add(penchant, server).stderr
    assert "Logged in" in add(penchant, server).stdout
    penchant("sync")
    assert penchant.files_holding(dovecot.PASSWORD) == []


def test_a_refused_password_waits_an_hour_across_restarts(penchant, server, attempts, monkeypatch):
    def restarted():
        return account_on(server, password_env="MAIL_PASSWORD")

    monkeypatch.setenv("MAIL_PASSWORD", "wrong-one")
    for _ in range(3):
        fail_to_log_in(restarted(), "app password.*next try is at")
    assert len(attempts) == 1
    assert penchant.files_holding("wrong-one") == []
    let_pass(monkeypatch, 3601)
    fail_to_log_in(restarted())
    assert len(attempts) == 2
    monkeypatch.setenv("MAIL_PASSWORD", dovecot.PASSWORD)
    log_in(restarted())


def test_sync_tries_again_and_doctor_does_not(penchant, server, login, attempts, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", "wrong-one")
    penchant("source", "add", *login)
    assert "refused the login" in penchant("doctor", status=1).stdout
    assert len(attempts) == 1
    penchant("sync", status=1)
    assert len(attempts) == 2
    for _ in range(4):
        penchant("sync", status=1)
    assert len(attempts) == 3
    penchant("source", "add", *login)
    assert len(attempts) == 4


def test_a_hold_that_cannot_be_saved_still_holds(penchant, server, attempts):
    (penchant.folder / "logins").touch()
    account = account_on(server, password_command="echo wrong-one")
    fail_to_log_in(account)
    fail_to_log_in(account)
    assert len(attempts) == 1


def test_a_hold_lies_in_the_home_that_has_the_account(
    penchant, server, attempts, tmp_path, monkeypatch
):
    add(penchant, server, "--password-command", "echo wrong-one")
    monkeypatch.setenv("PENCHANT_HOME", str(elsewhere := tmp_path / "elsewhere"))
    elsewhere.mkdir()
    with penchant.home() as home:
        assert "the next try is at" in Keeper(home).pull("imap").error
        assert any("the next try is at" in check.detail for check in examine(home))
        assert len(attempts) == 1
        drop_sources(home, ["imap"])
    assert [*elsewhere.iterdir(), *penchant.folder.glob("logins/*")] == []


@pytest.mark.parametrize("command", ["list_folders", "select_folder"])
def test_microsofts_answers_after_a_login(penchant, server, attempts, monkeypatch, command):
    def answered(text, match):
        def refuse(*arguments, **options):
            raise IMAPClientError(f"command error: BAD [b'{text}']")

        with monkeypatch.context() as patch, pytest.raises(MailServerError, match=match):
            patch.setattr(IMAPClient, command, refuse)
            with account.connect() as connection:
                connection.select(connection.folders()[0].name)

    account = account_on(server, password_env="MAIL_PASSWORD")
    answered("User is authenticated but not connected.", "IMAP turned on")
    answered("Request is throttled. Suggested Backoff Time: 200000 milliseconds", "throttling")
    account.allow_login()
    let_pass(monkeypatch, 150)
    fail_to_log_in(account, "throttling")
    assert len(attempts) == 2
    let_pass(monkeypatch, 201)
    log_in(account)
