"""mail preview, undo and resume."""

import sys

import click

from penchant.cli.output import json_option, print_json, print_scored, say, scored_row, warn
from penchant.home import Home, Paths
from penchant.operations import jobs
from penchant.operations.status import why_not_flagging


@click.group()
def mail() -> None:
    """Preview, take back and resume flagging."""


@mail.command()
@click.option(
    "--past",
    type=click.FloatRange(0, min_open=True),
    metavar="DAYS",
    help="Judge the last DAYS of stored mail as if it were new.",
)
@json_option
def preview(past: float | None, as_json: bool) -> None:
    """Show which new mail would be flagged. Writes nothing."""
    from penchant.operations import previewing

    with Home(Paths.default()) as home:
        result = previewing.preview(home, past)
        if obstacle := why_not_flagging(home):
            warn(f"Flagging is off: {obstacle}.")
    for name, error in result.errors.items():
        warn(f"{name} failed: {error}")
    if as_json:
        print_json(scored_row(*pair) for pair in result.flagged)
    else:
        for pair in result.flagged:
            print_scored(*pair)
        say(f"{len(result.flagged):,} of {result.considered:,} messages would be flagged.")
        if not result.considered and past is None:
            say("None is waiting to be judged. To try it on last week's mail, add --past 7.")
    sys.exit(bool(result.errors))


@mail.command()
@json_option
def undo(as_json: bool) -> None:
    """Take back Penchant's marks, and pause flagging."""
    with Home(Paths.default()) as home:
        reports = jobs.undo(home)
    for report in reports:
        if report.error:
            warn(f"{report.source} failed, so its flags stay until you try again: {report.error}")
        elif not as_json:
            say(f"{report.source}: {report.flags:,} flags taken back")
    if as_json:
        print_json(
            {"source": one.source, "flags": one.flags, "error": one.error} for one in reports
        )
    else:
        say("Flagging is paused until `penchant mail resume`.")
    sys.exit(any(report.error for report in reports))


@mail.command()
@json_option
def resume(as_json: bool) -> None:
    """Flag new mail again."""
    with Home(Paths.default()) as home:
        jobs.resume(home)
        obstacle = why_not_flagging(home)
    if as_json:
        print_json([{"flagging": obstacle is None}])
    else:
        say(f"Resumed, but flagging is off: {obstacle}." if obstacle else "Flagging is on.")
