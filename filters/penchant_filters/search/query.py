"""From what was typed to what the index is asked."""

from dataclasses import dataclass

from penchant_profiles.errors import PenchantError
from penchant_profiles.text.analyser import index_term
from penchant_profiles.text.languages import EMPTY_WORDS, LANGUAGES, languages_of
from penchant_profiles.text.words import is_unspaced, normalise, stem, words_of

MAX_QUERY_LENGTH = 1000


@dataclass(frozen=True, slots=True)
class Query:
    words: dict[str, frozenset[str]]
    """A match has every word, as any one of its index terms."""
    length: int
    """How many words were typed, less those that say nothing."""


def parse_query(text: str) -> Query:
    if len(text) > MAX_QUERY_LENGTH:
        raise PenchantError(f"a query can have at most {MAX_QUERY_LENGTH} characters")
    chunks = normalise(text).split()
    language = languages_of(chunks)[0]
    words = [word.text for chunk in chunks for word in words_of(chunk, language) if word.stem]
    words = [word for word in words if word not in EMPTY_WORDS[language]] or words
    pairs = "".join(word for word in words if len(word) == 2 and is_unspaced(word))
    words = [word for word in words if not (len(word) == 1 and word in pairs)]
    # A query is too short to tell its language, so it is stemmed as each.
    terms = {
        word: frozenset(index_term(one, stem(word, one)) for one in LANGUAGES) for word in words
    }
    return Query(terms, max(min(len(terms), len(chunks)), 1))
