"""The report as one HTML file, which needs no script and no network."""

from collections.abc import Iterator, Sequence
from html import escape

from penchant.experiments.charts import charts_of
from penchant.experiments.evidence import Table
from penchant.experiments.findings import Section, number_columns, shown

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Penchant: which profile source helps most?</title>
<style>
:root { color-scheme: light dark; --ink: #1c2024; --paper: #fff; --dim: #60666e; --rule: #dde1e6;
  --c0: #0b66c3; --c1: #c8560a; --c2: #0a7f5c; --c3: #a8418f; --c4: #8a7400; --c5: #5c4ec9 }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6e8eb; --paper: #16181b; --dim: #a0a7b0; --rule: #343940;
    --c0: #6cb2ff; --c1: #ffa05c; --c2: #4fd1a5; --c3: #ee92d8; --c4: #e0cb55; --c5: #aaa0ff } }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 48rem; margin: 2.5rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25 } h2 { font-size: 1.25rem } h3 { font-size: 1rem }
h2, h3 { margin: 2rem 0 .5rem }
section + section { border-top: 2px solid var(--rule); margin-top: 2.5rem }
ul { padding-left: 1.2rem } .note { color: var(--dim); font-size: .9rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .25rem 1.2rem .25rem 0; border-bottom: 1px solid var(--rule) }
.number { text-align: right; white-space: nowrap }
svg { width: 100%; min-width: 34rem; margin-top: 1rem; font-size: 13px }
text { fill: var(--ink) } circle { fill: currentColor }
line, polyline { stroke: currentColor; stroke-width: 2; fill: none }
.grid { stroke: var(--rule); stroke-width: 1 } .faint { opacity: .35 }
.chance { stroke: var(--dim); stroke-width: 1; stroke-dasharray: 4 3 }
.baseline { color: var(--dim) } .source, .c0 { color: var(--c0) } .c1 { color: var(--c1) }
.c2 { color: var(--c2) } .c3 { color: var(--c3) } .c4 { color: var(--c4) } .c5 { color: var(--c5) }
</style>"""


def page(sections: Sequence[Section]) -> str:
    parts = [_HEAD]
    for section in sections:
        parts += "<section>", *_section(section, is_first=section is sections[0]), "</section>"
    return "\n".join([*parts, "</html>\n"])


def _section(section: Section, *, is_first: bool) -> Iterator[str]:
    yield _tag("h1" if is_first else "h2", section.verdict or section.title)
    if section.verdict:
        yield _tag("p", section.title, "note")
    if section.answers:
        items = (f"<li>{_tag('b', a.question)} {escape(a.text)}</li>" for a in section.answers)
        yield f"<ul>{''.join(items)}</ul>"
    yield from (_tag("p", note) for note in section.notes)
    yield from map(_scrolling, charts_of(section))
    for table in section.all_tables():
        yield from _table(table)


def _table(table: Table) -> Iterator[str]:
    numbers = number_columns(table)

    def row(tag: str, cells: Sequence[str]) -> str:
        tags = (_tag(tag, cell, "number" * (at in numbers)) for at, cell in enumerate(cells))
        return f"<tr>{''.join(tags)}</tr>\n"

    body = "".join(row("td", [shown(cell) for cell in cells]) for cells in table.rows)
    yield _tag("h3", table.title)
    yield _scrolling(f"<table>{row('th', table.columns)}{body}</table>")
    if table.note:
        yield _tag("p", table.note, "note")


def _scrolling(markup: str) -> str:
    return f'<div class="scroll">{markup}</div>'


def _tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(text)}</{name}>"
