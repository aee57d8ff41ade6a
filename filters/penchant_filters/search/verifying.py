"""Finds a query's words in the text itself, for what the index cannot tell."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, compress, count

from penchant_filters.search.fields import searched_words, texts_of
from penchant_filters.search.query import Field, Phrase, Prefix, Word
from penchant_profiles.document import Document
from penchant_profiles.text.languages import FALLBACK, LANGUAGES, languages_of
from penchant_profiles.text.words import fold, normalise, shared_length, stem

_stem = lru_cache(maxsize=50_000)(stem)


def is_written_in(document: Document, wanted: Phrase) -> bool:
    texts = map(normalise, texts_of(document, wanted.field))
    if wanted.literal:
        likely = (text for text in map(fold, texts) if wanted.literal in text)
        return any(map(_literal(wanted.literal).search, likely))
    if wanted.is_name:
        alone = [Phrase((word,)) for word in wanted.words]
        return any(all(_has_phrase(text, one) for one in alone) for text in texts)
    return any(_has_phrase(text, wanted) for text in texts)


def is_form_of(written: str, wanted: Word | Prefix, language: str) -> bool:
    """Whether one word of a text in this language is what the query asked for."""
    if isinstance(wanted, Prefix):
        return fold(written).startswith(fold(wanted.text))
    if wanted.field in (Field.FROM, Field.TO):
        return fold(written) == fold(wanted.text)
    return _stem(written, language) == _stem(wanted.text, language)


@lru_cache(maxsize=64)
def _literal(text: str) -> re.Pattern[str]:
    """ann@x.org is not in mary.ann@x.org or ann@x.org.uk, nor 3.11 in 2.3.11."""
    before, after = (r"(?<!\w[.+-])", r"(?![.-]\w)") if "@" in text else (r"(?<!\d\.(?=\d))", "")
    before = "" if text.startswith("@") else rf"(?<![^\W_]){before}"
    before += "v?" * bool(re.fullmatch(r"[\d.]+", text))
    return re.compile(rf"{before}{re.escape(text)}(?![^\W_]){after}")


@lru_cache(maxsize=64)
def _outline(phrase: Phrase) -> re.Pattern[str]:
    """How its words begin in all their forms, which rules most texts out without stemming."""

    def opening(word: str) -> str:
        forms = [fold(word), *(_stem(word, language) for language in LANGUAGES)]
        shared = forms[0][: shared_length(*forms)]
        letters = re.escape(shared[:-1][:3] or fold(word)[0])
        return re.sub("[aou]", r"\g<0>e?", letters)  # Haeuser is Häuser to the stemmer

    return re.compile(r"[\w']{0,70}[\W_]*+".join(opening(word.text) for word in phrase.words))


def _stretches(text: str, phrase: Phrase) -> Iterator[str]:
    """The parts of a text where the phrase may be, cut at spaces."""
    if not text.isascii():
        yield text
        return
    search = _outline(phrase).search
    start, end, found = 0, 0, search(text)
    while found:
        if found.start() > end:
            if end:
                yield text[start:end]
            start = max(text.rfind(" ", end, found.start()), end)
        if found.end() > end:
            end = text.find(" ", found.end()) % (len(text) + 1)  # -1 becomes the length
        found = search(text, found.start() + 1)
    if end:
        yield text[start:end]


def _has_phrase(text: str, phrase: Phrase) -> bool:
    languages: list[str] = []

    def fits(word: str, wanted: Word | Prefix) -> bool:
        if is_form_of(word, wanted, FALLBACK):
            return True
        if not languages:  # it takes reading all of the text
            languages.extend(languages_of(text.split()))
        return any(is_form_of(word, wanted, language) for language in languages)

    initial = fold(phrase.words[0].text)[0]  # tells most words apart without stemming them
    for stretch in _stretches(text, phrase):
        words = list(chain.from_iterable(map(searched_words, stretch.split())))
        firsts = {one for one in set(words) if one[0] == initial or not one.isascii()}
        firsts = {one for one in firsts if fits(one, phrase.words[0])}
        for start in compress(count(), map(firsts.__contains__, words)):
            run = words[start : start + len(phrase.words)]
            if len(run) == len(phrase.words) and all(map(fits, run, phrase.words, strict=True)):
                return True
    return False
