"""The chapters of an EPUB, in reading order."""

import re

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.html import html_text
from penchant_profiles.formats.plain import decode
from penchant_profiles.formats.zipped import linked, unzipped

_ENCRYPTION = "META-INF/encryption.xml"
_UNTITLED = ("Unknown Title", "Unknown", "Untitled")  # what converters put in
# In XHTML these are empty. To an HTML parser they would hold the rest of the chapter.
_EMPTY = re.compile(r"<(?:title|script|style|pre|code|math|nav|iframe|textarea)\b[^<>]*/>")
_NOT_PROSE = re.compile(r"<(pre|code|(?:\w+:)?math|nav)[\s>].*?(?:</\1>|\Z)", re.S)
_TEX = re.compile(r'<span\s+class="math[^<>]*>[^<]*')


def epub_text(data: bytes) -> tuple[str, str]:
    with unzipped(data, "EPUB") as archive:
        [root, *_] = archive.elements("META-INF/container.xml", "rootfile")
        package = root.get("full-path")
        titles, pages, order = [], {}, []
        for event in archive.events(package):
            match event.kind, event.name:
                case "text", "title" if event.text not in _UNTITLED:
                    titles.append(event.text.strip())
                case "start", "item" if "html" in event.get("media-type"):
                    pages[event.get("id")] = linked(package, event.get("href"))
                case "start", "itemref":
                    order.append(event.get("idref"))
        chapters = dict.fromkeys(pages[one] for one in order if one in pages)
        locked = archive.elements(_ENCRYPTION, "CipherReference") if _ENCRYPTION in archive else ()
        if any(linked("", one.get("URI")) in chapters for one in locked):
            raise UnreadableError("cannot be opened: it is copy-protected")
        texts = [_prose(decode(archive.read(one))) for one in chapters if one in archive]
    return next(iter(titles), ""), "\n".join(texts)


def _prose(page: str) -> str:
    return html_text(_TEX.sub("<span> ", _NOT_PROSE.sub(" ", _EMPTY.sub("", page))))[1]
