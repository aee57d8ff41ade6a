"""The text of a Word document, read from its XML."""

from collections.abc import Iterable, Iterator

from penchant_profiles.formats.hiding import Styles
from penchant_profiles.formats.office import SHOWN, UNSEEN, is_typed_field, main_member, shown
from penchant_profiles.formats.typeface import Run, is_for_code, prose
from penchant_profiles.formats.zipped import Event, Zipped, unzipped

_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_STYLES = "word/styles.xml"
_UNSEEN = UNSEEN | {"moveFrom", "rPrChange", "pPrChange"}  # as it was before a tracked change
_TOLD = SHOWN | {"r", "pStyle", "rStyle", "rFonts", "vanish"} | {"sdt", "showingPlcHdr"}
_TOLD |= {"fldSimple", "fldChar", "instrText"}


def docx_text(data: bytes) -> tuple[str, str]:
    with unzipped(data, "docx") as archive:
        members = main_member(archive, "word/document.xml"), *filter(archive.__contains__, _NOTES)
        parts = (archive.events(member, _UNSEEN, _TOLD) for member in members)
        styles = _styles(archive)
        return "", prose(run for part in parts for run in _typed(_unhidden(part, styles)))


def _styles(archive: Zipped) -> Styles:
    styles, name = Styles(), None
    if _STYLES in archive and archive.mentions(_STYLES, b"vanish"):
        for event in archive.events(_STYLES, _UNSEEN, ("style", "basedOn", "vanish")):
            match event.kind, event.name:
                case "start", "style":
                    name = event.get("styleId")
                case "start", "basedOn" if name:
                    styles.parents[name] = event.get("val")
                case "start", "vanish" if name:
                    styles.hiding[name] = _is_on(event)
    return styles


def _unhidden(events: Iterable[Event], styles: Styles) -> Iterator[Event]:
    in_hidden_paragraph = is_hidden = False
    for event in events:
        match event.kind, event.name:
            case "start", "p":
                in_hidden_paragraph = False
            case "start", "pStyle":
                in_hidden_paragraph = styles.hides(event.get("val"))
            case "start", "r":
                is_hidden = in_hidden_paragraph
            case "start", "rStyle":
                is_hidden = styles.hides(event.get("val"), otherwise=is_hidden)
            case "start", "vanish":
                is_hidden = _is_on(event)
            case "text", "t" if is_hidden:
                continue
        yield event


def _is_on(switch: Event) -> bool:
    return switch.get("val") not in ("0", "false", "off")


def _typed(events: Iterable[Event]) -> Iterator[Run]:
    fields: list[str] = []  # the instruction of each open field
    code_until = ""  # the element, a paragraph or a run, whose end ends a stretch of code
    is_placeholder = False
    for event in events:
        match event.kind, event.name:
            case "start", "pStyle" if is_for_code(event.get("val")):
                code_until = "p"
            case "start", "rStyle" | "rFonts" if is_for_code(
                event.get("val") or event.get("ascii")
            ):
                code_until = code_until or "r"
            case "start", "r" if code_until == "r":  # that was the font of the paragraph's mark
                code_until = ""
            case ("start", "showingPlcHdr") | ("end", "sdt"):
                is_placeholder = event.kind == "start"
            case "start", "fldSimple":
                fields.append(event.get("instr"))
            case "start", "fldChar" if event.get("fldCharType") == "begin":
                fields.append("")
            case "start", "fldChar" if event.get("fldCharType") == "end":
                del fields[-1:]
            case "end", "fldSimple":
                del fields[-1:]
            case "text", "instrText" if fields:
                fields[-1] = (fields[-1] + event.text)[:100]
            case "end", name if name == code_until:
                code_until = ""
                yield shown(event), False
            case "text", _ if is_placeholder or not all(map(is_typed_field, fields[:10])):
                yield " ", False
            case _ if event.name in SHOWN:
                yield shown(event), bool(code_until)
