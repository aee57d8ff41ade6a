"""Tells code from prose in a word processor's file, where only a font or a style does."""

import re
from collections.abc import Iterable
from functools import lru_cache
from io import StringIO

type Run = tuple[str, bool]
"""Some text, and whether it is set as code."""

_FOR_CODE = re.compile(
    r"courier|consolas|menlo|monaco|mono\b|monospace|lucida console|\bcode\b|code(?:block|char)"
    r"|htmlcode|source(?:_20)?_?(?:code|text)|verbatim|preformatted",
    re.I,
)
_LEAST_PROSE = 0.2


@lru_cache(maxsize=1024)
def is_for_code(font_or_style: str) -> bool:
    return _FOR_CODE.search(font_or_style) is not None


def prose(runs: Iterable[Run]) -> str:
    """What is nearly all in a typewriter's font is a manuscript, and is kept whole."""
    whole, without_code = StringIO(), StringIO()
    for text, is_code in runs:
        if text:
            whole.write(text)
            without_code.write(" " if is_code and not text.isspace() else text)
    everything, rest = whole.getvalue(), without_code.getvalue()
    return rest if _ink(rest) >= _LEAST_PROSE * _ink(everything) else everything


def _ink(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n")
