"""A corrected query, for one that found nothing."""

from difflib import get_close_matches
from itertools import islice, product

from penchant.home import Home
from penchant.operations.searching import asking_index, search
from penchant_filters.search.fields import searched_words, texts_of
from penchant_filters.search.parsing import bare_words
from penchant_filters.search.query import Field, Query, Term
from penchant_filters.search.spelling import near_terms
from penchant_profiles.text.words import normalise, stem

_MAX_WORDS = 3
_CHOICES = 3
_TRIES = 9


def did_you_mean(home: Home, text: str) -> str | None:
    """Only words that are in no document are changed, and only to a query that has hits."""
    unknown = [word for word in bare_words(text) if not _finds(home, word[0].lower())]
    if not 0 < len(unknown) <= _MAX_WORDS:
        return None
    for choice in islice(product(*(_choices(home, word[0]) for word in unknown)), _TRIES):
        corrected = text
        for word, better in reversed(list(zip(unknown, choice, strict=True))):
            corrected = corrected[: word.start()] + better + corrected[word.end() :]
        if _finds(home, corrected):
            return corrected
    return None


def _finds(home: Home, text: str) -> bool:
    return any(search(home, text, plain=True).in_order())


def _choices(home: Home, word: str) -> list[str]:
    typed = normalise(word)
    terms = asking_index(home, lambda: near_terms(typed, home.index))[: 2 * _CHOICES]
    spelled = dict.fromkeys(_spelling(home, term, typed) for term in terms)
    return list(filter(None, spelled))[:_CHOICES]


def _spelling(home: Home, term: str, typed: str) -> str:
    """The index holds stems. A document that has one tells how the word is written."""
    language, _, its_stem = term.partition(":")
    keys = home.index.matches(Query(Term(term))).keys[:3].tolist()
    words = {
        word
        for _, document in home.store.documents.read(keys)
        for text in texts_of(document, Field.TEXT)
        for chunk in set(normalise(text).split())
        for word in searched_words(chunk)
    }
    forms = sorted(word for word in words if stem(word, language) == its_stem)
    return next(iter(get_close_matches(typed, forms, n=1, cutoff=0.6)), "")
