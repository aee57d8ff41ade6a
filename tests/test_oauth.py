from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from penchant.cli import login
from penchant.operations.keeper import Keeper
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.imap import oauth
from penchant_profiles.sources.imap.account import Account
from tests import logins
from tests.logins import add, log_in
from tests.oauth_fake import CLIENT_ID, CLIENT_SECRET, issuing

vault, typed = logins.vault, logins.typed


def visit(page):
    return httpx.get(page, follow_redirects=True, trust_env=False)


@pytest.fixture
def issuer(monkeypatch):
    monkeypatch.setattr(login, "has_screen", lambda: True)
    monkeypatch.setattr("webbrowser.open", visit)
    monkeypatch.setenv(login.CLIENT_SECRET_VARIABLE, CLIENT_SECRET)
    with issuing() as fake:
        yield fake


@pytest.fixture
def sign_in(penchant, server, issuer):
    def run(whose, *options, status=0):
        application = ["--oauth", whose, "--client-id", CLIENT_ID, "--base-url", issuer.url]
        return add(penchant, server, *application, *options, status=status)

    return run


def the_account(penchant):
    with penchant.home() as home:
        return Account(home.config.sources["imap"])


def test_google_in_a_browser_with_a_keyring(penchant, issuer, sign_in, vault, typed, monkeypatch):
    monkeypatch.delenv(login.CLIENT_SECRET_VARIABLE)
    typed.append(CLIENT_SECRET)
    result = sign_in("google")
    assert "Logged in" in result.stdout
    assert (issuer.asked["scope"], issuer.asked["access_type"]) == (
        "https://mail.google.com/",
        "offline",
    )
    penchant("sync")
    for secret in (issuer.refresh_token, CLIENT_SECRET):
        assert secret in str(vault.secrets) and secret not in result.output
        assert penchant.files_holding(secret) == []
    assert "Logged in" in sign_in("google", "--sign-in").stdout  # the secret is not asked again
    penchant("source", "remove", "imap")
    assert vault.secrets == {}


def test_a_sign_in_lies_in_the_home_that_has_the_account(
    penchant, issuer, sign_in, tmp_path, monkeypatch
):
    sign_in("microsoft")
    first = issuer.refresh_token
    monkeypatch.setenv("PENCHANT_HOME", str(tmp_path / "elsewhere"))
    with penchant.home() as home:
        assert not Keeper(home).pull("imap").error
    assert issuer.refresh_token != first and penchant.files_holding(issuer.refresh_token)


def test_microsoft_by_device_code_on_a_headless_machine(penchant, issuer, sign_in, monkeypatch):
    pauses = []
    monkeypatch.setattr(login, "has_screen", lambda: False)
    monkeypatch.setattr(oauth, "time", SimpleNamespace(monotonic=lambda: 0, sleep=pauses.append))
    issuer.while_waiting.append((400, {"error": "slow_down"}))
    result = sign_in("microsoft", "--tenant", "example.org")
    assert "WDJB-MJHT" in result.stderr and "Logged in" in result.stdout
    assert pauses == [0, 0, 5]
    assert issuer.requests[0][0] == "/example.org/oauth2/v2.0/devicecode"
    assert "offline_access" in issuer.asked["scope"].split()
    first = issuer.refresh_token
    penchant("sync")
    penchant("sync")
    assert penchant.files_holding(first) == []
    [name] = penchant.files_holding(issuer.refresh_token)
    assert (penchant.folder / "logins" / name).stat().st_mode & 0o077 == 0
    penchant("source", "remove", "imap")
    assert penchant.files_holding(issuer.refresh_token) == []


def test_an_answer_with_another_state_is_ignored(sign_in, monkeypatch):
    def stray_request_first(page):
        back = dict(parse_qsl(urlsplit(page).query))["redirect_uri"]
        for query in ("?code=other&state=oth%C3%A9r", "?code=other", "favicon.ico"):
            assert visit(f"{back}/{query}").status_code == 400
        return visit(page)

    monkeypatch.setattr("webbrowser.open", stray_request_first)
    assert "Logged in" in sign_in("microsoft").stdout


