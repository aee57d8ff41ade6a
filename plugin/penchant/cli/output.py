"""Printing. Titles and terms come from other people's mail, so they are never trusted."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click
from msgspec import to_builtins

from penchant.operations.describing import day_of, one_line, printable, reason_text
from penchant_profiles.document import Document, Kind
lazy from penchant_filters.score import Score

NO_SOURCES = "There are no sources yet; see `penchant source add --help`."


def styled(text: str, **style: Any) -> str:
    return click.style(printable(text), **style)


def say(text: str = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def warn(text: str) -> None:
    click.secho(printable(text), fg="yellow", err=True)


def print_json(rows: Iterable[Mapping[str, Any]]) -> None:
    """One object a line, as they come, so that a whole mailbox is never in memory."""
    print_json_batches([json.dumps(row)] for row in rows)


def print_json_batches(batches: Iterable[Sequence[str]]) -> None:
    separator = "[\n"
    for batch in filter(None, batches):
        sys.stdout.write(separator + ",\n".join(batch))
        separator = ",\n"
    sys.stdout.write("[]\n" if separator == "[\n" else "\n]\n")


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    right: Sequence[int] = (),
    *,
    err: bool = False,
) -> None:
    lines = [header, *rows]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            gaps[at] + cell if at in right else cell + gaps[at] for at, cell in enumerate(line)
        ]
        say("  ".join(cells).rstrip(), bold=line is header, err=err)


def scored_row(document: Document, score: Score) -> dict[str, Any]:
    return {
        "id": document.id,
        "title": document.heading,
        "score": score.value,
        "reasons": to_builtins(score.reasons),
        "kind": document.kind,
        "author": document.author.address or document.author.name,
        "written": document.written,
    }


def scored_json(document: Document, score: Score) -> str:
    return json.dumps(scored_row(document, score))


def scored_text(document: Document, score: Score) -> str:
    indent = " " * 8
    heading = styled(" ".join(document.heading.split()) or "(no subject)", bold=True)
    lines = (
        styled(f"{score.value:6.2f}  ", fg="cyan") + heading,
        styled(indent + byline(document), dim=True),
    )
    return "\n".join([*lines, *_reason_lines(score, indent)])


def print_scored(document: Document, score: Score) -> None:
    click.echo(scored_text(document, score))


def print_reasons(score: Score, indent: str) -> None:
    for line in _reason_lines(score, indent):
        click.echo(line)


def _reason_lines(score: Score, indent: str) -> Iterator[str]:
    by_source: dict[str, list[str]] = {}
    for reason in score.reasons:
        if reason.kind == "profile":
            by_source.setdefault(", ".join(reason.sources), []).append(reason.term)
    if by_source:
        terms = "; ".join(f"{', '.join(terms)} ({source})" for source, terms in by_source.items())
        yield styled(f"{indent}your terms: {terms}", fg="green")
    for label, colour, sign in (("for", "green", 1), ("against", "red", -1)):
        said = [
            reason_text(one)
            for one in score.reasons
            if one.kind not in ("profile", "query") and one.weight * sign > 0
        ]
        if said:
            yield styled(f"{indent}{label}: {'; '.join(said)}", fg=colour)


def byline(document: Document) -> str:
    who = (
        document.id
        if document.kind is Kind.FILE
        else document.author.name or document.author.address
    )
    return " · ".join(filter(None, [document.kind, one_line(who), day_of(document)]))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
