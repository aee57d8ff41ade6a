"""sync and run."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from penchant.cli.output import json_option, print_json, printable, say, warn
from penchant.home import Home, Paths
from penchant.operations import jobs
from penchant.operations.status import progress

_LOGGED_PROGRESS_SECONDS = 10


@click.command()
@click.argument("names", nargs=-1, metavar="[SOURCE]...")
@json_option
def sync(names: tuple[str, ...], as_json: bool) -> None:
    """Do one pass of everything that the daemon does.

    A source that costs money is read once, and after that only when it is named.
    """
    with Home(Paths.default()) as home:
        with _showing_progress(home, spinner=sys.stderr.isatty()):
            reports = jobs.sync(home, names)
        if as_json:
            print_json(report._asdict() for report in reports)
        elif not reports:
            say("There are no sources yet; see `penchant source add --help`.")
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
    from penchant.daemon import daemon

    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    # Penchant's own log only: libraries' would repeat what servers and files say.
    logging.getLogger("penchant").addHandler(handler)
    logging.getLogger("penchant").setLevel(logging.INFO)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread: the handler may have interrupted code that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    home = Home(Paths.default())
    with _showing_progress(home, spinner=False):
        daemon.run(home, stop, port)


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@contextmanager
def _showing_progress(home: Home, *, spinner: bool) -> Iterator[None]:
    """Read from the store, so it is the same whether this process or the daemon does the work."""
    done = threading.Event()

    def spin() -> None:
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            while not done.wait(0.3):
                status.update(Text(progress(home) or "updating your profile"))

    def write_lines() -> None:
        while not done.wait(_LOGGED_PROGRESS_SECONDS):
            if line := progress(home):
                say(line, err=True)

    thread = threading.Thread(target=spin if spinner else write_lines, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
