"""The text of an OpenDocument file: a text, a presentation or a spreadsheet."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from penchant_profiles.formats.typeface import Run, is_for_code, prose
from penchant_profiles.formats.zipped import Event, unzipped

_UNSEEN = frozenset(
    """tracked-changes annotation note-citation object binary-data forms scripts desc title
    table-of-content alphabetical-index illustration-index table-index bibliography
    bibliography-mark placeholder database-display date time page-number page-count file-name
    author-name sequence variable-get user-field-get script ruby-text content-validations""".split()  # noqa: SIM905
)
_ON_EVERY_SLIDE = ("date-time", "footer", "header", "page-number")
# Counts of repeated spaces, cells and rows are ignored: they add no words.
_SEPARATORS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " ", "note": " "}


class _Within(NamedTuple):
    is_paragraph: bool = False
    is_made: bool = False
    is_code: bool = False


def opendocument_text(data: bytes) -> tuple[str, str]:
    with unzipped(data, "OpenDocument file") as archive:
        text = prose(_typed(archive.events("content.xml", _UNSEEN)))
        if "mimetype" in archive and b"spreadsheet" in archive.read("mimetype"):
            text = "\n".join(dict.fromkeys(text.split("\n")))  # as in an xlsx
    return "", text


def _typed(events: Iterable[Event]) -> Iterator[Run]:
    code_styles, defined = set[str](), ""
    within = [_Within()]  # for each open element
    for event in events:
        if event.kind == "start":
            if event.name == "style":
                defined = event.get("name")
            if event.name in ("style", "text-properties") and defined and _names_code(event):
                code_styles.add(defined)
            style, outer = event.get("style-name"), within[-1]
            within.append(
                _Within(
                    outer.is_paragraph or event.name in ("p", "h"),
                    outer.is_made or _is_made(event),
                    outer.is_code or style in code_styles or is_for_code(style),
                )
            )
        elif event.kind == "end":
            within.pop()
            defined = "" if event.name == "style" else defined
        elif within[-1].is_paragraph and not within[-1].is_made:
            yield event.text, within[-1].is_code
        if event.name in _SEPARATORS and (event.kind == "end" or event.name == "note"):
            yield _SEPARATORS[event.name], False


def _names_code(style: Event) -> bool:
    return is_for_code(style.get("parent-style-name") or style.get("font-name"))


def _is_made(start: Event) -> bool:
    """By the program, and not typed."""
    if start.name == "table-cell":
        return start.get("value-type") not in ("", "string") or bool(start.get("formula"))
    return start.name == "frame" and (
        start.get("class") in _ON_EVERY_SLIDE or start.get("placeholder") == "true"
    )
