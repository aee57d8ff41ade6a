"""status."""

from dataclasses import asdict

import click

from penchant.cli.options import json_option
from penchant.cli.output import NO_SOURCES, print_json, print_table, say
from penchant.home import Home, Paths
from penchant.operations.daemon_log import log_file
from penchant.operations.describing import ago
from penchant.operations.jobs import is_daemon_running
from penchant.operations.status import (
    progress,
    size_on_disk,
    source_statuses,
    why_not_flagging,
)

_SKIPPED_SHOWN = 10


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show each source's last sync, counts and errors."""
    with Home(Paths.default()) as home:
        sources = source_statuses(home)
        if as_json:
            print_json(map(asdict, sources))
            return
        is_running, obstacle = is_daemon_running(home), why_not_flagging(home)
        say(f"Daemon:    {'running' if is_running else 'not running'}")
        if (log := log_file(home.paths)).exists():
            say(f"Log:       {log}")
        if is_running and (work := progress(home)):
            say(f"Busy:      {work}")
        say(f"Flagging:  {f'off ({obstacle})' if obstacle else 'on'}")
        say(f"Stored:    {size_on_disk(home) / 1e6:,.1f} MB in {home.paths.data}")
        counts = home.store.log.counts()
        say(f"New mail:  {', '.join(f'{count:,} {what}' for what, count in counts.items())}")
        for task, cause in home.store.troubles().items():
            say(f"Failed:    {task}: {cause}", fg="red")
    say()
    if not sources:
        say(NO_SOURCES)
        return
    rows = [
        (one.name, one.kind, f"{one.documents:,}", f"{one.own:,}", ago(one.synced))
        for one in sources
    ]
    print_table(("source", "kind", "documents", "yours", "last sync"), rows, right=(2, 3))
    for one in sources:
        if one.error:
            say(f"\n{one.name} failed: {one.error}", fg="red")
        if one.skipped:
            say(f"\n{one.name} skipped:", fg="yellow")
            for line in one.skipped[:_SKIPPED_SHOWN]:
                say(f"  {line}")
            if more := one.skipped[_SKIPPED_SHOWN:]:
                say(f"  and {len(more):,} more, which --json lists")
