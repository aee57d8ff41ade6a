"""The `penchant` command. A subcommand's module is imported only when it is run."""

import os
import sqlite3
import sys
from pkgutil import resolve_name
from typing import Any

import click

from penchant.cli.output import printable
from penchant_profiles.errors import PenchantError, describe_with_path

_COMMANDS = {
    "init": "setup",
    "source": "setup",
    "sync": "running",
    "run": "running",
    "web": "web",
    "status": "status",
    "doctor": "doctor",
    "profile": "profile",
    "search": "search",
    "rerank": "rerank",
    "score": "files",
    "read": "files",
    "keyphrases": "keyphrases",
    "topics": "topics",
    "experts": "experts",
    "people": "people",
    "venues": "venues",
    "mail": "mail",
    "experiment": "experiment",
    "survey": "survey",
    "export": "data",
    "forget": "data",
    "demo": "demo",
}


class _Penchant(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = resolve_name(f"penchant.cli.{_COMMANDS[cmd_name]}:{cmd_name}")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (PenchantError, OSError, sqlite3.Error) as error:
            raise click.ClickException(printable(describe_with_path(error))) from None


@click.group(cls=_Penchant, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="penchant")
def cli() -> None:
    """Learns what you care about, flags your mail and reranks your searches.

    Begin with `penchant init`, or see it work with `penchant demo`.
    """


def main() -> None:
    os.umask(0o077)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here gains from its threads
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    cli(prog_name="penchant")
