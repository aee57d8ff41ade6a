"""The text cells of an Excel file. Each text counts once, however far down it was copied."""

import re
from collections.abc import Iterator
from itertools import chain

from penchant_profiles.formats.office import main_member, related
from penchant_profiles.formats.zipped import Zipped, unzipped

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")


def xlsx_text(data: bytes) -> tuple[str, str]:
    with unzipped(data, "xlsx") as archive:
        main = main_member(archive, "xl/workbook.xml")
        # Excel keeps all text in one list, so its sheets need no parsing. Other programs do not.
        sheets = related(archive, main, "worksheet")
        members = chain(
            related(archive, main, "sharedStrings"),
            (sheet for sheet in sheets if archive.mentions(sheet, b"inlineStr", b't="str"')),
        )
        cells = dict.fromkeys(cell for member in members for cell in _cells(archive, member))
    return "", _ESCAPED.sub(lambda code: chr(int(code[1], 16)), "\n".join(cells))


def _cells(archive: Zipped, member: str) -> Iterator[str]:
    runs: list[str] = []
    is_typed = False  # whether this cell's value is text that no formula made
    # rPh is a guide to pronunciation.
    for event in archive.events(member, {"rPh"}, {"si", "c", "f", "v", "t"}):
        match event.kind, event.name:
            case "start", "c" | "f":
                is_typed = event.name == "c" and event.get("t") == "str"
            case "text", name if name == "t" or (name == "v" and is_typed):
                runs.append(event.text)
            case "end", "si" | "c" if runs:
                yield "".join(runs)
                runs.clear()
