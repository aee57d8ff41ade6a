"""The stretch of a document that shows why it matched."""

import re
from collections import Counter, deque

from penchant_filters.search.query import Query
from penchant_profiles.text.analyser import chunk_terms
from penchant_profiles.text.languages import languages_of
from penchant_profiles.text.words import fold, normalise

WIDTH = 180
_LEAD = 40
_MAX_CANDIDATES = 500
_CHUNK = re.compile(r"\S{1,40}")


def snippet(text: str, query: Query) -> str:
    """The first window with the most of the query's words, or else the opening."""
    start = max(_best_start(text, query) - _LEAD, 0)
    end = start + WIDTH
    words = text[start:end].split()
    if start and len(words) > 3 and not text[start - 1].isspace() and len(words[0]) < _LEAD:
        del words[0]
    if len(words) > 3 and not text[end : end + 1].isspace() and end < len(text):
        del words[-1]
    return "…" * (start > 0) + " ".join(words) + "…" * (end < len(text))


def _best_start(text: str, query: Query) -> int:
    languages = languages_of(normalise(text[:20_000]).split())
    word_by_term = {term: word for word, terms in query.words.items() for term in terms}
    # Looking for how the words begin spares analysing all of a long document.
    openings = "|".join(re.escape(fold(word)[:3]) for word in query.words) + r"|[^\x00-\x7f]"
    is_promising = re.compile(openings, re.I).search
    window: deque[tuple[int, str]] = deque()
    best, most, tried = 0, 0, 0
    for chunk in _CHUNK.finditer(text):
        if not is_promising(chunk[0]):
            continue
        terms = (term for one in languages for term in chunk_terms(normalise(chunk[0]), one))
        found = [(chunk.start(), word_by_term[term]) for term in terms if term in word_by_term]
        if not found:
            continue
        window.extend(found)
        while chunk.end() - window[0][0] > WIDTH - _LEAD:
            window.popleft()
        if (count := len(Counter(word for _, word in window))) > most:
            best, most = window[0][0], count
        if most == len(query.words) or (tried := tried + 1) > _MAX_CANDIDATES:
            break
    return best
