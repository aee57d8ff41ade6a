"""The text cells of an Excel file. Each text counts once, however far down it was copied."""

import re
from collections.abc import Iterator
from itertools import chain

from penchant_profiles.formats.office import main_member, related, shown
from penchant_profiles.formats.zipped import Zipped, unzipped

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")


def xlsx_text(data: bytes) -> tuple[str, str]:
    with unzipped(data, "xlsx") as archive:
        main = main_member(archive, "xl/workbook.xml")
        # Excel keeps all text in one list, so its sheets need no parsing. Other programs do not.
        sheets = related(archive, main, "worksheet")
        members = chain(
            related(archive, main, "sharedStrings"),
            (sheet for sheet in sheets if archive.mentions(sheet, b"inlineStr")),
        )
        cells = dict.fromkeys(cell for member in members for cell in _cells(archive, member))
    return "", _ESCAPED.sub(lambda code: chr(int(code[1], 16)), "\n".join(cells))


def _cells(archive: Zipped, member: str) -> Iterator[str]:
    runs: list[str] = []
    for event in archive.events(
        member, {"rPh"}, {"si", "is", "t"}
    ):  # rPh: a guide to pronunciation
        if event.kind == "text":
            runs.append(shown(event))
        elif event.name in ("si", "is"):
            if event.kind == "end":
                yield "".join(runs)
            runs.clear()
