"""profile, with pin, ban and reset."""

from dataclasses import asdict
from typing import Literal

import click

from penchant.cli.options import COUNT, METHOD, json_option, profile_option
from penchant.cli.output import print_json, print_table, say, warn
from penchant.home import Home, Paths
from penchant.operations.models.profiling import Term, overridden, paper_terms, top_terms
lazy from penchant.operations.configuring import set_terms

_BAR_WIDTH = 12


@click.group(invoke_without_command=True)
@profile_option
@click.option("--top", type=COUNT, default=20, show_default=True, help="How many terms.")
@click.option(
    "--method",
    type=METHOD,
    default="default",
    help="paper: exactly Cox and Verberne's single words.",
)
@click.option(
    "--background", type=click.Path(), metavar="FILE", help="A word and its count on each line."
)
@click.option("--network/--no-network", default=None, help="Override each source's own setting.")
@json_option
@click.pass_context
def profile(
    context: click.Context,
    source: str | None,
    top: int,
    method: str,
    background: str | None,
    network: bool | None,
    as_json: bool,
) -> None:
    """Show your term model, or correct it."""
    if context.invoked_subcommand:
        return
    with Home(Paths.default()) as home:
        config = overridden(home.config, background, network)
        terms = (paper_terms if method == "paper" else top_terms)(home, config, source, top)
    if not terms:
        warn("No terms yet: add a source with your own writing and run `penchant sync`.")
    if as_json:
        print_json(map(asdict, terms))
    elif terms:
        print_terms(terms)


def print_terms(terms: list[Term]) -> None:
    rows = [
        (
            one.term,
            f"{one.weight:.2f} {'█' * round(one.weight * _BAR_WIDTH)}",
            ", ".join(one.sources),
        )
        for one in terms
    ]
    print_table(("term", "weight", "sources"), rows)


@profile.command()
@click.argument("terms", nargs=-1, required=True)
@json_option
def pin(terms: tuple[str, ...], as_json: bool) -> None:
    """Count terms among your strongest. Put a phrase in quotes."""
    _set(terms, "pin", "Pinned", as_json)


@profile.command()
@click.argument("terms", nargs=-1, required=True)
@json_option
def ban(terms: tuple[str, ...], as_json: bool) -> None:
    """Leave out terms, and the phrases that hold them."""
    _set(terms, "ban", "Banned", as_json)


@profile.command()
@click.argument("terms", nargs=-1, required=True)
@json_option
def reset(terms: tuple[str, ...], as_json: bool) -> None:
    """Take back a pin or a ban."""
    _set(terms, None, "Reset", as_json)


def _set(
    terms: tuple[str, ...], how: Literal["pin", "ban"] | None, done: str, as_json: bool
) -> None:
    with Home(Paths.default()) as home:
        set_terms(home, terms, how)
    if as_json:
        print_json({"term": term, "state": how} for term in terms)
    else:
        say(f"{done}: {', '.join(terms)}")
