"""The text of a PowerPoint file: each slide in order, with its diagrams and its notes."""

from collections.abc import Iterator

from penchant_profiles.formats.office import SHOWN, UNSEEN, main_member, related, relations, shown
from penchant_profiles.formats.typeface import Run, is_for_code, prose
from penchant_profiles.formats.zipped import Zipped, unzipped

_ON_EVERY_SLIDE = ("dt", "ftr", "hdr", "sldNum")


def pptx_text(data: bytes) -> tuple[str, str]:
    with unzipped(data, "pptx") as archive:
        return "", prose(run for member in _in_order(archive) for run in _typed(archive, member))


def _in_order(archive: Zipped) -> Iterator[str]:
    main = main_member(archive, "ppt/presentation.xml")
    members = {one.id: one.member for one in relations(archive, main)}
    for listed in archive.elements(main, "sldId"):
        # It has two ids. The one with a prefix names the member.
        ids = (value for key, value in listed.attributes.items() if key.endswith(":id"))
        if slide := members.get(next(ids, "")):
            yield from (slide, *related(archive, slide, "diagramData", "notesSlide"))


def _typed(archive: Zipped, member: str) -> Iterator[Run]:
    is_margin = is_code = False
    for event in archive.events(member, UNSEEN | {"fld"}, SHOWN | {"sp", "ph", "r", "latin"}):
        match event.kind, event.name:
            case _, "sp":
                is_margin = False
            case "start", "ph":
                is_margin = event.get("type") in _ON_EVERY_SLIDE
            case "start", "r" | "latin":
                is_code = is_for_code(event.get("typeface"))
            case _ if not is_margin:
                yield shown(event), is_code
