"""The text that a reader of a page would see."""

import re

from selectolax.lexbor import LexborHTMLParser

_UNSEEN = ["script", "style", "template", "noscript", "head", "svg"]
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])opacity\s*:\s*0(?![.\d])", re.I
)
_BLOCKS = (
    "address,article,aside,blockquote,br,dd,div,dt,figcaption,footer,h1,h2,h3,h4,h5,h6,header,hr,"
    "li,nav,option,p,pre,section,table,td,th,tr"
)
# Marks that survive the collapsing of white space, from Unicode's non-characters.
_BREAK, _QUOTE, _UNQUOTE = "\ufdd0", "\ufdd1", "\ufdd2"


def html_text(markup: str, *, mark_quotes: bool = False) -> tuple[str, str]:
    """The title and the text. With `mark_quotes`, quoted lines begin with ">" as in plain mail."""
    page = LexborHTMLParser(markup)
    heading = page.css_first("title")
    title = " ".join(heading.text().split()) if heading else ""
    page.strip_tags(_UNSEEN)
    for node in reversed(page.css("[hidden],[style]")):
        if "hidden" in node.attributes or _HIDING_STYLE.search(node.attributes["style"] or ""):
            node.decompose()
    for node in page.css("blockquote") if mark_quotes else ():
        node.insert_before(_BREAK + _QUOTE)
        node.insert_after(_BREAK + _UNQUOTE)
    for node in page.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    lines, depth = [], 0
    for line in (page.body.text() if page.body else "").split(_BREAK):
        depth += line.count(_QUOTE) - line.count(_UNQUOTE)
        if words := line.replace(_QUOTE, "").replace(_UNQUOTE, "").split():
            lines.append(("> " if depth > 0 else "") + " ".join(words))
    return title, "\n".join(lines)
