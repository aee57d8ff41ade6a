"""The text layer of a PDF."""

from contextlib import closing

import pypdfium2

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, refuse_above, unix_lines

_LINE_END_HYPHEN = "\ufffe"


def pdf_text(data: bytes) -> str:
    """The title that a PDF declares is left out: too often it is its template's."""
    pages, size = [], 0
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            for page in pdf:
                with closing(page):
                    pages.append(page.get_textpage().get_text_range())
                refuse_above(size := size + len(pages[-1]), MAX_TEXT_BYTES)
    except pypdfium2.PdfiumError as error:
        cause = "it needs a password" if "password" in str(error) else "it is damaged or no PDF"
        raise UnreadableError(f"cannot be opened: {cause}") from None
    text = unix_lines("\n".join(pages)).replace(_LINE_END_HYPHEN, "")
    if not text.strip():
        raise UnreadableError("has no text layer; it may be a scan")
    return text
