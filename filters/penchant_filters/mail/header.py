"""Writes the score into a message, and leaves every other byte as it was."""

import re

_END_OF_HEADERS = re.compile(rb"(?:\A|\n)\r?\n")
_OLD = re.compile(rb"^X-Penchant-Score[ \t]*:.*(?:\n[ \t].*)*(?:\n|\Z)", re.I | re.M)
_ENVELOPE_LINE = re.compile(rb"From .*\n")


def with_score(raw: bytes, score: float) -> bytes:
    """A score that the message came with is the sender's claim, and is dropped."""
    end = _END_OF_HEADERS.search(raw)
    split = end.start() + 1 if end else len(raw)
    envelope = _ENVELOPE_LINE.match(raw)
    start = envelope.end() if envelope else 0
    headers = raw[start:split]
    newline = b"\r\n" if headers.partition(b"\n")[0].endswith(b"\r") else b"\n"
    header = b"X-Penchant-Score: %.2f" % score + newline
    return raw[:start] + header + _OLD.sub(b"", headers) + raw[split:]
