"""Searching for a query whose last word may still be being typed."""

import re
from collections.abc import Callable

from penchant.operations.search.searching import Results
from penchant_filters.search.parsing import OPERATORS

_LAST_WORD = re.compile(r"(?:^|[\s(])(?:title:|from:|to:)?([^\W\d_]{3,})$")
_ENOUGH = 10


def as_typed_so_far(text: str, search: Callable[[str], Results]) -> Results:
    """A last word that finds little is taken for the beginning of one, if that finds more."""
    results, last = search(text), _LAST_WORD.search(text)
    if not last or last[1] in OPERATORS or len(results.matches.keys) >= _ENOUGH:
        return results
    return max(results, search(f"{text}*"), key=lambda one: len(one.matches.keys))
