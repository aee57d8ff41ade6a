"""venues: where to submit a draft."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import NoReturn

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, say, warn
from penchant.cli.people import limit_option, print_evidence
from penchant.home import Home, Paths
from penchant.operations.expertise import venues as operation
from penchant.operations.reading import read_paths
from penchant_profiles.errors import PenchantError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@limit_option(10)
@click.option(
    "--calls",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A CSV file with the columns venue, call, deadline and impact.",
)
@json_option
def venues(file: Path, limit: int, calls: Path | None, as_json: bool) -> None:
    """Suggest conferences and journals for a draft."""
    drafts = list(islice(read_paths([file], _fail), 2))
    if len(drafts) != 1:
        _fail(f"{file} holds {'several documents' if drafts else 'no document'}; give one draft")
    with Home(Paths.default()) as home:
        found = operation.venues(home, drafts[0], limit, calls, is_exact=True)
    if not found:
        warn("No venue's papers or call have a word in common with the draft.")
    if as_json:
        print_json(map(asdict, found))
        return
    for venue in found:
        say(f"{venue.score:6.2f}  ", nl=False, fg="cyan")
        say(venue.name, bold=True)
        say(" " * 8 + "; ".join(venue.reasons), fg="green")
        print_evidence(venue.evidence[:2], " " * 8)


def _fail(cause: str) -> NoReturn:
    raise PenchantError(cause)
