"""The documents in an RSS or Atom feed."""

import re
from calendar import timegm
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode
lazy import feedparser

from penchant_profiles.document import Document, Kind, digest
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.html import html_text
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, refuse_above, valid_unicode
from penchant_profiles.sources.pages.noise import without_names, without_noise
from penchant_profiles.sources.replies import Reply

_ROOT = re.compile(rb"<([a-z][\w:]*)", re.I)
_LONG_ENTITY = re.compile(rb"<!ENTITY[^>]{100}")
_MORE = (
    r"(?i:Read (?:more|on|the (?:rest|full \w+))|Continue reading|Keep reading|Weiterlesen"
    r"|Lees (?:meer|verder)|Lire la suite|Leer más)"
)
_MORE_LINK = re.compile(rf"\W*(?:{_MORE}\b|more\W*$)", re.I)
_BOILERPLATE = re.compile(
    r"\bThe post .{1,300} (?:appeared first|first appeared) on .{1,200}$"
    r"|\bThanks for reading .{1,100} Subscribe for free.{0,100}$|^Subscribe now$"
    r"|\b(?:This (?:post|article) )?(?:was o|O)riginally published (?:at|in|on) .{1,200}$"
    rf"|(?:…|\.\.\.)\]? ?(?=[A-Z]){_MORE}\b.{{0,200}}$|(?:^|(?<=[.!?] )){_MORE}\W{{0,10}}$",
    re.M,
)
_NO_SUBJECT = {"uncategorized", "uncategorised", "miscellaneous", "general", "blog", "posts"}


def entries_of(reply: Reply) -> list[Document] | None:
    """None if it is no feed."""
    plain = reply.body.replace(b"\0", b"")  # UTF-16 too
    root = _ROOT.search(re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", plain[:100_000]))
    if not root or root[1].lower().rpartition(b":")[2] not in (b"rss", b"feed", b"rdf"):
        return None
    refuse_above(len(reply.body), MAX_TEXT_BYTES)
    if _LONG_ENTITY.search(plain, 0, plain.find(root[0])):
        raise UnreadableError("the feed defines an entity that could expand without bound")
    # Given bytes that name a file, feedparser would open that file.
    parsed = feedparser.parse(
        BytesIO(reply.body),
        response_headers={"content-type": f"application/xml; charset={reply.charset or ''}"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.get("version"):
        return None
    documents = (_document(entry, parsed.feed) for entry in parsed.entries)
    return [one for one in documents if one.title or one.text]


def _document(entry: Any, feed: Any) -> Document:
    body = next((one for one in entry.get("content", []) if one.get("value")), None)
    title, text = _text(entry.get("title_detail")), _text(body or entry.get("summary_detail"))
    tags = [tag.get("term") or "" for tag in entry.get("tags", [])]
    subjects = ", ".join(tag for tag in tags if tag.lower() not in _NO_SUBJECT)
    lines = [title.replace("\n", " "), _BOILERPLATE.sub("", text), subjects]
    authors = [one.get("name") or "" for of in (entry, feed) for one in of.get("authors", [])]
    whole = without_names(without_noise(valid_unicode("\n".join(lines))), authors)
    heading, _, rest = (part.strip(" ,\n") for part in whole.partition("\n"))
    public_id = valid_unicode(entry.get("id") or entry.get("link") or digest(title or text))
    date = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    return Document(Kind.PROFILE, public_id, heading, rest, written=date and timegm(date))


def _text(detail: Any) -> str:
    if not detail:
        return ""
    value: str = valid_unicode(detail.get("value") or "")
    if "html" in detail.get("type", ""):
        return html_text(value, without=_not_the_authors_prose)[1]
    return "\n".join(" ".join(paragraph.split()) for paragraph in value.split("\n\n"))


def _not_the_authors_prose(page: LexborHTMLParser) -> Iterator[LexborNode]:
    yield from page.css("blockquote, pre, button, .more-link")
    yield from (link for link in page.css("[href]") if _MORE_LINK.match(link.text(deep=False)))
