"""The text of a Word document, read from its XML."""

from io import BytesIO
from zipfile import BadZipFile, ZipFile

from lxml import etree

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, refuse_above

_MAX_XML_BYTES = 5 * MAX_TEXT_BYTES
_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_SEPARATORS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def docx_text(data: bytes) -> str:
    pieces: list[str] = []
    try:
        with ZipFile(BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if part.filename in _PARTS]
            if not parts:
                raise BadZipFile
            refuse_above(sum(part.file_size for part in parts), _MAX_XML_BYTES)
            for part in sorted(parts, key=lambda part: _PARTS.index(part.filename)):
                for _, element in etree.iterparse(archive.open(part), resolve_entities=False):
                    name = element.tag.rpartition("}")[2]
                    pieces.append(element.text or "" if name == "t" else _SEPARATORS.get(name, ""))
                    element.clear()
    except (BadZipFile, etree.XMLSyntaxError):
        raise UnreadableError("cannot be opened: it is damaged, encrypted or no docx") from None
    return "".join(pieces)
