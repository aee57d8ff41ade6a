"""The authors that a file names in its properties."""

import re
from contextlib import closing
from functools import partial

lazy import pypdfium2

from penchant_profiles.document import Person
from penchant_profiles.formats.readers import READERS, Reader
from penchant_profiles.text.words import fold, normalise
lazy from penchant_profiles.formats.apart import parse_apart
lazy from penchant_profiles.formats.zipped import unzipped

_PROPERTIES = {".docx": "docProps/core.xml", ".odt": "meta.xml"}
_OPENING = 3000
_BETWEEN = re.compile(r"[;&\n]|\band\b")


def read_with_authors(suffix: str, data: bytes) -> tuple[str, str, tuple[Person, ...]]:
    """The title, the text, and those of the authors whom the text opens with too: properties
    often name a template's maker."""
    if suffix != ".pdf" and suffix not in _PROPERTIES:
        return *READERS[suffix].read(data), ()
    title, text, declared = parse_apart(partial(_parse, READERS[suffix], suffix), data)
    opening = _letters(text[:_OPENING])
    names = dict.fromkeys(_names(declared))
    return title, text, tuple(Person(one) for one in names if _is_in(opening, one))


def _parse(reader: Reader, suffix: str, data: bytes) -> tuple[str, str, str]:
    title, text = reader.parse(data)
    try:
        return title, text, _declared(suffix, data)[:_OPENING]
    except Exception:  # the text is still worth having
        return title, text, ""


def _declared(suffix: str, data: bytes) -> str:
    if suffix == ".pdf":
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            return str(pdf.get_metadata_value("Author"))
    with unzipped(data, suffix[1:]) as archive:
        tag = "creator" if suffix == ".docx" else "initial-creator"
        return "".join(one.text for one in archive.events(_PROPERTIES[suffix], only=[tag]))


def _names(declared: str) -> list[str]:
    """A comma parts two names, unless a side is one word, as in "Frost, Ida"."""
    names = []
    for listed in _BETWEEN.split(declared):
        parts = [" ".join(part.split()) for part in listed.split(",") if part.strip()]
        is_inverted = len(parts) == 2 and not all(" " in part for part in parts)
        names += [", ".join(parts)] if is_inverted else parts
    return [name for name in names if " " in name]


def _is_in(opening: str, name: str) -> bool:
    family, _, given = name.partition(",")
    return any(one and one in opening for one in map(_letters, [name, given + family]))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, fold(normalise(text))))
