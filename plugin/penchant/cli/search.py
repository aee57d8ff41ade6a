"""search."""

import math
import re
from typing import Any

import click

from penchant.cli.hits import hit_row, open_hit, print_hit
from penchant.cli.options import COUNT, json_option, profile_option
from penchant.cli.output import print_json, say, warn
from penchant.home import Home, Paths
from penchant.operations.search import searching
from penchant.operations.search.searching import Results
from penchant.store.store import Counter
from penchant_profiles.errors import PenchantError
lazy from penchant.operations.search.suggesting import did_you_mean

_LOST_QUOTES = re.compile(r'^(-|-?[A-Za-z]+:)((?!.* (?:OR |NOT |AND |-\S))[^":()]+ [^":()]+)$')


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A word with one dash before it is to be left out, and is no option."""
        return super().parse_args(ctx, [re.sub(r"^(?=-[^-])(?!-h$)", " ", one) for one in args])


@click.command(cls=_Search)
@click.argument("query", nargs=-1, required=True)
@profile_option
@click.option("--plain", is_flag=True, help="Turn personalisation off.")
@click.option("--explain", is_flag=True, help="Show what personalisation moved, and why.")
@click.option("--limit", type=COUNT, default=10, metavar="K", help="Hits on a page; 10.")
@click.option("--page", type=COUNT, default=1, metavar="N", help="Which page of hits.")
@click.option("--open", "opened", type=COUNT, metavar="N", help="Open hit N, and learn from it.")
@json_option
def search(
    query: tuple[str, ...],
    source: str | None,
    plain: bool,
    explain: bool,
    limit: int,
    page: int,
    opened: int | None,
    as_json: bool,
) -> None:
    """Search your files and mail, with what fits you first."""
    text = _as_typed(query)
    with Home(Paths.default()) as home:
        results = searching.search(home, text, profile=source, plain=plain)
        hits = results.hits(1, opened - 1) if opened else results.hits(limit, (page - 1) * limit)
        if opened and not hits:
            raise PenchantError(f"there is no hit {opened}: the query has {_counted(results):,}")
        plain_ranks = results.plain_ranks(hits, math.inf) if explain else {}
        if as_json:
            print_json(hit_row(hit) | _moved(plain_ranks.get(hit.rank)) for hit in hits)
        if opened:
            results.note_opened(hits[0])
            if not as_json:
                open_hit(hits[0])
            return
        if not as_json:
            for hit in hits:
                print_hit(hit, plain_ranks.get(hit.rank))
        if not hits:
            _say_why_none(home, text, results, page)
        elif not as_json:
            _say_what_is_left(results, hits[0].rank, hits[-1].rank, page)
        if waiting := home.store.get(Counter.UNINDEXED):
            warn(f"{waiting:,} documents are not in the index yet.")


def _as_typed(arguments: tuple[str, ...]) -> str:
    """The shell takes the quotes from `in:"Field Work"`. A lone argument is a whole query."""
    parts = [one.strip() for one in arguments]
    return " ".join(_LOST_QUOTES.sub(r'\1"\2"', one) if parts[1:] else one for one in parts)


def _counted(results: Results) -> int:
    return results.total or sum(1 for _ in results.in_order())


def _moved(plain_rank: int | None) -> dict[str, Any]:
    return {"plain_rank": plain_rank} if plain_rank else {}


def _say_what_is_left(results: Results, first: int, last: int, page: int) -> None:
    total = results.total
    has_more = total > last if total else bool(results.hits(1, last))
    counted = f"{first} to {last}" + (f" of {total:,}" if total else "")
    onward = f"--page {page + 1} shows more; " * has_more
    say(f"Hits {counted}. {onward}--open N opens one.", dim=True, err=True)


def _say_why_none(home: Home, text: str, results: Results, page: int) -> None:
    if not home.store.documents.last_key():
        say("Nothing has been read yet; run `penchant sync`.", err=True)
    elif total := _counted(results):
        say(f"There is no page {page}: the query has {total:,} hits.", err=True)
    else:
        better = did_you_mean(home, text)
        say("No matches." + f" Did you mean: {better}" * bool(better), err=True)
