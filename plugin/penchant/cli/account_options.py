"""The options of `source add` that only an IMAP account has."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from penchant_profiles.sources.imap.providers import PROVIDERS

_OPTIONS: dict[str, dict[str, Any]] = {
    "--provider": {
        "type": click.Choice(list(PROVIDERS), case_sensitive=False),
        "help": "Who hosts an address on your own domain.",
    },
    "--token-command": {"metavar": "CMD", "help": "Prints an OAuth access token."},
    "--client-id": {"metavar": "ID", "help": "Sign in by OAuth, with this application of yours."},
    "--oauth": {
        "type": click.Choice(["google", "microsoft"], case_sensitive=False),
        "help": "Whose OAuth it is, if the server's name does not tell.",
    },
    "--tenant": {"metavar": "ID", "help": "Your organisation's directory at Microsoft."},
    "--sign-in": {
        "type": click.Choice(["auto", "browser", "device"], case_sensitive=False),
        "is_flag": False,
        "flag_value": "auto",
        "help": "Sign in again; in a browser here, or with a code on any device.",
    },
    "--mark": {"metavar": "MARK", "help": "flag, keyword:NAME, or on Gmail label:NAME."},
    "--profile": {"metavar": "NAME", "help": "Flag by this model, such as work, not the blend."},
    "--daily-megabytes": {
        "type": click.FloatRange(0, min_open=True),
        "metavar": "MB",
        "help": "How much old mail to download in a day.",
    },
    "--attachment-megabytes": {
        "type": click.FloatRange(0, 100),
        "metavar": "MB",
        "help": "Read attachments of messages up to this size; 0 for none.",
    },
}


def account_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, attributes in reversed(_OPTIONS.items()):
        command = click.option(name, **attributes)(command)
    return command


def check_account_options(given: Mapping[str, Any]) -> None:
    for name in _OPTIONS:
        if given["kind"] != "imap" and name[2:].replace("-", "_") in given:
            raise click.UsageError(f"{name} is for imap accounts only")
