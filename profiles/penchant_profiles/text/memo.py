"""Remembers what short texts came to, so that most text costs one look-up per piece."""

from collections.abc import Callable
from typing import Any

_LONGEST = 120
_LONGEST_BEYOND_ASCII = 16  # a line of Chinese is one chunk, with two terms for each character


class Memo[T](dict[str, T]):
    """A hit costs a third of what it does in `lru_cache`. When full, it starts again."""

    __slots__ = ("_compute", "_size")

    def __init__(self, compute: Callable[[str], T], size: int) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, text: str) -> T:
        value = self._compute(text)
        if len(text) <= (_LONGEST if text.isascii() else _LONGEST_BEYOND_ASCII):
            if len(self) >= self._size:
                self.clear()
            self[text] = value
        return value


_all: list[list[Any] | dict[str, Any]] = []


def forgettable[Kept: list[Any] | dict[str, Any]](kept: Kept) -> Kept:
    """Marks what lasts as long as the process, only to save time."""
    _all.append(kept)
    return kept


def forget_all() -> None:
    for kept in _all:
        kept.clear()
