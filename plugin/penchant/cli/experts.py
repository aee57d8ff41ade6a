"""experts: who knows a topic."""

from collections.abc import Sequence
from dataclasses import asdict

import click

from penchant.cli.options import METHOD, json_option
from penchant.cli.output import print_json, say, warn
from penchant.cli.people import group_option, limit_option, print_evidence, span
from penchant.home import Home, Paths
from penchant.operations.expertise import experts as operation
from penchant.operations.expertise.experts import Expert, Factor

_SHOWN = 3


@click.command()
@click.argument("topic", nargs=-1, required=True)
@limit_option(10)
@click.option(
    "--method",
    type=METHOD,
    help="paper: exactly Bordea and Buitelaar's score, for the exact phrase.",
)
@click.option(
    "--factor",
    type=click.Choice([factor.value for factor in Factor]),
    help="The paper's TF-IRF (its default), years of mention, or hits in OpenAlex.",
)
@group_option
@json_option
def experts(
    topic: Sequence[str],
    limit: int,
    method: str | None,
    factor: str | None,
    group: str | None,
    as_json: bool,
) -> None:
    """Find the authors and correspondents who know a topic."""
    if factor and method == "default":
        raise click.UsageError("--factor belongs to --method paper")
    chosen = Factor(factor or Factor.TFIRF) if factor or method == "paper" else None
    phrase = " ".join(topic)
    with Home(Paths.default()) as home:
        found = operation.experts(home, phrase, limit, chosen, group, is_exact=True)
    if not found:
        warn(f"No one in the {'group' if group else 'collection'} has written of {phrase!r}.")
    if as_json:
        print_json(map(asdict, found))
    else:
        for expert in found:
            print_expert(expert)


def print_expert(expert: Expert) -> None:
    say(f"{expert.score:7.3g}  ", nl=False, fg="cyan")
    say(expert.name, nl=False, bold=True)
    count = f"{expert.documents:,} document{'s' * (expert.documents != 1)}"
    details = expert.known_as * (expert.known_as != expert.name), count, span(expert.years)
    say("  " + " · ".join(filter(None, details)), dim=True)
    print_evidence(expert.evidence[:_SHOWN], " " * 9)
