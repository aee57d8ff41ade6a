"""experiment replay, report, interleave, export and merge."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from penchant.cli.experiment_output import NewFile, output_options, show
from penchant.cli.output import say, warn
from penchant.experiments.findings import Section, listed
from penchant.home import Home, Paths
from penchant.operations.experiments import comparing
from penchant.operations.experiments.comparing import Judgments
from penchant_profiles.errors import PenchantError
lazy from penchant.experiments.study import pooled
lazy from penchant.operations.configuring import set_interleaving
lazy from penchant.operations.experiments import studying

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_apply_option = click.option(
    "--apply", is_flag=True, help="Write the recommended source weights to the config."
)


def _replay_options[Callback: Callable[..., Any]](command: Callback) -> Callback:
    queries = click.option("--queries", type=_FILE, help="Searches to replay, in TREC format.")
    qrels = click.option("--qrels", type=_FILE, help="Their relevance judgments, in TREC format.")
    limit = click.option(
        "--limit",
        type=click.IntRange(min=1),
        default=20_000,
        show_default=True,
        metavar="N",
        help="Replay only the latest N messages.",
    )
    undated = click.option(
        "--undated",
        multiple=True,
        metavar="SOURCE",
        help="Ignore this source's dates, as for a folder that was copied lately.",
    )
    return queries(qrels(limit(undated(command))))


@click.group()
def experiment() -> None:
    """Find out which profile source helps you most."""


@experiment.command()
@_replay_options
@output_options
@_apply_option
def replay(
    queries: Path | None,
    qrels: Path | None,
    limit: int,
    undated: tuple[str, ...],
    apply: bool,
    **outputs: Any,
) -> None:
    """Compare the sources on past mail, or on judged searches."""
    judgments = _judgments(queries, qrels)
    if judgments and undated:
        raise click.UsageError("--undated is for mail; searches are replayed without dates")
    with Home(Paths.default()) as home:
        sections = [
            comparing.replay_search(home, judgments)
            if judgments
            else comparing.replay_mail(home, limit, undated)
        ]
        show(sections, rows=Section.arm_records, **outputs)
        if apply:
            _apply(home, sections)


@experiment.command()
@click.option("--replay", "with_replay", is_flag=True, help="Add a replay of past mail.")
@_replay_options
@output_options
@_apply_option
def report(
    with_replay: bool,
    queries: Path | None,
    qrels: Path | None,
    limit: int,
    undated: tuple[str, ...],
    apply: bool,
    **outputs: Any,
) -> None:
    """Show what new mail, searches and the survey have told so far."""
    judgments = _judgments(queries, qrels)
    with Home(Paths.default()) as home:
        replays = _replays(home, with_replay or bool(undated), limit, undated, judgments)
        sections = comparing.report(home, *replays)
        show(sections, **outputs)
        if apply:
            _apply(home, sections)


@experiment.command()
@click.argument("arms", nargs=-1, metavar="[ARM ARM]")
@click.option("--off", is_flag=True, help="Stop interleaving.")
def interleave(arms: tuple[str, ...], off: bool) -> None:
    """Mix two arms' search results, and count whose you open."""
    if len(arms) != (0 if off else 2):
        raise click.UsageError("name two arms, such as two of your sources, or give --off")
    with Home(Paths.default()) as home:
        set_interleaving(home, None if off else (arms[0], arms[1]))
    if off:
        say("Searches are no longer interleaved. The wins so far stay in the report.")
    else:
        say(f"Searches now mix the results of {listed(arms)}.")
        say("Each result that you open counts in `penchant experiment report`.")


@experiment.command()
@click.argument("file", type=NewFile())
@click.option("--no-replay", is_flag=True, help="Leave out the replay of past mail.")
@_replay_options
def export(
    file: Path,
    no_replay: bool,
    queries: Path | None,
    qrels: Path | None,
    limit: int,
    undated: tuple[str, ...],
) -> None:
    """Write your figures for a study: no text, terms or names."""
    judgments = _judgments(queries, qrels)
    with Home(Paths.default()) as home:
        figures = studying.export(
            home, file, _replays(home, not no_replay, limit, undated, judgments)
        )
    say(f"Wrote {file}, with figures from: {', '.join(figures.contents)}.")
    say("Nothing has been sent. It is plain JSON, so you can read it before you pass it on.")


@experiment.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@output_options
def merge(files: tuple[Path, ...], **outputs: Any) -> None:
    """Pool the files that a study's participants exported."""
    people, repeats, failures = studying.gather(files)
    for problem in (*failures, *repeats):
        warn(problem)
    if not (sections := pooled(people)):
        raise PenchantError("there are no figures to merge")
    show(sections, **outputs)
    if failures:
        sys.exit(1)


def _judgments(queries: Path | None, qrels: Path | None) -> Judgments | None:
    if bool(queries) != bool(qrels):
        raise click.UsageError("--queries and --qrels go together")
    return Judgments(queries, qrels) if queries and qrels else None


def _replays(
    home: Home, of_mail: bool, limit: int, undated: Sequence[str], judgments: Judgments | None
) -> list[Section]:
    searches = [comparing.replay_search(home, judgments)] if judgments else []
    return [comparing.replay_mail(home, limit, undated), *searches] if of_mail else searches


def _apply(home: Home, sections: Sequence[Section]) -> None:
    weights, obstacle = comparing.apply_weights(home, sections)
    if obstacle:
        warn(f"No weight was changed: {obstacle}.")
    else:
        said = ", ".join(f"{name} {weight:g}" for name, weight in weights.items())
        say(f"The weights are now: {said}.", err=True)
