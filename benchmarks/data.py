"""The evaluation data, and scratch homes to run it in."""

import compileall
import gzip
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from penchant.config.editing import editing
from penchant.home import Home, Paths
from penchant.operations import configuring
from penchant_profiles.formats.mbox import split_mbox
from penchant_profiles.sources.base import SourceSettings

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MAILBOXES = ("rhelp", "rsig", "openbmc")
PENCHANT = (sys.executable, "-m", "penchant")


def messages(mailbox):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "unpacked.mbox"
        with gzip.open(DATA / "mail" / f"{mailbox}.mbox.gz") as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)
        return list(split_mbox(path))


def labels(mailbox):
    return json.loads(gzip.decompress((DATA / "mail" / f"{mailbox}.labels.json.gz").read_bytes()))


def records(name):
    with gzip.open(DATA / "papers" / f"{name}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def write_csl(path, papers, *, credited=False):
    """Authors and venues are left out unless asked for, as they would give a search its answers."""
    entries = [
        {key: one[key] for key in ("id", "title", "abstract", "year")}
        | ({"author": one["authors"], "container-title": one["venue"]} if credited else {})
        for one in papers
    ]
    path.write_text(json.dumps(entries))


def write_mbox(path, raws):
    with path.open("wb") as file:
        for raw in raws:
            file.write(b"From - Thu Jan  1 00:00:00 2004\n" + raw.replace(b"\nFrom ", b"\n>From "))
            file.write(b"\n")


@contextmanager
def scratch_home(kept=None):
    with nullcontext(kept) if kept else TemporaryDirectory() as folder:
        paths = Paths.within(Path(folder) / "home")
        configuring.initialise(paths, [])
        with Home(paths) as home:
            yield home, Path(folder)


def add(home, name, kind, target, **options):
    settings = configuring.resolved(SourceSettings(kind=kind, target=str(target), **options))
    configuring.add_source(home, name, settings)


def become(home, address):
    with editing(home.paths.config) as config:
        config["me"] = [address]


def use_engine(home, engine):
    with editing(home.paths.config) as config:
        config["search"] = {"engine": engine}


def compile_product():
    for package in ("penchant", "penchant_filters", "penchant_profiles"):
        compileall.compile_dir(str(files(package)), quiet=1)


def environment(home_folder):
    """With bytecode kept, as it is for an installed program."""
    return os.environ | {"PENCHANT_HOME": str(home_folder), "PYTHONDONTWRITEBYTECODE": ""}


def output(*command, given=b"", env=None):
    done = subprocess.run(list(map(str, command)), input=given, env=env, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(done.args)} failed:\n{done.stderr.decode()}")
    return done.stdout.decode()


def run(home_folder, *arguments, given=b""):
    """Runs the real command and returns what it prints."""
    return output(*PENCHANT, *arguments, given=given, env=environment(home_folder))


def penchant(home_folder, *arguments):
    return json.loads(run(home_folder, *arguments, "--json"))


def check_floor(name, value, floor):
    if value < floor:
        sys.exit(f"{name} is {value:.3f}, below its floor of {floor}")
