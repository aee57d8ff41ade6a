"""The lines of a PDF, with where they stand and how large they are."""

import math
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from dataclasses import dataclass
from typing import Any

import pypdfium2
from pypdfium2 import raw

from penchant_profiles.errors import UnreadableError

_MAX_CHARACTERS_PER_PAGE = 20_000


@dataclass(slots=True)
class Line:
    """In points, from the page's lower left corner."""

    page: int
    left: float
    right: float
    y: float
    size: float
    text: str = ""


def pdf_lines(data: bytes, max_pages: int) -> list[Line]:
    """By page, from the top. A wide gap ends a line, so columns stay apart."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > max_pages:
                raise UnreadableError(f"has more than the limit of {max_pages} pages")
            lines = [line for number, page in enumerate(pdf) for line in _lines(number, page)]
    except pypdfium2.PdfiumError:
        raise UnreadableError("cannot be opened: it is locked, damaged or no PDF") from None
    for line in lines:
        # PDFium gives a character beyond the first plane as two halves.
        whole = line.text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        line.text = " ".join(whole.split())
    return sorted(lines, key=lambda line: (line.page, -line.y, line.left))


def _lines(number: int, page: Any) -> Iterator[Line]:
    text, lines = page.get_textpage(), list[Line]()
    if text.count_chars() > _MAX_CHARACTERS_PER_PAGE:
        raise UnreadableError(f"has over {_MAX_CHARACTERS_PER_PAGE:,} characters on one page")
    x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
    for index in range(text.count_chars()):
        code = min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF)
        letter = "-" if raw.FPDFText_IsHyphen(text, index) else chr(code)
        if not letter.isspace():
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            raw.FPDFText_GetMatrix(text, index, matrix)
            size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
            if not (lines and _continues(lines[-1], x.value, y.value, size)):
                lines.append(Line(number, x.value, x.value, y.value, size))
            lines[-1].right = max(lines[-1].right, x.value + size / 2)
        if lines:
            lines[-1].text += letter
    yield from lines


def _continues(line: Line, x: float, y: float, size: float) -> bool:
    is_level = abs(line.y - y) < 1 and abs(line.size - size) < 0.2
    return is_level and line.left - size < x < line.right + 2.5 * size
