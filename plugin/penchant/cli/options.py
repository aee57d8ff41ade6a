"""Options that several commands have."""

import click

MOST = 10**9
COUNT = click.IntRange(1, MOST)
METHOD = click.Choice(["default", "paper"])

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON array.")
profile_option = click.option(
    "--profile", "source", metavar="NAME", help="Use this source's model instead of the blend."
)
