"""Markdown as text. Most of its markup is punctuation, which the analyser skips anyway."""

import html
import re

_FRONT_MATTER = re.compile(
    r"\A(?:---|\+\+\+) *\n((?:#[^\n]*\n)*+\w[\w-]*(?::| ?=).*?)\n(?:---|\.\.\.|\+\+\+) *(?:\n|\Z)",
    re.S,
)
_FRONT_TITLE = re.compile(r"^title(?::| ?=)[ \t\"']*(.*?)[\"']?$", re.M | re.I)
_HEADING = re.compile(r"\A\s*#[ \t]+(.+)\n?")
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\((?:data:[^()\s]*|[^()\n]{0,2000})\)")
_TAG = re.compile(
    r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>|^ {0,3}\[[^\[\]\n^]{1,200}\]: +\S+$|\{[#.][\w-][^{}\n]*\}"
    r"|!\[\[[^\[\]\n]*\]\]|\{\{[<%][^{}\n]*\}\}|\{%[^{}\n]*%\}",  # Obsidian's, Hugo's, Jekyll's
    re.M,
)
_BLOCK = re.compile(
    r"^[ \t]*(`{3,}+|~{3,}+)[^`\n]*\n.*?(?:^[ \t]*\1|\Z)"
    r"|^[ \t]*(?:<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\2>|\Z))",
    re.M | re.S,
)
_BOLD_IN_WORD = re.compile(r"\*(?<=[^\W\d]\*)\*(?=[^\W\d])")
_ENTITY = re.compile(r"&#?\w{1,10};")
# A dollar opens maths only as Pandoc has it, so that "$5 or $10" stays.
_MATHS = re.compile(
    r"\$\$[^$]{1,5000}\$\$|(?<![\\\w])\$(?=\S)[^$\n]{1,500}(?<=\S)\$(?!\d)"
    r"|\\begin\{(\w{1,20}\*?)\}.*?(?:\\end\{\1\}|\n\n|\Z)"
    r"|\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?=[^\]\n]{0,200}[\n=^_]|\s)(?:[^\\]|\\[^\[\]])*+\\\]",
    re.S,
)


def markdown_text(source: str) -> tuple[str, str]:
    """The title, if the file opens with one, and the text, less blocks of code and maths."""
    title = ""
    if front := _FRONT_MATTER.match(source):
        title = named[1] if (named := _FRONT_TITLE.search(front[1])) else ""
        source = source[front.end() :]
    text = _TAG.sub(" ", _LINK.sub(r"\1", without_maths(_BLOCK.sub("", source))))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _BOLD_IN_WORD.sub("", text))
    if not title and (heading := _HEADING.match(text)):
        return heading[1].strip(), text[heading.end() :]
    return title, text


def without_maths(text: str) -> str:
    return _MATHS.sub(" ", text) if "$" in text or "\\" in text else text
