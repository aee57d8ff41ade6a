"""The prose of an Org file."""

import re

from penchant_profiles.formats.markdown import without_maths

_TITLE = re.compile(r"^#\+title:[ \t]*(.*)", re.M | re.I)
_STATES = re.compile(r"^#\+(?:seq_|typ_)?todo:(.*)", re.M | re.I)
_USUAL_STATES = ("TODO", "DONE", "NEXT", "WAITING", "HOLD", "STARTED", "CANCELLED", "CANCELED")
_BLOCK = re.compile(
    r"^[ \t]*(?:#\+begin_(src|example|export|comment)\b.*?(?:^[ \t]*#\+end_\1|\Z)"
    r"|:(?:properties|logbook|results):[ \t]*$.*?(?:^[ \t]*:end:|(?=^\*+ )|\Z))",
    re.M | re.S | re.I,
)
_LINE = re.compile(
    r"^[ \t]*(?:(?i:#\+caption:)|(?:#\+|# |: |(?:SCHEDULED|DEADLINE|CLOSED|CLOCK):|- State \").*"
    r"|:[\w-]+:[ \t]*$)",
    re.M,
)
_HEADLINE = re.compile(r"^\*+ +(\S+)(.*)", re.M)
_TAGS = re.compile(r"(?<=\s):[\w@#%:]+:\s*$")
_LINK = re.compile(r"\[\[[^\[\]]{1,2000}\](?:\[([^\[\]]{1,500})\])?\]")
_INLINE = re.compile(
    r"[<\[]\d{4}-\d\d-\d\d[^<>\[\]\n]{0,50}[>\]]|\[#\w\]|\[fn:[\w-]*\]?|\[cite[^\[\]]{0,500}\]"
    r"|\{\{\{[^{}]{0,500}\}\}\}|@@\w+:[^@]{0,500}@@|<<[^<>]{0,100}>>|\\[a-zA-Z]+"
    r"|\bsrc_\w{1,20}(?:\[[^\[\]]{0,200}\])?\{[^{}]{0,500}\}|\b(?:file|id|cite\w?|ref|label):\S+"
    r"|(?<![^\s(])([=~])(?=\S)[^\n]{1,200}?(?<=\S)\1(?!\w)"
)


def org_text(source: str) -> tuple[str, str]:
    states = {*_USUAL_STATES, *re.findall(r"\w{2,}", " ".join(_STATES.findall(source)))}

    def headline(match: re.Match[str]) -> str:
        return _TAGS.sub("", match[2] if match[1] in states else match[1] + match[2])

    source = _BLOCK.sub("", source)
    title = _TITLE.search(source)
    text = _HEADLINE.sub(headline, _LINE.sub("", source))
    return title[1] if title else "", _INLINE.sub(" ", without_maths(_LINK.sub(r"\1", text)))
