"""The text of an OpenDocument file: a text, a presentation or a spreadsheet."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from penchant_profiles.formats.hiding import Styles
from penchant_profiles.formats.typeface import Run, is_for_code, prose
from penchant_profiles.formats.zipped import Event, Zipped, unzipped

_UNSEEN = frozenset(
    """tracked-changes annotation note-citation object binary-data forms scripts desc title
    table-of-content alphabetical-index illustration-index table-index bibliography
    bibliography-mark placeholder database-display date time page-number page-count file-name
    author-name sequence variable-get user-field-get script ruby-text content-validations""".split()  # noqa: SIM905
)
_ON_EVERY_SLIDE = ("date-time", "footer", "header", "page-number")
_MAY_BE_OFF = ("section", "hidden-text", "hidden-paragraph", "variable-set")
# Counts of repeated spaces, cells and rows are ignored: they add no words.
_SEPARATORS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " ", "note": " "}


class _Within(NamedTuple):
    is_paragraph: bool = False
    is_left_out: bool = False
    is_code: bool = False
    is_hidden: bool = False
    """By its style, which an inner one can overrule."""


def opendocument_text(data: bytes) -> tuple[str, str]:
    with unzipped(data, "OpenDocument file") as archive:
        styles = _styles(archive)
        text = prose(_typed(archive.events("content.xml", _UNSEEN), styles))
        if "mimetype" in archive and b"spreadsheet" in archive.read("mimetype"):
            text = "\n".join(dict.fromkeys(text.split("\n")))  # as in an xlsx
    return "", text


def _styles(archive: Zipped) -> Styles:
    styles, name = Styles(), ""
    members = [one for one in ("styles.xml", "content.xml") if one in archive]
    if not any(archive.mentions(one, b'display="none"', b"display='none'") for one in members):
        return styles
    for member in members:
        for event in archive.events(member, ["body"], ("style", "text-properties")):
            if event.name == "style":
                if name := event.get("name"):
                    styles.parents[name] = event.get("parent-style-name")
            elif name and (display := event.get("display")):
                styles.hiding[name] = display == "none"
    return styles


def _typed(events: Iterable[Event], styles: Styles) -> Iterator[Run]:
    code_styles, defined = set[str](), ""
    within = [_Within()]  # for each open element
    line, is_line_hidden = list[Run](), False  # a field anywhere in a paragraph can hide it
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
                    outer.is_left_out or _is_made(event) or _is_switched_off(event),
                    outer.is_code or style in code_styles or is_for_code(style),
                    styles.hides(style, otherwise=outer.is_hidden),
                )
            )
            is_line_hidden |= event.name == "hidden-paragraph" and _is_switched_off(event)
        elif event.kind == "end":
            within.pop()
            defined = "" if event.name == "style" else defined
        elif (here := within[-1]).is_paragraph and not (here.is_left_out or here.is_hidden):
            line.append((event.text, here.is_code))
        if event.name in _SEPARATORS and (event.kind == "end" or event.name == "note"):
            line.append((_SEPARATORS[event.name], False))
            if event.name in ("p", "h") and not within[-1].is_paragraph:
                yield from () if is_line_hidden else line
                line, is_line_hidden = [], False


def _is_switched_off(start: Event) -> bool:
    return start.name in _MAY_BE_OFF and (
        start.get("display") == "none" or start.get("is-hidden") == "true"
    )


def _names_code(style: Event) -> bool:
    return is_for_code(style.get("parent-style-name") or style.get("font-name"))


def _is_made(start: Event) -> bool:
    """By the program, and not typed."""
    if start.name == "table-cell":
        return start.get("value-type") not in ("", "string") or bool(start.get("formula"))
    return start.name == "frame" and (
        start.get("class") in _ON_EVERY_SLIDE or start.get("placeholder") == "true"
    )
