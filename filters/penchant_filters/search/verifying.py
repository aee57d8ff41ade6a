"""Finds a query's words in the text itself, for what the index cannot tell."""

import re
from functools import lru_cache
from itertools import chain
from os.path import commonprefix

from penchant_filters.search.fields import searched_words, texts_of
from penchant_filters.search.query import Field, Phrase, Prefix, Word
from penchant_profiles.document import Document
from penchant_profiles.text.languages import FALLBACK, LANGUAGES, languages_of
from penchant_profiles.text.words import fold, normalise, stem

_stem = lru_cache(maxsize=50_000)(stem)


def is_written_in(document: Document, wanted: Phrase) -> bool:
    texts = map(normalise, texts_of(document, wanted.field))
    if wanted.literal:
        return any(_literal(wanted.literal).search(fold(text)) for text in texts)
    if wanted.is_name:
        alone = [Phrase((word,)) for word in wanted.words]
        return any(all(_has_phrase(text.split(), one) for one in alone) for text in texts)
    likely = (text for text in texts if not text.isascii() or _outline(wanted).search(text))
    return any(_has_phrase(text.split(), wanted) for text in likely)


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
        shared = commonprefix(forms)  # noqa: RUF071
        return re.escape(shared[:-1][:3] or fold(word)[0])

    return re.compile(r"[\w']{0,70}[\W_]*+".join(opening(word.text) for word in phrase.words))


def _has_phrase(chunks: list[str], phrase: Phrase) -> bool:
    words = list(chain.from_iterable(map(searched_words, chunks)))
    languages = {FALLBACK, *languages_of(chunks)}
    starts = list(range(len(words) - len(phrase.words) + 1))
    for offset, wanted in enumerate(phrase.words):
        initial = fold(wanted.text)[0]  # tells most words apart without stemming them
        forms = {
            word
            for word in {words[start + offset] for start in starts}
            if (word[0] == initial or not word.isascii())
            and any(is_form_of(word, wanted, language) for language in languages)
        }
        starts = [start for start in starts if words[start + offset] in forms]
    return bool(starts)
