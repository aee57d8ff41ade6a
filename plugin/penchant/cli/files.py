"""score and read: commands on files that the user names."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from penchant.cli.options import json_option, profile_option
from penchant.cli.output import print_json, print_json_batches, say, scored_json, scored_text, warn
from penchant.home import Home, Paths
from penchant.operations.mail.scoring_files import score_files
from penchant.operations.reading import Complain, read_paths
from penchant_profiles.document import Document

paths_argument = click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))


@click.command()
@paths_argument
@profile_option
@click.option("--no-learning", is_flag=True, help="Use the profile alone.")
@json_option
def score(paths: tuple[Path, ...], source: str | None, no_learning: bool, as_json: bool) -> None:
    """Score the messages in files as if they had just arrived."""
    render = scored_json if as_json else scored_text
    with Home(Paths.default()) as home, _complaining() as complain:
        batches = score_files(home, paths, render, complain, source, learning=not no_learning)
        with closing(batches):
            if as_json:
                print_json_batches(batches)
            else:
                for batch in filter(None, batches):
                    click.echo("\n".join(batch))


@click.command()
@paths_argument
@json_option
def read(paths: tuple[Path, ...], as_json: bool) -> None:
    """Show the text that Penchant takes from files."""
    with documents_at(paths) as documents:
        if as_json:
            print_json(
                {"id": one.id, "title": one.heading, "text": _whole_text(one)} for one in documents
            )
        else:
            for document in documents:
                say(document.heading, bold=True)
                say(document.id, dim=True)
                say(f"\n{_whole_text(document)}\n")


def _whole_text(document: Document) -> str:
    """A file's title is part of its text, where a mail's subject is not."""
    return f"{document.title}\n{document.text}".strip() if document.file_name else document.text


@contextmanager
def documents_at(paths: tuple[Path, ...]) -> Iterator[Iterator[Document]]:
    with _complaining() as complain:
        yield read_paths(paths, complain)


@contextmanager
def _complaining() -> Iterator[Complain]:
    """After any complaint, the command fails."""
    complaints = []

    def complain(text: str) -> None:
        complaints.append(text)
        warn(text)

    yield complain
    sys.exit(bool(complaints))
