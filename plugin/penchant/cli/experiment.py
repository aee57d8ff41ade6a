"""experiment report."""

from dataclasses import asdict

import click

from penchant.cli.output import json_option, print_json, print_table, say
from penchant.experiments.report import Comparison
from penchant.home import Home, Paths
from penchant.operations import comparing


@click.group()
def experiment() -> None:
    """Find out which profile source helps you most."""


@experiment.command()
@json_option
def report(as_json: bool) -> None:
    """Rank the sources by how well they foretold your replies."""
    with Home(Paths.default()) as home:
        comparison = comparing.report(home)
    if as_json:
        say(" ".join(comparison.verdicts), err=True)
        print_json(map(asdict, comparison.arms))
    else:
        print_comparison(comparison)


def print_comparison(comparison: Comparison) -> None:
    for verdict in comparison.verdicts:
        say(verdict, bold=True)
    if not comparison.arms:
        return
    say()
    rows = [
        (one.arm, one.origin, f"{one.auc:.2f}", f"{one.low:.2f} to {one.high:.2f}")
        for one in comparison.arms
    ]
    print_table(("model", "origin", "AUC", "95% interval"), rows)
    first = comparison.arms[0]
    say(f"\nFrom {first.messages:,} messages, of which you answered {first.replies:,}.")
    say("AUC: how often a message that you answered outscored one that you did not; 0.5 is chance.")
