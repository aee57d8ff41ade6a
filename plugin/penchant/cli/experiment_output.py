"""A report on the terminal and in files."""

import shutil
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, print_table, say
from penchant.experiments.evidence import Table
from penchant.experiments.findings import Section, number_columns, shown
from penchant.experiments.page import page
from penchant.operations.sheets import write_csv

_MAX_PROSE = 100


class NewFile(click.Path):
    """Refused before a long replay, rather than after it."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        click.Path(exists=True, file_okay=False, writable=True).convert(
            Path(value).parent, param, ctx
        )
        return super().convert(value, param, ctx)


def output_options[Callback: Callable[..., Any]](command: Callback) -> Callback:
    csv = click.option("--csv", type=NewFile(), help="Also write all the tables to this file.")
    html = click.option("--html", type=NewFile(), help="Also write a page with charts.")
    return json_option(csv(html(command)))


def show(
    sections: Sequence[Section],
    as_json: bool,
    csv: Path | None,
    html: Path | None,
    rows: Callable[[Section], Iterator[dict[str, Any]]] = Section.records,
) -> None:
    if as_json:
        for sentence in (one for section in sections for one in section.sentences()):
            say(sentence, err=True)
        print_json(row for section in sections for row in rows(section))
    else:
        print_report(sections)
    if csv:
        _save_csv(csv, sections)
    if html:
        html.write_text(page(sections), encoding="utf-8")
    for path in filter(None, (csv, html)):
        say(f"Wrote {path}.", err=True)


def print_report(sections: Sequence[Section], *, brief: bool = False) -> None:
    """When brief, the arms are the only table."""
    for section in sections:
        if section is not sections[0]:
            say("\n")
        _prose(section.verdict or section.title, bold=True)
        if section.verdict:
            _prose(section.title, dim=True)
        if section.answers:
            say()
        for answer in section.answers:
            _prose(f"{answer.question} {answer.text}", indent="  ")
        for note in section.notes:
            say()
            _prose(note)
        for table in section.all_tables()[: 1 if brief else None]:
            _print(table)


def _print(table: Table) -> None:
    """Columns that do not fit go below, again under those that name the row."""
    lines = [table.columns, *([shown(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) + 2 for column in zip(*lines, strict=True)]
    numbers = number_columns(table)
    names = list(range(min(numbers, default=len(widths))))
    blocks = [names.copy()]
    for at in range(len(names), len(widths)):
        if blocks[-1] != names and sum(widths[one] for one in (*blocks[-1], at)) - 2 > _columns():
            blocks.append(names.copy())
        blocks[-1].append(at)
    say()
    _prose(table.title, underline=True)
    for block in blocks:
        if block is not blocks[0]:
            say()
        header, *rows = ([line[at] for at in block] for line in lines)
        print_table(header, rows, right=[place for place, at in enumerate(block) if at in numbers])
    _prose(table.note, dim=True)


def _prose(text: str, indent: str = "", **style: Any) -> None:
    width = min(_columns(), _MAX_PROSE)
    for line in textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False):
        say(line, **style)


def _columns() -> int:
    return shutil.get_terminal_size().columns


def _save_csv(path: Path, sections: Sequence[Section]) -> None:
    rows = [row for section in sections for row in section.records()]
    rows += [
        {"evidence": section.evidence, "table": "Verdicts", "verdict": sentence}
        for section in sections
        for sentence in section.sentences()
    ]
    blank = dict.fromkeys(column for row in rows for column in row)
    write_csv(path, list(blank), [blank | row for row in rows])
