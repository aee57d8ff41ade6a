"""mail preview, digest, feedback, filter, undo and resume."""

import sys

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, print_scored, say, scored_row, warn
from penchant.home import Home, Paths
from penchant.operations.status import why_not_flagging
from penchant_profiles.errors import describe
lazy from penchant.operations import jobs
lazy from penchant.operations.mail import previewing, reviewing, scoring
lazy from penchant_filters.mail.header import with_score
lazy from penchant_profiles.formats.mail import read_mail


@click.group()
def mail() -> None:
    """See, correct and take back what is flagged."""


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
@click.option("--days", type=click.FloatRange(0, min_open=True), default=1, help="How far back.")
@click.option("--near", type=click.IntRange(0), default=5, help="How many near misses.")
@json_option
def digest(days: float, near: int, as_json: bool) -> None:
    """List the day's best mail and the near misses."""
    with Home(Paths.default()) as home:
        result = reviewing.digest(home, days, near)
    if as_json:
        print_json(
            scored_row(message, score) | {"flagged": is_flagged}
            for message, score, is_flagged in result.best + result.near_misses
        )
        return
    for heading, rows in (("Best", result.best), ("Near misses", result.near_misses)):
        if rows:
            say(heading, bold=True, underline=True)
        for message, score, is_flagged in rows:
            print_scored(message, score)
            say(f"{'':8}{'flagged · ' * is_flagged}{message.id}\n", dim=True)
    say(f"{result.total:,} new messages in the last {24 * days:g} hours.")
    if result.total:
        say("To teach Penchant: penchant mail feedback more|less 'MESSAGE-ID'")


@mail.command()
@click.argument("wish", type=click.Choice(["more", "less", "clear"], case_sensitive=False))
@click.argument("message_id")
@json_option
def feedback(wish: str, message_id: str, as_json: bool) -> None:
    """Ask for more or less mail like this one, or clear what you said."""
    with Home(Paths.default()) as home:
        message = reviewing.give_feedback(home, message_id, {"more": True, "less": False}.get(wish))
    if as_json:
        print_json([{"id": message.id, "title": message.title, "feedback": wish}])
    else:
        say(f"{'Nothing said of' if wish == 'clear' else f'{wish.title()} like'}: {message.title}")


@mail.command("filter")
def filter_message() -> None:
    """Copy a message from stdin to stdout, with an X-Penchant-Score header.

    Whatever goes wrong, the message passes through whole and the exit status is 0.
    """
    raw = sys.stdin.buffer.read()
    try:
        with Home(Paths.default()) as home:
            [(_, score)] = scoring.score(home, [read_mail(raw)])
        raw = with_score(raw, score.value)
    except Exception as error:
        warn(f"penchant: not scored: {describe(error)}")
    sys.stdout.buffer.write(raw)
    sys.stdout.buffer.flush()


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
