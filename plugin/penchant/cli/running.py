"""sync and run."""

import signal
import sys
import threading

import click

from penchant.cli.logs import daemon_logging
from penchant.cli.options import json_option
from penchant.cli.output import NO_SOURCES, print_json, say, warn
from penchant.cli.progress import showing_progress
from penchant.home import Home, Paths
from penchant.operations import jobs
lazy from penchant.daemon import daemon


@click.command()
@click.argument("names", nargs=-1, metavar="[SOURCE]...")
@json_option
def sync(names: tuple[str, ...], as_json: bool) -> None:
    """Do one pass of everything that the daemon does.

    A source that costs money is read once, and after that only when it is named. In a large
    archive, a few new documents of your own may wait a day to reach the model; naming any source
    fits it now.
    """
    with Home(Paths.default()) as home:
        with showing_progress(home, spinner=sys.stderr.isatty()):
            reports = jobs.sync(home, names)
        if as_json:
            print_json(report._asdict() for report in reports)
        elif not reports:
            say(NO_SOURCES)
        for report in reports:
            if report.error:
                warn(f"{report.source} failed: {report.error}")
            elif report.is_skipped and not as_json:
                say(f"{report.source}: costs money; `penchant sync {report.source}` reads it again")
            elif not as_json:
                flagged = f", {report.flags:,} flagged" if report.flags else ""
                say(f"{report.source}: {report.added:,} added, {report.removed:,} removed{flagged}")
            if skipped := home.store.source(report.source).problems():
                warn(f"{report.source}: {len(skipped):,} skipped; `penchant status` says why")
    sys.exit(any(report.error for report in reports))


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    metavar="P",
    help="For the web pages, in place of the config's; 0 takes a free one.",
)
def run(port: int | None) -> None:
    """Watch folders and mail, flag what matters and serve the web pages, until stopped."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread: the handler may have interrupted code that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    with daemon_logging(paths := Paths.default()):
        home = Home(paths)
        with showing_progress(home, spinner=False):
            daemon.run(home, stop, port)
