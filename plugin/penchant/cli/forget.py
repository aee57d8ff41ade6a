"""forget."""

import sys

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, say, warn
from penchant.home import Home, Paths
from penchant.operations.sources import forgetting


@click.command()
@click.argument("names", nargs=-1, metavar="[SOURCE]...")
@click.option("--all", "everything", is_flag=True, help="Every source, and the whole log.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
def forget(names: tuple[str, ...], everything: bool, yes: bool, as_json: bool) -> None:
    """Remove sources, and their part of the log too.

    A source that was removed earlier can still be named. Your mail and files are untouched.
    """
    if bool(names) == everything:
        raise click.UsageError("name the sources to forget, or give --all")
    with Home(Paths.default()) as home:
        chosen = forgetting.remembered(home, names)
        if flags := forgetting.standing_flags(home, chosen):
            warn(f"{flags:,} flags stay for good, unless you run `penchant mail undo` first.")
        if not yes and sys.stdin.isatty():
            click.confirm(f"Forget {', '.join(chosen) or 'everything'}?", abort=True, err=True)
        elif not yes and (everything or flags):
            raise click.UsageError("this cannot be taken back; add --yes to go ahead")
        forgetting.forget(home, chosen, whole_log=everything)
    if as_json:
        print_json({"name": name} for name in chosen)
    else:
        say(f"Forgot {', '.join(chosen) or 'everything'}.")
