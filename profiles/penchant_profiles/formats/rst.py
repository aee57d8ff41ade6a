"""The prose of reStructuredText, with Sphinx's directives. None of them is run."""

import re
from collections.abc import Iterator
from itertools import pairwise

_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?) ?::(?: +(.*))?$")
_FOOTNOTE = re.compile(r"\.\. +\[[^\]]+\] *(.*)")
_FIELD = re.compile(r":[^:`\s][^:`]{0,100}:(?: +|$)")
_WITH_PROSE_ARGUMENT = re.compile(
    "note|warning|tip|hint|important|caution|attention|danger|error|admonition|seealso|todo"
    "|topic|sidebar|rubric|epigraph|highlights|pull-quote|(?:list-)?table"
)
_WITH_PROSE_BODY = re.compile(
    r"figure|container|compound|only|glossary|hlist|version\w+|deprecated|tabs?|dropdown"
    r"|(?:\w+:)?(?:function|class|method|attribute|exception|data|option)"
)
_RULE = re.compile(r"([^\w\s])\1{2,}")
_TITLE = re.compile(r"\A\s*(?:[^\w\s]{3,}\n)? *(\S.*)\n([^\w\s])\2{2,}\n")
_INLINE = re.compile(
    r"``.{1,500}?``|:(?P<role>[\w:+-]{1,40}):`(?P<marked>[^`]{1,500})`|`(?P<link>[^`]{1,500})`_{0,2}"
    r"|\|[^|\s][^|\n]{0,50}(?<! )\|_{0,2}|\[[\w#*.-]{1,50}\]_",
    re.S,
)
_PROSE_ROLES = ("emphasis", "strong", "term", "dfn", "abbr", "title-reference", "t")
_INSIDE_WORD = re.compile(r"\\ \*{1,2}|\*{1,2}\\ |\\ ")


def rst_text(source: str) -> tuple[str, str]:
    text = _INSIDE_WORD.sub("", _INLINE.sub(_inline, "\n".join(_prose(source)) + "\n"))
    title = _TITLE.match(text[:1000])
    return (title[1].strip(), text[title.end() :]) if title else ("", text)


def _prose(source: str) -> Iterator[str]:
    hidden_below: int | None = None  # lines that are indented further are not prose
    literal_below: int | None = None  # the same, once this paragraph has ended
    in_options = in_doctest = False
    for line, following in pairwise([*source.expandtabs().split("\n"), ""]):
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if not text:
            hidden_below = hidden_below if literal_below is None else literal_below
            literal_below, in_options, in_doctest = None, False, False
            yield ""
            continue
        if in_doctest or (hidden_below is not None and indent > hidden_below):
            continue
        hidden_below = literal_below = None
        if directive := _DIRECTIVE.match(text):
            in_options = True
            if _WITH_PROSE_ARGUMENT.fullmatch(name := directive[1].lower()):
                yield directive[2] or ""
            elif not _WITH_PROSE_BODY.fullmatch(name):
                hidden_below = indent
        elif footnote := _FOOTNOTE.match(text):
            yield footnote[1]
        elif text == ".." or text.startswith((".. ", "__ ")):
            hidden_below = indent if text != ".." or following.strip() else None
        elif text.startswith(">>> "):
            in_doctest = True
        elif field := _FIELD.match(text):
            if not in_options and len(value := text[field.end() :].split()) > 3:
                yield " ".join(value)  # a sentence, unlike a date, a name or a version
        else:
            if text.endswith("::") and not _RULE.fullmatch(text):
                literal_below = indent
            yield text


def _inline(match: re.Match[str]) -> str:
    label, bracket, _ = (match["marked"] or match["link"] or "").partition("<")
    is_link = bracket and match["role"] not in ("math", "code")
    return label if is_link or match["link"] or match["role"] in _PROSE_ROLES else " "
