"""search."""

import click

from penchant.cli.output import (
    json_option,
    print_json,
    print_scored,
    profile_option,
    say,
    scored_row,
)
from penchant.home import Home, Paths
from penchant.operations import searching


@click.command()
@click.argument("query", nargs=-1, required=True)
@profile_option
@click.option("--plain", is_flag=True, help="Turn personalisation off.")
@click.option(
    "--limit", type=click.IntRange(1, 10**9), default=10, show_default=True, help="How many hits."
)
@json_option
def search(
    query: tuple[str, ...], source: str | None, plain: bool, limit: int, as_json: bool
) -> None:
    """Search your files and mail, with what fits you first."""
    with Home(Paths.default()) as home:
        hits = searching.search(home, " ".join(query), profile=source, plain=plain).hits(limit)
        is_empty = not home.store.documents.last_key()
    if as_json:
        print_json(
            scored_row(hit.document, hit.score)
            | {"snippet": hit.snippet.text, "sources": hit.sources}
            for hit in hits
        )
        return
    for hit in hits:
        print_scored(hit.document, hit.score, hit.snippet.text)
        say()
    if not hits:
        say(
            "Nothing has been read yet; run `penchant sync`." if is_empty else "No matches.",
            err=True,
        )
