"""The stretch of a document that shows why it matched, and which words in it did."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from penchant_filters.search.fields import searched_words
from penchant_filters.search.query import Prefix, Query, Word
from penchant_filters.search.verifying import is_form_of
from penchant_profiles.text.languages import EMPTY_WORDS, FALLBACK, languages_of
from penchant_profiles.text.words import fold, is_unspaced, normalise

WIDTH = 180
_LEAD = 40
_MAX_CANDIDATES = 500
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+"  # a Latin word needs no space to stand among these
    r"|[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]{1,64}(?:\+\+|#)?",
    regex.V1,
)
_QUOTED = re.compile(r"(?:^|\n)[ \t]*>[^\n]*\Z")


class Highlighted(NamedTuple):
    text: str
    spans: tuple[tuple[int, int], ...]
    """Where each of the query's words starts and ends."""


class _Found(NamedTuple):
    start: int
    end: int
    word: str


def snippet(text: str, query: Query) -> Highlighted:
    """The first window with the most of the query's words, or else the opening."""
    languages = _languages(text)
    start = max(_best_start(text, query, languages) - _LEAD, 0)
    end = start + WIDTH
    words = text[start:end].split()
    if start and len(words) > 3 and not text[start - 1].isspace() and len(words[0]) < _LEAD:
        del words[0]
    if len(words) > 3 and not text[end : end + 1].isspace() and end < len(text):
        del words[-1]
    shown = " ".join(word for word in words if word.strip(">"))
    return highlighted("…" * (start > 0) + shown + "…" * (end < len(text)), query, languages)


def highlighted(text: str, query: Query, languages: frozenset[str] | None = None) -> Highlighted:
    spans: list[tuple[int, int]] = []
    for start, end, _ in sorted(_occurrences(text, query, languages or _languages(text))):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(spans.pop()[1], end)
        spans.append((start, end))
    return Highlighted(text, tuple(spans))


def _languages(text: str) -> frozenset[str]:
    return frozenset([FALLBACK, *languages_of(text[:5000].lower().split())])


def _best_start(text: str, query: Query, languages: frozenset[str]) -> int:
    """A mail's own lines win over those that it quotes."""
    for literal in query.literals:
        if found_whole := re.search(re.escape(literal), text, re.I):
            return found_whole.start()
    window: deque[_Found] = deque()
    best, most = 0, 0.0
    for tried, found in enumerate(_occurrences(text, query, languages)):
        window.append(found)
        while found.end - window[0].start > WIDTH - _LEAD:
            window.popleft()
        is_quoted = _QUOTED.search(text[max(found.start - WIDTH, 0) : found.start])
        if (count := len({one.word for one in window}) - 0.5 * bool(is_quoted)) > most:
            best, most = window[0].start, count
        if most >= len(query.words) or tried > _MAX_CANDIDATES:
            break
    return best


def _occurrences(text: str, query: Query, languages: frozenset[str]) -> Iterator[_Found]:
    wanted = query.wanted
    wanted = [one for one in wanted if one.text not in EMPTY_WORDS[FALLBACK]] or wanted
    for token in _likely_words(text, {fold(one.text) for one in wanted}) if wanted else ():
        for one in wanted:
            if is_unspaced(one.text):
                for pair in re.finditer(re.escape(one.text), token[0]):
                    yield _Found(token.start() + pair.start(), token.start() + pair.end(), one.text)
            elif _is_written_as(one, token[0], languages):
                yield _Found(*token.span(), one.text)


def _likely_words(text: str, wanted: set[str]) -> Iterator[regex.Match[str]]:
    """Those that begin as a wanted one does, or are not ASCII. That spares analysing the rest."""
    initials = sorted({re.escape(word[:2].rstrip("+#")) for word in wanted})
    if text.isascii():  # a pattern that opens with plain letters is found many times faster
        starts = re.finditer("|".join(f"{one}(?<![a-z0-9]{one})" for one in initials), text.lower())
    else:
        pattern = rf"(?<![a-z0-9])(?={'|'.join(initials)}|[a-z0-9]{{1,64}}+[^\0-\x7f])|[^\0-\x7f]"
        starts = re.finditer(pattern, text, re.I | re.A)
    end = 0
    for start in starts:
        if start.start() >= end and (token := _WORD.match(text, start.start())):
            end = token.end()
            yield token


@lru_cache(maxsize=4096)
def _is_written_as(wanted: Word | Prefix, token: str, languages: frozenset[str]) -> bool:
    words = searched_words(normalise(token))
    return any(is_form_of(word, wanted, language) for word in words for language in languages)