def test_a_sign_in_that_fails_adds_nothing(penchant, issuer, sign_in, monkeypatch):
    assert "no device code" in sign_in("google", "--sign-in", "device", status=1).stderr
    issuer.while_waiting = [(400, {"error": "expired_token"})]
    assert "expired_token" in sign_in("microsoft", "--sign-in", "device", status=1).stderr
    issuer.consent = {"error": "access_denied", "error_description": "Ask your admin"}
    assert "Ask your admin" in sign_in("microsoft", status=1).stderr
    monkeypatch.delenv(login.CLIENT_SECRET_VARIABLE)
    assert "client secret" in sign_in("google", status=1).stderr
    monkeypatch.setattr(login, "has_screen", lambda: False)
    monkeypatch.setattr(oauth, "_SIGN_IN_SECONDS", 0)
    said = sign_in("microsoft", "--sign-in", "browser", status=1).stderr
    assert "ssh -N -L" in said and "nobody signed in" in said
    assert penchant.json("source", "list") == []


def test_a_token_is_refreshed_when_refused_or_old_and_not_otherwise(penchant, issuer, sign_in):
    sign_in("microsoft")
    issuer.requests.clear()
    issuer.lifetimes, account = [-60], the_account(penchant)
    log_in(account)
    log_in(account)
    assert len(issuer.requests) == 2
    issuer.expires_in, account = 0, the_account(penchant)
    log_in(account)
    log_in(account)
    assert len(issuer.requests) == 4


def test_new_tokens_that_are_refused_are_not_tried_without_end(penchant, issuer, sign_in):
    sign_in("microsoft")
    issuer.requests.clear()
    issuer.lifetimes, account = [-60, -70], the_account(penchant)
    for _ in range(3):
        with pytest.raises(PenchantError, match=r"refused the login.*--sign-in"):
            log_in(account)
    assert len(issuer.requests) == 2
    account.allow_login()
    log_in(account)


def test_a_revoked_sign_in_says_how_to_sign_in_again(penchant, issuer, sign_in):
    sign_in("google")
    issuer.refresh_token, running = None, the_account(penchant)
    with pytest.raises(PenchantError, match="ended the sign-in") as failure:
        log_in(running)
    assert "Trace ID" not in str(failure.value)
    assert "Logged in" in penchant(*str(failure.value).split("`")[1].split()[1:]).stdout
    log_in(running)


@pytest.mark.parametrize("reply", [(503, b"down"), (200, b"<html>"), (200, {"access_token": 1})])
def test_trouble_at_the_issuer_costs_no_sign_in(penchant, issuer, sign_in, reply):
    sign_in("microsoft")
    issuer.interruptions.append(reply)
    assert "sign-in service" in penchant("sync", status=1).stderr
    penchant("sync")


def test_a_sign_in_moves_into_the_keyring_once_that_is_open(penchant, issuer, sign_in, vault):
    vault.is_locked = True
    assert "Logged in" in sign_in("microsoft").stdout
    vault.is_locked = False
    penchant("sync")
    assert issuer.refresh_token in str(vault.secrets)
    assert penchant.files_holding("refresh-") == []


def test_other_options_keep_the_sign_in_and_a_password_ends_it(penchant, server, issuer, sign_in):
    sign_in("microsoft")
    issuer.requests.clear()
    add(penchant, server, "--mark", "keyword:x")
    assert {grant for _, grant in issuer.requests} == {"refresh_token"}
    assert "Logged in" in add(penchant, server, "--password-env", "MAIL_PASSWORD").stdout
    assert "client_id" not in penchant.config.read_text()
    assert penchant.files_holding(issuer.refresh_token) == []
