"""The title and the running text of a document, which is where its key phrases are."""

import re

import numpy as np

from penchant_profiles.document import Document, Kind
from penchant_profiles.text.analyser import own_words

MAX_CHARACTERS = 500_000
"""A longer text is judged by evenly spaced passages that add up to this."""

_PASSAGE = 10_000
_WORD_END = re.compile(r"\S{1,64}")
_MAX_TITLE = 250
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # in a saved terminal session
_PATCH = re.compile(r"^diff --git ", re.MULTILINE)
_TRAILER = re.compile(r"[A-Z][\w-]{2,20}-by: ")
_CODE_SIGNS = re.compile(r"[=<>{}\[\]|$#*\\;_~^+/]|\w\(|\d[.:-]\d")
_MIN_CODE_SIGNS_PER_WORD = 0.5
_SIGN_OFF = re.compile(r"\n-? ?[A-Z][a-z]+(?: [A-Z][a-z]*\.?){0,2}\Z")


def prose(document: Document) -> tuple[str, str]:
    """A first line that stands alone is the title, and a title counts once."""
    title, text = (_COLOUR.sub("", part).strip() for part in own_words(document))
    if document.kind is Kind.MAIL:
        return title, _without_code(_sample(text))
    if not title or text.startswith(title + "\n"):
        first, _, rest = text.partition("\n")
        is_title = bool(title) or (len(first) <= _MAX_TITLE and not rest[:1].islower())
        title, text = (first.strip(), rest.strip()) if is_title else ("", text)
    return title, _sample(text.removeprefix(title + "\n"))


def _without_code(body: str) -> str:
    """Pasted programs, logs and patches are full of rare words that repeat, like a subject."""
    lines = _SIGN_OFF.sub("", _PATCH.split(body, maxsplit=1)[0]).split("\n")
    return "\n".join("" if _is_code(line) else line for line in lines)


def _is_code(line: str) -> bool:
    signs = len(_CODE_SIGNS.findall(line))
    return signs >= _MIN_CODE_SIGNS_PER_WORD * len(line.split()) or bool(_TRAILER.match(line))


def _sample(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    starts = np.linspace(0, len(text) - _PASSAGE, MAX_CHARACTERS // _PASSAGE, dtype=int)
    return "\n\n".join(text[_gap(text, at) : _gap(text, at + _PASSAGE)] for at in starts)


def _gap(text: str, place: int) -> int:
    """The nearest place from there on that is not inside a word."""
    rest = _WORD_END.match(text, place) if place else None
    return rest.end() if rest else place
