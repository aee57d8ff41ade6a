"""A corrected query, for one that found nothing."""

from difflib import get_close_matches
from itertools import islice, product

from penchant.home import Home
from penchant.operations.search.searching import asking_index, search
from penchant_filters.search.fields import searched_words, texts_of
from penchant_filters.search.parsing import bare_words
from penchant_filters.search.query import Field, Query, Term
from penchant_filters.search.spelling import near_terms
from penchant_profiles.text.words import normalise, stem

_MAX_WORDS = 3
_CHOICES = 3
_TRIES = 20
_RARE = 3  # a large mailbox has most typing errors in it somewhere


def did_you_mean(home: Home, text: str) -> str | None:
    """Only rare words are changed, and only to a query that has hits."""
    holders = {word: _count(home, word[0].lower()) for word in bare_words(text)}
    suspects = sorted((word for word in holders if holders[word] <= _RARE), key=holders.__getitem__)
    suspects = sorted(suspects[:_MAX_WORDS], key=lambda word: -word.start())
    options = [[word[0]] * bool(holders[word]) + _choices(home, word[0]) for word in suspects]
    for choice in islice(product(*options), _TRIES):
        corrected = text
        for word, better in zip(suspects, choice, strict=True):
            corrected = corrected[: word.start()] + better + corrected[word.end() :]
        if corrected != text and any(search(home, corrected, plain=True).in_order()):
            return corrected
    return None


def _count(home: Home, word: str) -> int:
    return len(search(home, word, plain=True).matches.keys)


def _choices(home: Home, word: str) -> list[str]:
    typed = normalise(word)
    terms = asking_index(home, lambda: near_terms(typed, home.index))[: 2 * _CHOICES]
    spelled = dict.fromkeys(_spelling(home, term, typed) for term in terms)
    return [one for one in spelled if one not in ("", typed)][:_CHOICES]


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
