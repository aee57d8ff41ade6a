"""backup and restore."""

import signal
import sqlite3
import sys
import time
from dataclasses import asdict
from pathlib import Path

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, say, warn
from penchant.cli.progress import showing_progress
from penchant.home import Home, Paths
from penchant.operations import jobs
from penchant.operations.backups import restoring, saving
from penchant.operations.describing import printable
from penchant_profiles.errors import PenchantError, describe_with_path


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite FILE if it is this home's backup.")
@json_option
def backup(file: Path, replace: bool, as_json: bool) -> None:
    """Save your settings, documents, log, judgments and uploads to FILE, a zip.

    The daemon may keep running. Passwords, sign-ins and caches are left out.
    """
    _tidy_up_if_stopped()
    with Home(Paths.default()) as home:
        saving.back_up(home, file, replace=replace)
    if as_json:
        print_json([{"path": str(file), "bytes": file.stat().st_size}])
    else:
        say(f"Wrote {file} ({file.stat().st_size / 1e6:,.2f} MB); `penchant restore` reads it.")
        say("It holds the text of your mail and files, unencrypted, so keep it private.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Lose the settings and data that are here now.")
@click.option(
    "--latest",
    is_flag=True,
    help="Penchant has run nowhere since the backup, so `mail undo` can still trust its journal.",
)
@json_option
def restore(file: Path, replace: bool, latest: bool, as_json: bool) -> None:
    """Bring back the settings and data in a backup, and rebuild the index.

    Restore only a backup of your own: its settings can name commands for Penchant to run.
    """
    paths = Paths.default()
    if not replace and restoring.is_occupied(paths) and sys.stdin.isatty():
        warn("To lose the flags that Penchant has set too, run `penchant mail undo` first.")
        question = f"Lose the settings and data that are now in {paths.data}?"
        replace = click.confirm(printable(question), abort=True, err=True)
    _tidy_up_if_stopped()
    restored = restoring.restore(paths, file, replace=replace, is_latest=latest)
    when = time.strftime("%F %H:%M", time.localtime(restored.made))
    say(f"Restored the backup of {when}. Documents: {restored.documents:,}", err=as_json)
    if restored.disowned:
        warn(
            f"`penchant mail undo` will leave {restored.disowned:,} earlier flags alone, since you "
            "may have made them your own. If Penchant has not run since the backup, restore it "
            "again with --replace --latest."
        )
    with Home(paths) as home:
        missing = restoring.missing_paths(home)
        for name, path in missing.items():
            warn(f"{name}: {path} is not there; what was learned from it is kept.")
        if as_json:
            print_json([asdict(restored) | {"missing": missing}])
        _rebuild(home)
    if not as_json:
        say("Done. A backup holds no passwords: `penchant doctor` checks each account and source.")


def _rebuild(home: Home) -> None:
    say("Rebuilding the index and the models; if you stop this, `sync` goes on.", err=True)
    try:
        with showing_progress(home, spinner=sys.stderr.isatty()):
            jobs.request(home, jobs.Job.CATCH_UP)
    except (PenchantError, OSError, sqlite3.Error) as error:
        raise PenchantError(
            f"your data is restored, but the rebuilding failed: {describe_with_path(error)}. "
            f"Mend that and run `penchant sync`; the settings are in {home.paths.config}"
        ) from None


def _tidy_up_if_stopped() -> None:
    """Also by a closed terminal. Or a copy of the database would stay behind."""
    for number in signal.Signals:
        # Not one that is ignored, as under nohup.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
