import pytest

from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.imap.account import Account, MailServerError
from tests import dovecot


def account_on(server, **fields):
    return Account(
        SourceSettings(kind="imap", target=server.url, ca_file=str(server.ca_file), **fields)
    )


def log_in(account):
    with account.connect() as connection:
        assert connection.folders()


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
