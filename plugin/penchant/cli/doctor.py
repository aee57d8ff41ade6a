"""doctor."""

import sys
from dataclasses import asdict

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, say
from penchant.home import Home, Paths
from penchant.operations.doctor import Check, examine

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check every account and source, and say what to mend."""
    checks: list[Check] = []
    with Home(Paths.default()) as home:
        for check in examine(home):
            checks.append(check)
            if not as_json:
                subject = " ".join(filter(None, [check.source, check.check]))
                say(f"{check.status:<8}", nl=False, fg=_COLOURS[check.status])
                say(f"{subject}: {check.detail}")
    if as_json:
        print_json(map(asdict, checks))
    if any(check.status == "failed" for check in checks):
        sys.exit(1)
