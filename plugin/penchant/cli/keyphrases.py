"""keyphrases: what each document in some files is about."""

from pathlib import Path

import click

from penchant.cli.files import documents_at, paths_argument
from penchant.cli.options import METHOD, json_option
from penchant.cli.output import print_json, say
from penchant.operations.describing import one_line
from penchant.operations.expertise import keyphrases as operation


@click.command()
@paths_argument
@click.option(
    "--top",
    metavar="K",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    help="How many phrases for each document.",
)
@click.option(
    "--method",
    type=METHOD,
    default="default",
    help="paper: Bordea and Buitelaar's ranking, with these files as the collection.",
)
@json_option
def keyphrases(paths: tuple[Path, ...], top: int, method: str, as_json: bool) -> None:
    """Show the key phrases of each document in files."""
    with documents_at(paths) as documents:
        found = operation.keyphrases(documents, top, by_paper=method == "paper")
        if as_json:
            print_json(
                {"id": one.id, "title": one.heading, "phrases": phrases} for one, phrases in found
            )
        else:
            for document, phrases in found:
                say(one_line(document.heading) or "(no subject)", bold=True)
                say(document.id, dim=True)
                say("".join(f"  {phrase}\n" for phrase in phrases or ["(no phrases)"]))
