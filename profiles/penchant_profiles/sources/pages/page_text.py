"""What a personal page says, without its furniture and its owner's name."""

from collections.abc import Iterator

import regex
from selectolax.lexbor import LexborHTMLParser, LexborNode

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.html import html_text, parse_html
from penchant_profiles.sources.pages.noise import without_names, without_noise

MAX_PARAGRAPHS = 5000
SAVE_IT = "save it from your browser and add the file"

_FEW_WORDS = 10
_MARKUP = regex.compile(r"<(?:!doctype html|html|head|body|p|div|h1|br|table)[\s/>]", regex.I)
_CHALLENGE = regex.compile(r"just a moment|not a bot|checking your browser|captcha", regex.I)
_PARTS = "nav navbar navigation menu header masthead footer breadcrumb breadcrumbs comments"
_FURNITURE = ",".join(
    [
        "nav, header:not(article header), footer, aside, address, button, select, label, dialog",
        "pre, [role=navigation], [role=banner], [role=contentinfo], [aria-hidden=true]",
        ".sr-only, .visually-hidden, .screen-reader-text, .skip-link, .cookie-banner",
        *(f"#{part}, .{part}" for part in _PARTS.split()),
    ]
)
_LABEL = (
    r"pdf|ps|bib(?:tex)?|doi|arxiv|url|link|html|abs(?:tract)?|paper|preprint|slides|poster|video"
    r"|code|data|demo|cite|project page|website|(?:read )?more|here|cv|curriculum vitae|resume"
    r"|e-?mail|(?:google )?scholar|dblp|orcid|github|linkedin|twitter|mastodon|bluesky|rss"
    r"|home(?: ?page)?|welcome|about(?: me)?|bio(?:graphy)?|contact(?: me| information)?|news|blog"
    r"|(?:selected |recent )?(?:publications|papers|talks|projects|posts)|(?:research )?interests"
    r"|research|teaching|students|education|experience|awards|links|(?:back to )?top"
    r"|skip to (?:main )?content"
)
_ONLY_LABELS = regex.compile(rf"\W*+(?:(?:{_LABEL})\b\W*+)*+", regex.I)
_BRACKETED_LABEL = regex.compile(rf"[\[(] ?(?:{_LABEL}) ?[\])]", regex.I)
_SMALL_PRINT = regex.compile(
    r"\W*+(?:(?:e-?mail|tel(?:ephone)?|phone|fax|office|room|address)\.? ?:|copyright ?(?:©|\(c|\d)"
    r"|(?:last (?:updated?|modified)|powered by)\b)|©",
    regex.I,
)
_GIVEN = r"(?:(?:\p{Lu}\.-?){1,4}|Dr\.|Prof\.|(?:\p{Lu}['’])?\p{Lu}[\p{L}\p{M}-]{0,30})"
_NAME = rf"{_GIVEN}(?: (?:(?:van|von|de[nrl]?|d[aiu]|l[ae]|te[nr]|bin|al) ){{0,2}}{_GIVEN}){{1,3}}"
_NAMED_IN_HEADING = regex.compile(
    rf"(?:^|[|:·•–—,] ?| - )({_NAME})(?=$| ?[|:·•–—,(]| - |['’]s?\b)", regex.M
)
_AROUND_NAME = regex.compile(
    r"\b(?:welcome to(?: the)?|(?:personal )?(?:home|web) ?(?:page|site)(?: of)?|about)\b ?",
    regex.I,
)
_INTRODUCED = regex.compile(
    rf"\b(?:[Mm]y name is|(?:Hi|Hello|Hey)\W+I(?: am|['’]m)) ({_NAME}|{_GIVEN})"
)
_FORWARD = regex.compile(r"url ?= ?['\"]?([!#-&(-~]{1,300})", regex.I)


def paragraphs_of(markup: str) -> list[str]:
    if not _MARKUP.search(markup):
        raise UnreadableError("it is not a web page; download it and add the file")
    page = parse_html(markup)
    title, text = html_text(markup, without=_furniture)
    if _CHALLENGE.search(title):
        raise UnreadableError(f"the site asks programs to prove that they are people; {SAVE_IT}")
    if len(text.split()) < _FEW_WORDS and len(text) < 10 * _FEW_WORDS:
        _explain_blank(page)
    text = without_noise(_BRACKETED_LABEL.sub(",", text))
    lines = without_names(text, _owner_names(page, title, text)).split("\n")
    said = (one for one in lines if not _ONLY_LABELS.fullmatch(one) and not _SMALL_PRINT.match(one))
    return [line.strip(" ,") for line in said][:MAX_PARAGRAPHS]


def _explain_blank(page: LexborHTMLParser) -> None:
    for node in page.css("meta[http-equiv=refresh i][content]"):
        if onward := _FORWARD.search(node.attributes["content"] or ""):
            raise UnreadableError(f"it only forwards to {onward[1]}; add that address instead")
    if page.css_first("frame"):
        raise UnreadableError("it is made of frames; add the address of the one with your text")
    if page.css_first("script"):
        raise UnreadableError(f"its text is made by scripts, which are not run here; {SAVE_IT}")


def _furniture(page: LexborHTMLParser) -> Iterator[LexborNode]:
    """All that lies outside the main part, if one is marked, and what any page has round it."""
    node, holds_main = page.css_first("main, [role=main]"), set()
    while node and node.tag != "body" and (parent := node.parent):
        holds_main.add(node.mem_id)
        yield from (one for one in parent.iter() if one.is_element_node and one != node)
        node = parent
    for one in page.css(f"body :is({_FURNITURE})"):
        if one.mem_id not in holds_main:
            yield one
    for link in page.css("[href]"):
        if (label := link.text(deep=False).strip("[]() \n")) and _ONLY_LABELS.fullmatch(label):
            yield link


def _owner_names(page: LexborHTMLParser, title: str, text: str) -> Iterator[str]:
    for node in page.css("meta:is([name=author i], [property^='profile:'][property$=_name])"):
        yield node.attributes.get("content") or ""
    first = page.css_first("h1")
    for heading in (title, " ".join(first.text().split()) if first else ""):
        if found := _NAMED_IN_HEADING.search(_AROUND_NAME.sub("", heading[:300]).strip()):
            yield found[1]
    if found := _INTRODUCED.search(text):
        yield found[1]
