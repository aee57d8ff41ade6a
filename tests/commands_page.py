"""Writes docs/commands.md from the real commands: `make docs`."""

from pathlib import Path

import click
from click.testing import CliRunner

from penchant.cli.contents import with_subcommands
from penchant.cli.main import cli

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
_HEAD = """\
# Commands

This is each command's `--help`; `make docs` writes the page. People in the examples are invented.

With `--json`, a command prints one array on stdout. Progress and warnings go to stderr. The exit
status is 0 when done, 1 when anything failed, and 2 for wrong usage.
"""


def every_command():
    """By the words that name it."""
    context = click.Context(cli)
    return {"": cli} | {
        path: command
        for name in cli.list_commands(context)
        for path, command in with_subcommands(name, cli.get_command(context, name))
    }


def help_of(path):
    arguments = [*path.split(), "--help"]
    return CliRunner().invoke(cli, arguments, prog_name="penchant", terminal_width=100).stdout


def page():
    sections = [
        f"{'###' if ' ' in path else '##'} {path or 'penchant'}\n\n```\n{help_of(path)}```\n"
        for path in every_command()
    ]
    return "\n".join([_HEAD, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
