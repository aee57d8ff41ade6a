"""Every command's figures for `scaling`, as a whole process with the daemon stopped."""

import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import data
from benchmarks.daemon import SYNC_SECONDS, on_tantivy
from benchmarks.figures import Figure, failure
from benchmarks.measuring import measured
from penchant.cli.main import cli
from penchant.home import Home, Paths
from penchant.operations.status import size_on_disk

# In order: later ones use, or take back, what earlier ones did.
LINES = """
init --me ann@example.org
status
doctor
source list
source add folder {notes} --name notes
profile
profile --method paper
profile pin {word}
profile ban {word}
profile reset {word}
search {word}
search {word} --explain --page 3
rerank --query {word}
score {mail}
read {note}
keyphrases {note}
topics
topics --top 50
topics {topic}
topics --person {person}
topics --method paper
experts {topic}
people list
people show {person}
people merge {person} {other}
people split {other}
venues {note}
mail filter
mail digest
mail preview
mail preview --past 7
mail feedback more {id}
mail undo
mail resume
survey --export {out}/survey.csv
experiment interleave mail notes
experiment interleave --off
experiment replay
experiment report
experiment export {out}/study.json
experiment merge {out}/study.json
export {out}/export
web --token
""".strip().splitlines()
TIMED_APART = {"run", "sync", "backup", "restore", "forget", "source remove"}
UNTIMED = {"demo", "completion", "service"}  # they never open the stored items


def check_all_are_listed():
    def names(group, context):
        for name in group.list_commands(context):
            if name in UNTIMED:
                continue
            command = group.get_command(context, name)
            if isinstance(command, click.Group):
                yield from (f"{name} {inner}" for inner in names(command, context))
            else:
                yield name

    listed = {" ".join(line.split()[:length]) for line in LINES for length in (1, 2)}
    if missing := set(names(cli, click.Context(cli))) - listed - TIMED_APART:
        sys.exit(f"Add to benchmarks/commands.py: {', '.join(sorted(missing))}")


def timing(world, name, *arguments, given=b"", **rules):
    with measured() as cost:
        world.run(*arguments, given=given)
    return Figure(name, cost.seconds, megabytes=cost.megabytes, **rules)


def syncing(world):
    """A change's cost is what it adds to a sync that finds none."""
    world.run("sync")
    yield (idle := timing(world, "sync, nothing new", "sync", bound=SYNC_SECONDS))
    changes = {
        "message": lambda: world.server.deliver(world.urgent_mail()),
        "file": lambda: world.write_note(f"new-{time.time_ns()}.txt"),
    }
    for name, change in changes.items():
        change()
        busy = timing(world, f"sync, added by one new {name}", "sync", is_level=True)
        yield busy._replace(value=max(0, busy.value - idle.value))


def measure(world):
    yield Figure("on disk", size_on_disk(world.home) / 1e6, "MB")
    yield from syncing(world)
    notes, examples = world.folder / "notes", world.examples()
    with TemporaryDirectory() as out:
        (mail := Path(out) / "new.eml").write_bytes(world.urgent_mail())
        values = examples | {"mail": mail, "notes": notes, "note": notes / "0.md", "out": out}
        inputs = {
            "mail filter": mail.read_bytes(),
            "rerank --query {word}": "\n".join(map(str, notes.iterdir())).encode(),
        }
        for line in LINES:
            arguments = [word.format_map(values) for word in line.split()]
            name = re.sub(r"{(\w+)}\S*", lambda found: found[1].upper(), line)
            try:
                yield timing(world, name, *arguments, given=inputs.get(line, b""))
            except RuntimeError:
                yield failure(name)


def moving(world):
    """A restore rebuilds the index, so that also serves to get one on tantivy."""
    with TemporaryDirectory() as folder:
        data.use_engine(world.home, "tantivy")
        try:
            yield timing(world, "backup", "backup", backup := Path(folder) / "backup.zip")
        finally:
            data.use_engine(world.home, "whoosh")
        paths = Paths.within(Path(folder) / "home")
        with measured() as cost:
            data.run(paths.data, "restore", backup)
        yield Figure("restore, on tantivy", cost.seconds, megabytes=cost.megabytes)
        with Home(paths) as home:
            yield from on_tantivy(moved := world._replace(home=home))
            yield timing(moved, "forget PAPERS, on tantivy", "forget", "papers", "--yes")
