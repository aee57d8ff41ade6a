"""rerank."""

import os
import re
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins

from penchant.cli.options import COUNT, json_option, profile_option
from penchant.cli.output import print_json, warn
from penchant.home import Home, Paths
from penchant.operations.describing import one_line
from penchant.operations.models.choosing import require_model
from penchant.operations.search.reranking import Reranked
from penchant.operations.search.reranking_lines import RerankedLines
from penchant_filters.search.lines import Fields
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.plain import MAX_FILE_BYTES, MEGABYTE
lazy from penchant.cli.rerank_index import print_reranked

MAX_LINES = 2_000_000

_JSON_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*\{\s*\"|\{\r?\n)")


@click.command()
@click.option("--query", default="", help="What ranked the lines. An exact one is disturbed less.")
@click.option(
    "--ranked/--unranked",
    default=None,
    help="Whether the input's order counts. It does for URLs, for JSON and with --query.",
)
@profile_option
@click.option("--limit", type=COUNT, metavar="K", help="Print the first K.")
@click.option("-0", "--null", is_flag=True, help="Lines end with NUL.")
@click.option("--field", multiple=True, metavar="NAME", help="A field with the text; repeatable.")
@click.option("--title-field", metavar="NAME", help="The field with the title.")
@click.option("--path-field", metavar="NAME", help="The field with the path of a file.")
@click.option("--score-field", metavar="NAME", help="The JSON field with each hit's score.")
@click.option(
    "--whoosh",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Search this Whoosh index instead. Its files can run code: name only one that you trust.",
)
@click.option("--indexname", metavar="NAME", help="Which index of the folder.")
@click.option("--show", metavar="NAME", help="Print only this stored field of the index.")
@json_option
def rerank(
    query: str,
    ranked: bool | None,
    source: str | None,
    limit: int | None,
    null: bool,
    field: tuple[str, ...],
    title_field: str | None,
    path_field: str | None,
    score_field: str | None,
    whoosh: Path | None,
    indexname: str | None,
    show: str | None,
    as_json: bool,
) -> None:
    """Reorder another program's hits, with what fits you first.

    Reads paths, file:// URLs, grep's lines or JSON lines from standard input, and prints the same
    lines in a new order.
    """
    fields = Fields(field, title_field, path_field, score_field)
    if whoosh and not query.strip():
        raise click.UsageError("--whoosh needs --query")
    if whoosh and (score_field or ranked is not None or null):
        raise click.UsageError("--score-field, --ranked, --unranked and --null are for lines")
    if not whoosh and (indexname or show):
        raise click.UsageError("--indexname and --show need --whoosh")
    if not whoosh and sys.stdin.isatty():
        raise click.UsageError("pipe some lines in, as in `rg -l firn | penchant rerank`")
    with Home(Paths.default()) as home:
        _check_model(home, source)
        if whoosh:
            print_reranked(
                home, whoosh, query, fields, indexname, show, source, limit or 10, as_json
            )
            return
        lines, end = _input(null)
        result = RerankedLines(home, lines, fields, query=query, is_ranked=ranked, profile=source)
        if result.problems:
            warn(_unscored(result.problems, lines))
        order = islice(result.in_order(), limit)
        if as_json:
            print_json(_explained(lines, order, result.hits))
        else:
            sys.stdout.buffer.writelines(lines[line] + end for line, _ in order)


def _check_model(home: Home, source: str | None) -> None:
    try:
        require_model(home, source)
    except PenchantError as error:
        if source:
            raise
        warn(f"Not personalised, since {error}.")


def _input(null: bool) -> tuple[list[bytes], bytes]:
    """The lines, and what ends each."""
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    end = b"\0" if null or data.endswith(b"\0") else b"\n"
    if len(data) > MAX_FILE_BYTES or data.count(end) > MAX_LINES:
        raise PenchantError(
            f"the input is over the limit of {MAX_LINES:,} lines or {MAX_FILE_BYTES // MEGABYTE} MB"
        )
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise PenchantError("the input is UTF-16; pass it through `iconv -f UTF-16 -t UTF-8`")
    if _JSON_DOCUMENT.match(data):
        raise PenchantError(
            "the input is JSON, but not one object a line; pass an array through `jq -c '.[]'`, "
            "and objects through `jq -c .`"
        )
    return data.removesuffix(end).split(end) if data else [], end


def _explained(
    lines: list[bytes], order: Iterable[tuple[int, int | None]], hits: Reranked
) -> Iterator[dict[str, Any]]:
    for hit, its_lines in groupby(order, lambda pair: pair[1]):
        score, reasons = (None, ()) if hit is None else (hits.score(hit), hits.reasons(hit))
        for line, _ in its_lines:
            yield {
                "line": os.fsdecode(lines[line]),
                "input_rank": line + 1,
                "score": score,
                "reasons": to_builtins(reasons),
            }


def _unscored(problems: dict[int, str], lines: list[bytes]) -> str:
    place, cause = next(iter(problems.items()))
    line = one_line(lines[place][:400].decode(errors="replace"))
    shown = line if len(line) <= 60 else f"{line[:25]}…{line[-34:]}"
    more = f" Nor were {len(problems) - 1:,} more." * (len(problems) > 1)
    return f"Line {place + 1:,} was not scored ({shown}: {cause[:200]}).{more}"
