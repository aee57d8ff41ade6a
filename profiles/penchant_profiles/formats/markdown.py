"""Markdown as text. Most of its markup is punctuation, which the analyser skips anyway."""

import re

_FRONT_MATTER = re.compile(r"\A---\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)\n", re.S)
_FRONT_TITLE = re.compile(r"^title:[ \t\"']*(.*?)[\"']?$", re.M | re.I)
_HEADING = re.compile(r"\A\s*#[ \t]+(.+)\n?")
_LINK = re.compile(r"!?\[([^\[\]\n]{0,500})\]\([^()\n]{0,2000}\)")
_TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>]{0,2000})?/?>|^```\w+", re.M)


def markdown_text(source: str) -> tuple[str, str]:
    """The title, if the file opens with one, and the text."""
    title = ""
    if front := _FRONT_MATTER.match(source):
        title = named[1] if (named := _FRONT_TITLE.search(front[1])) else ""
        source = source[front.end() :]
    text = _TAG.sub(" ", _LINK.sub(r"\1", source))
    if not title and (heading := _HEADING.match(text)):
        return heading[1].strip(), text[heading.end() :]
    return title, text
