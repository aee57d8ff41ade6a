"""The text that a reader of a page would see."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_UNSEEN = ["script", "style", "template", "noscript", "head", "svg"]
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])opacity\s*:\s*0(?![.\d])"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}|(?<![\w-])(?:max-)?height\s*:\s*0(?![.\d]).*overflow\s*:\s*hidden",
    re.I,
)
_TINY = re.compile(r"font-size\s*:\s*(?:0(?![.\d])|1p[xt])", re.I)
_WHITE = re.compile(r"(?<![\w-])color\s*:\s*(?:white|transparent|#fff(?:fff)?\b)", re.I)
_AT_RULE = re.compile(r"@[^{}]{1,200}\{(?:[^{}]*\{[^{}]*\})*\s*\}")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][a-zA-Z_][\w-]*")
_MAX_HIDING_RULES = 50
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
    sheet = "".join(node.text() for node in page.css("style"))
    is_on_white = "background" not in markup.lower() and "bgcolor" not in markup.lower()
    page.strip_tags(_UNSEEN)
    for selector in _hiding_selectors(sheet):
        for node in page.css(selector):
            node.attrs["hidden"] = ""
    for node in reversed(page.css("[hidden],[style]")):
        if _is_hidden(node, is_on_white):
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


def _hiding_selectors(sheet: str) -> list[str]:
    """Rules for one kind of screen do not count: their text shows on another."""
    rules = (rule.partition("{") for rule in _AT_RULE.sub("", sheet[:200_000]).split("}"))
    hiding = (
        one.strip()
        for named, _, style in rules
        if _HIDING_STYLE.search(style[:1000])
        for one in named.split(",")
    )
    return list(filter(_SIMPLE_SELECTOR.fullmatch, hiding))[:_MAX_HIDING_RULES]


def _is_hidden(node: LexborNode, is_on_white: bool) -> bool:
    style = (node.attributes.get("style") or "")[:1000]
    if "hidden" in node.attributes or _HIDING_STYLE.search(style):
        return True
    # Layouts set these on a frame, and a readable size or colour on what is in it.
    is_faint = _TINY.search(style) or (is_on_white and _WHITE.search(style))
    return bool(is_faint) and not any(one.css_first("[style],[class]") for one in node.iter())
