"""The `penchant` command: what holds for every subcommand's errors and output."""

import gc
import os
import sqlite3
import sys
from typing import Any

import click

from penchant.cli.contents import Contents
from penchant.cli.examples import examples_of
from penchant_profiles.errors import PenchantError, describe_with_path
lazy from penchant.operations.describing import printable


class _Penchant(Contents):
    def invoke(self, ctx: click.Context) -> Any:
        if os.environ.get("NO_COLOR"):  # click itself leaves colour out of a pipe
            ctx.color = False
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # so that a closed pipe is met where click keeps quiet about it
        except BrokenPipeError:
            raise
        except (PenchantError, OSError, sqlite3.Error) as error:
            raise click.ClickException(printable(describe_with_path(error))) from None


@click.group(
    cls=_Penchant,
    epilog=examples_of(""),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="penchant")
def cli() -> None:
    """Learns what you care about, flags your mail and reranks your searches."""
    if not gc.isenabled():  # the subcommand has been imported by now
        gc.freeze()
        gc.enable()
        gc.set_threshold(20_000)  # bulk work makes many objects, and few cycles


def main() -> None:
    gc.disable()  # imports make many objects and no garbage
    os.umask(0o077)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here gains from its threads
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, or under Windows's pythonw
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        cli(prog_name="penchant")
    finally:
        gc.freeze()  # or Python would walk every object several times on its way out
