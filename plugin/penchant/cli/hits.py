"""Shows and opens the hits of a search."""

import shutil
import sys
from pathlib import Path
from typing import Any

import click

from penchant.cli.desktop import has_screen
from penchant.cli.output import byline, print_reasons, say, scored_row
from penchant.operations.describing import printable
from penchant.operations.search.searching import Hit
from penchant_filters.search.snippets import Highlighted
from penchant_profiles.document import Kind, Part

_INDENT = " " * 5


def hit_row(hit: Hit) -> dict[str, Any]:
    return scored_row(hit.document, hit.score) | {
        "rank": hit.rank,
        "snippet": hit.snippet.text,
        "highlights": hit.snippet.spans,
        "sources": hit.sources,
        "messages": hit.messages,
        "signals": hit.signals,
    }


def print_hit(hit: Hit, plain_rank: int | None = None) -> None:
    """With its plain rank, also what moved it."""
    say(f"{hit.rank:3}. ", nl=False, fg="cyan")
    _print_marked(hit.title if hit.title.text else Highlighted("(no subject)", ()), bold=True)
    thread = f" · {hit.messages} messages" * (hit.messages > 1)
    say(_INDENT + byline(hit.document) + thread, dim=True)
    if hit.snippet.text:
        say(_INDENT, nl=False)
        _print_marked(hit.snippet)
    if plain_rank:
        direction = "up from" if plain_rank > hit.rank else "down from"
        moved = "stayed at" if plain_rank == hit.rank else direction
        signals = ", ".join(f"{name} {value:+.2f}" for name, value in hit.signals.items())
        say(f"{_INDENT}{moved} {plain_rank}; score {hit.score.value:.2f}: {signals}", fg="cyan")
    print_reasons(hit.score, _INDENT)
    say()


def open_hit(hit: Hit) -> None:
    """A file opens in its own program. Anything else is shown as text, so mail stays unread."""
    document, path = hit.document, Path(hit.document.id)
    if document.kind is Kind.FILE and path.is_file() and _can_launch():
        say(f"Opening {path}", err=True)
        if click.launch(str(path)) == 0:
            return
    to = [one.address or one.name for one in document.people if one.part in (Part.TO, Part.CC)]
    lines = [document.heading, byline(document), *[f"to {', '.join(to)}"] * bool(to)]
    lines += [document.id] * (document.kind is not Kind.FILE)
    click.echo_via_pager(printable("\n".join([*lines, "", document.text])))


def _can_launch() -> bool:
    return has_screen() and (sys.platform in ("darwin", "win32") or bool(shutil.which("xdg-open")))


def _print_marked(marked: Highlighted, **style: Any) -> None:
    position = 0
    for start, end in marked.spans:
        say(marked.text[position:start], nl=False, **style)
        say(marked.text[start:end], nl=False, bold=True, fg="yellow")
        position = end
    say(marked.text[position:], **style)
