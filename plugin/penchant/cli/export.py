"""export."""

from pathlib import Path

import click

from penchant.cli.options import COUNT, MOST, json_option
from penchant.cli.output import print_json, say
from penchant.home import Home, Paths
from penchant.operations import exporting


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--top", type=COUNT, help="Only this many terms of each model.", metavar="K")
@json_option
def export(folder: Path, top: int | None, as_json: bool) -> None:
    """Write your models and log to FOLDER, as JSON and CSV."""
    with Home(Paths.default()) as home:
        written = exporting.export(home, folder, top or MOST)
    if as_json:
        print_json({"path": str(path), "rows": rows} for path, rows in written.items())
        return
    for path, rows in written.items():
        say(f"{path}: {rows:,} rows")
