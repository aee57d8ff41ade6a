"""A person's page on DBLP, saved as XML."""

import re
from html.entities import name2codepoint
from xml.etree.ElementTree import Element, ParseError, fromstring

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.papers import Author, Paper
from penchant_profiles.formats.plain import decode

ROOT = "<dblpperson"
HOW_TO_SAVE = "open https://dblp.org/pid/YOUR/PID.xml in a browser, save it, and add that file"

_BOT_CHECK = re.compile(r"/\.within\.website/|<title>[^<]{0,50}not a bot")
_DECLARED = re.compile(rb"""<\?xml[^>]{0,50}encoding=["']([\w-]+)""")
_ENTITY = re.compile(r"&(\w+);")
_NAMESAKE_NUMBER = re.compile(r" \d{4}$")


def is_bot_check(text: str) -> bool:
    return bool(_BOT_CHECK.search(text))


def dblp_author(pid: str, name: str) -> Author:
    return Author(pid, _NAMESAKE_NUMBER.sub("", name))


def person_papers(data: bytes) -> tuple[list[Paper], set[str]]:
    """The papers, and the person's ids among their authors."""
    root = _root(decode(data, (found := _DECLARED.match(data)) and found[1].decode()))
    if root.find("person[@publtype='disambiguation']") is not None:
        raise UnreadableError("is a disambiguation page, which mixes the papers of namesakes")
    me = {_author(one).id for one in root.iterfind("person/author")}
    me.add(root.get("pid") or root.get("name", ""))
    # `homonyms` holds other people, and in a volume that they edited the person is no author.
    papers = map(_paper, root.iterfind("r/*"))
    return [paper for paper in papers if not me.isdisjoint(paper.author_ids)], me


def _root(text: str) -> Element:
    if (start := text.find(ROOT)) < 0:
        what = "DBLP's bot check, not" if is_bot_check(text) else "not"
        raise UnreadableError(f"is {what} a person's page as XML; {HOW_TO_SAVE}")
    # All before the root is dropped, so no DTD is fetched and no entity can be declared.
    # DBLP's own entities are HTML's.
    markup = "\n" * text.count("\n", 0, start) + _ENTITY.sub(_numbered, text[start:])
    try:
        return fromstring(markup)
    except ParseError as error:
        raise UnreadableError(f"is damaged XML: {error}") from None


def _numbered(entity: re.Match[str]) -> str:
    return f"&#{name2codepoint[entity[1]]};" if entity[1] in name2codepoint else entity[0]


def _paper(record: Element) -> Paper:
    return Paper(
        id=f"https://dblp.org/rec/{record.get('key')}",
        title=_text(record.find("title")),
        authors=tuple(map(_author, record.iterfind("author"))),
        venue=_text(record.find("journal")) or _text(record.find("booktitle")),
        date=_text(record.find("year")),
    )


def _author(element: Element) -> Author:
    author = dblp_author(element.get("pid") or _text(element), _text(element))
    return author._replace(orcid=element.get("orcid", ""))


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
