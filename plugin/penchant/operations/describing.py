"""Words for things, the same in a terminal and on a page."""

import re
import time

from penchant_profiles.document import Document, Kind
lazy from penchant_filters.score import Reason

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_REASONS = {"sender": "you write to {}", "learned": "learned: {}", "rule": "rule, {}"}


def printable(text: str) -> str:
    """Without what could move a terminal's cursor or turn its text around."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def reason_text(reason: Reason) -> str:
    return _REASONS.get(reason.kind, "{}").format(reason.term)


def ago(moment: float | None) -> str:
    if moment is None:
        return "never"
    seconds = time.time() - moment
    for unit, size in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{int(seconds // size)} {unit} ago"
    return "just now"


def day_of(document: Document) -> str:
    pattern, clock = ("%Y", time.gmtime) if document.kind is Kind.PAPER else ("%F", time.localtime)
    return time.strftime(pattern, clock(document.written)) if document.written else ""
