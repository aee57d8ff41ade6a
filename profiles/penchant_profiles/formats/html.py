"""The text that a reader of a page would see."""

import re
from collections.abc import Callable, Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

_UNSEEN = ["script", "style", "template", "noscript", "head", "svg"]
_ZERO = r"\s*:\s*0(?:\.0+)?(?![.\d])"
_HIDING_STYLE = re.compile(
    rf"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])opacity{_ZERO}"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}"
    rf"|(?<![\w-])(?:max-)?height{_ZERO}.*overflow\s*:\s*hidden",
    re.I,
)
_TINY = re.compile(rf"font-size(?:{_ZERO}|\s*:\s*1p[xt])", re.I)
_WHITE = re.compile(r"(?<![\w-])color\s*:\s*(?:white|transparent|#fff(?:fff)?\b)", re.I)
_BACKGROUND = re.compile(r"background[\w-]{0,10}\s*[:=]|bgcolor\s*=", re.I)
_READABLE_AGAIN = '[style*="font"],[style*="color"],[color]'
# A browser copies these into every later paragraph until they are closed, so a small page can
# grow without bound. To the text, they are all spans.
_FORMATTING = re.compile(
    r"(</?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.I
)
# The parser's time grows with the square of the depth, so deep boxes are flattened.
_BOX = re.compile(
    r"<(/?)(?:article|aside|blockquote|center|div|footer|header|main|nav|[dou]l|section)"
    r"(?=[\s/>])",
    re.I,
)
_MAX_DEPTH = 512
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_AT_RULE = re.compile(r"@[^{}]{1,200}\{(?:[^{}]*\{[^{}]*\})*\s*\}")
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z]\w*)?[.#][a-z_][\w-]*", re.I | re.A)
_MAX_HIDING_RULES = 50
_BLOCKS = (
    "address,article,aside,blockquote,br,dd,div,dt,figcaption,footer,h1,h2,h3,h4,h5,h6,header,hr,"
    "li,nav,option,p,pre,section,table,td,th,tr"
)
# Marks that survive the collapsing of white space, from Unicode's non-characters.
_BREAK, _QUOTE, _UNQUOTE = "\ufdd0", "\ufdd1", "\ufdd2"


def parse_html(markup: str) -> LexborHTMLParser:
    """Links and other formatting elements become spans, with their attributes."""
    depth = 0

    def flattened(tag: re.Match[str]) -> str:
        nonlocal depth
        before, depth = depth, max(depth + (-1 if tag[1] else 1), 0)
        return "<br" if max(before, depth) > _MAX_DEPTH else tag[0]

    return LexborHTMLParser(_BOX.sub(flattened, _FORMATTING.sub(r"\1span", markup)))


def html_text(
    markup: str,
    *,
    mark_quotes: bool = False,
    without: Callable[[LexborHTMLParser], Iterable[LexborNode]] = lambda page: (),
) -> tuple[str, str]:
    """The title and the text. With `mark_quotes`, quoted lines begin with ">" as in plain mail.
    Each element that `without` picks leaves a comma, so that no phrase spans its place."""
    page = parse_html(markup)
    heading = page.css_first("title")
    title = " ".join(heading.text().split()) if heading else ""
    sheet = "".join(node.text() for node in page.css("style"))
    is_on_white = not _BACKGROUND.search(markup)
    page.strip_tags(_UNSEEN)
    for node in list(without(page)):
        node.insert_before(", ")
        node.attrs["hidden"] = ""
    for selector in _hiding_selectors(sheet):
        for node in page.css(selector):
            node.attrs["hidden"] = ""
    for node in reversed(page.css("body [hidden], body [style], body [color]")):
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
    rules = (
        rule.partition("{")
        for rule in _AT_RULE.sub("", _COMMENT.sub("", sheet[:200_000])).split("}")
    )
    hiding = (
        one.strip()
        for named, _, style in rules
        if _HIDING_STYLE.search(style[:1000])
        for one in named.split(",")
    )
    return list(filter(_SIMPLE_SELECTOR.fullmatch, hiding))[:_MAX_HIDING_RULES]


def _is_hidden(node: LexborNode, is_on_white: bool) -> bool:
    style = f"color:{node.attributes.get('color')};{node.attributes.get('style')}"[:1000]
    if "hidden" in node.attributes or _HIDING_STYLE.search(style):
        return True
    # Layouts set these on a frame, and a readable size or colour on what is in it.
    is_faint = _TINY.search(style) or (is_on_white and _WHITE.search(style))
    return bool(is_faint) and not any(one.css_first(_READABLE_AGAIN) for one in node.iter())
