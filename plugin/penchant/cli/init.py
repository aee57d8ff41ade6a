"""init."""

import sys

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, say
from penchant.home import Home, Paths
from penchant.operations import configuring


@click.command()
@click.option("--me", multiple=True, metavar="ADDRESS", help="An address that you write from.")
@json_option
def init(me: tuple[str, ...], as_json: bool) -> None:
    """Write the config, or add addresses to it."""
    paths = Paths.default()
    if not me and not paths.config.exists() and sys.stdin.isatty():
        answer = click.prompt("Your mail addresses", default="", show_default=False, err=True)
        me = tuple(answer.replace(",", " ").split())
    configuring.initialise(paths, me)
    with Home(paths) as home:
        if as_json:
            print_json(
                [{"config": str(paths.config), "data": str(paths.data), "me": home.config.me}]
            )
            return
        say(f"Settings: {paths.config}")
        say(f"You are:  {', '.join(home.config.me) or 'not known yet (give --me ADDRESS)'}")
        say(f"Data:     {paths.data}")
        say("It is yours alone, and will hold a readable copy of your mail's and files' text.")
        if not home.config.sources:
            say("\nNext, add what you wrote and what you read:")
            say("  penchant source add ~/Documents")
            say("  penchant source add you@gmail.com")
            say("  penchant source add https://github.com/you")
