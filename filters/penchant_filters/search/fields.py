"""The index terms of a document, and of a query's words. Every engine holds the same ones."""

from functools import lru_cache
from pathlib import PurePath
from urllib.parse import quote
from zlib import crc32

from penchant_filters.search.query import Field, Prefix, Word
from penchant_profiles.document import Document, Part, Person
from penchant_profiles.text import words as analysis
from penchant_profiles.text.analyser import index_term
from penchant_profiles.text.languages import FALLBACK, LANGUAGES
from penchant_profiles.text.memo import Memo, forgettable
from penchant_profiles.text.words import (
    MAX_WORD_LENGTH,
    fold,
    is_unspaced,
    normalise,
    shared_length,
    stem,
    words_of,
)

TERMS_OF_A_WORD = 3

_STEMMED = (Field.TEXT, Field.TITLE)
_PARTS = {Field.FROM: (Part.AUTHOR, Part.USER, Part.ALIAS), Field.TO: (Part.TO, Part.CC)}
_SAME_TYPE = {"email": "mail", "eml": "mail", "markdown": "md", "htm": "html", "text": "txt"}
_INITIAL = 3  # letters


def word_terms(language: str, word: analysis.Word) -> tuple[str, str, str]:
    """Blank where it has none. A stem cannot tell whether "universit*" is there, so the word as
    written is a term too. And 3.11 is in v3.11."""
    if not word.stem:
        return "", "", ""
    form = number = ""
    if not word.stem.startswith(written := fold(word.text)):
        form = _form(written, shared_length(written, word.stem))
    if _is_version(written):
        number = index_term(language, written[1:])
    return index_term(language, word.stem), form, number


def unstemmed_terms(document: Document) -> list[str]:
    terms = [term for text in texts_of(document, Field.TYPE) for term in _type_terms(text)]
    for person in document.people:
        terms += _person_terms(person)
    return terms


def texts_of(document: Document, field: Field) -> list[str]:
    """A phrase must lie within one of these."""
    match field:
        case Field.TITLE:
            return [document.title, document.file_name]
        case Field.TYPE:
            suffix = document.file_name and PurePath(document.file_name).suffix
            return [document.kind, type_named(suffix)] if suffix else [document.kind]
        case Field.TEXT:
            others = (texts_of(document, one) for one in (Field.TITLE, *_PARTS))
            return [*(text for texts in others for text in texts), document.text]
    return [_named(one) for one in document.people if one.part in _PARTS[field]]


def type_named(name: str) -> str:
    name = name.lower().removeprefix(".")
    return _SAME_TYPE.get(name, name)


@lru_cache(maxsize=1024)
def terms_of(word: Word) -> frozenset[str]:
    """A query is too short to tell its language, so a word is stemmed as each."""
    if word.field is Field.TYPE:
        return frozenset([f"{word.field}:{_escaped(fold(word.text))}"])
    if word.field not in _STEMMED:
        return frozenset([f"{word.field}:{fold(word.text)}"])
    return frozenset(
        opening + stem(word.text, language)
        for opening, language in zip(openings(word.field), LANGUAGES, strict=True)
    )


def address_term(field: Field, address: str) -> str:
    """A whole address, or "@" and its domain. It spares checking most of them in the text."""
    return f"{field}:<{_escaped(address)}"


def openings_of(prefix: Prefix) -> list[str]:
    """What the terms of the words that begin so begin with. No word has two such terms."""
    typed = fold(prefix.text)
    starts = [opening + typed for opening in openings(prefix.field)]
    if prefix.field not in _STEMMED:
        return starts
    field = f"{prefix.field}:" * (prefix.field is Field.TITLE)
    return starts + [field + _form(typed, cut) for cut in range(min(len(typed), MAX_WORD_LENGTH))]


def initials_of(word: Word | Prefix) -> set[int]:
    """One of these is in `Entries.initials` wherever the word is. Empty if there is no telling."""
    if is_unspaced(word.text):  # single characters stand between their pairs
        return set()
    if isinstance(word, Word):
        return {initial(stem(word.text, language)) for language in LANGUAGES}
    typed = fold(word.text)
    return {initial(typed)} if len(typed) >= _INITIAL and not _is_version(typed) else set()


def openings(field: Field) -> list[str]:
    """What the field's terms begin with."""
    if field not in _STEMMED:
        return [f"{field}:"]
    return [f"{field}:" * (field is Field.TITLE) + index_term(one, "") for one in LANGUAGES]


def _searched_words(chunk: str) -> tuple[str, ...]:
    """Of a normalised chunk. Where there are pairs of characters, single ones say no more."""
    words = [word.text for word in words_of(chunk, FALLBACK) if word.stem]
    pairs = "".join(word for word in words if len(word) == 2 and is_unspaced(word))
    return tuple(word for word in words if not (len(word) == 1 and word in pairs))


searched_words = forgettable(Memo(_searched_words, 50_000)).__getitem__


def _is_version(word: str) -> bool:
    return word[:1] == "v" and word[1:].isdecimal()


def _escaped(text: str) -> str:
    """No term has a space or "=", or is longer than an engine takes."""
    return quote(text, safe="@", errors="replace")[:1000]


def _form(written: str, cut: int) -> str:
    """With a mark where it parts from its stem."""
    return f"~{written[:cut]}|{written[cut:]}"


def initial(text: str) -> int:
    return crc32(text[_is_version(text) :][:_INITIAL].encode()) & 0xFFFF


def _named(person: Person) -> str:
    return f"{person.name} <{person.address}>"


def _type_terms(name: str) -> frozenset[str]:
    return terms_of(Word(name, Field.TYPE))


@lru_cache(maxsize=20_000)
def _person_terms(person: Person) -> tuple[str, ...]:
    """Names are not stemmed: Robert is not Roberts."""
    field, text = Field.TO if person.part in _PARTS[Field.TO] else Field.FROM, _named(person)
    words = (word for chunk in normalise(text).split() for word in words_of(chunk, FALLBACK))
    terms = [f"{field}:{fold(word.text)}" for word in words if word.stem]
    address = fold(normalise(text)).rpartition("<")[2].removesuffix(">")
    whole = {address, "@" + address.rpartition("@")[2]} if "@" in address else ()
    return (*terms, *(address_term(field, one) for one in whole))
