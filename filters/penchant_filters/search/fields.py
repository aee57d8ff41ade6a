"""The index terms of a document, and of a query's words. Every engine holds the same ones."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from pathlib import PurePath

from penchant_filters.search.query import Field, Word
from penchant_profiles.document import Document, Kind, Part
from penchant_profiles.text.analyser import chunk_words, index_term, index_terms
from penchant_profiles.text.languages import FALLBACK, LANGUAGES
from penchant_profiles.text.words import fold, is_unspaced, normalise, stem

_STEMMED = (Field.TEXT, Field.TITLE)
_PARTS = {Field.FROM: (Part.AUTHOR, Part.USER, Part.ALIAS), Field.TO: (Part.TO, Part.CC)}
_SAME_TYPE = {"email": "mail", "eml": "mail", "markdown": "md", "htm": "html", "text": "txt"}
_NOON = 43_200


@dataclass(frozen=True, slots=True)
class Entry:
    """What the index keeps of a document."""

    key: int
    counts: Counter[str]
    length: int
    written: int
    """0 if unknown."""
    message: int
    thread: int
    """Hashes of a mail's Message-ID, and of the earliest one that it refers to. Else the key."""


def entry_of(key: int, document: Document) -> Entry:
    counts, in_title = index_terms(document)
    length = counts.total()
    counts.update([f"{Field.TITLE}:{term}" for term in in_title])
    for field in _PARTS:
        for text in texts_of(document, field):
            counts.update(_people_terms(field, text))
    counts.update([f"{Field.TYPE}:{one}" for one in texts_of(document, Field.TYPE)])
    # A paper's date is a day in UTC. From noon it is that day everywhere.
    is_dated_by_day = document.kind in (Kind.PAPER, Kind.PROFILE)
    written = int(document.written + _NOON * is_dated_by_day) if document.written is not None else 0
    if document.kind is not Kind.MAIL:
        return Entry(key, counts, length, written, key, key)
    return Entry(key, counts, length, written, _hash(document.id), _hash(document.thread))


def texts_of(document: Document, field: Field) -> list[str]:
    """A phrase must lie within one of these."""
    match field:
        case Field.TITLE:
            return [document.title, document.file_name]
        case Field.TYPE:
            suffix = PurePath(document.file_name).suffix
            return [document.kind, type_named(suffix)] if suffix else [document.kind]
        case Field.TEXT:
            others = (texts_of(document, one) for one in (Field.TITLE, *_PARTS))
            return [*(text for texts in others for text in texts), document.text]
    return [f"{one.name} <{one.address}>" for one in document.people if one.part in _PARTS[field]]


def type_named(name: str) -> str:
    name = name.lower().removeprefix(".")
    return _SAME_TYPE.get(name, name)


@lru_cache(maxsize=1024)
def terms_of(word: Word) -> frozenset[str]:
    """A query is too short to tell its language, so a word is stemmed as each."""
    if word.field not in _STEMMED:
        return frozenset([f"{word.field}:{fold(word.text)}"])
    return frozenset(
        opening + stem(word.text, language)
        for opening, language in zip(openings(word.field), LANGUAGES, strict=True)
    )


def openings(field: Field) -> list[str]:
    """What the field's terms begin with."""
    if field not in _STEMMED:
        return [f"{field}:"]
    return [f"{field}:" * (field is Field.TITLE) + index_term(one, "") for one in LANGUAGES]


@lru_cache(maxsize=50_000)
def searched_words(chunk: str) -> tuple[str, ...]:
    """Of a normalised chunk. Where there are pairs of characters, single ones say no more."""
    words = [word.text for word in chunk_words(chunk, FALLBACK) if word.stem]
    pairs = "".join(word for word in words if len(word) == 2 and is_unspaced(word))
    return tuple(word for word in words if not (len(word) == 1 and word in pairs))


@lru_cache(maxsize=10_000)
def _people_terms(field: Field, person: str) -> tuple[str, ...]:
    """Names are not stemmed: Robert is not Roberts."""
    words = (word for chunk in normalise(person).split() for word in chunk_words(chunk, FALLBACK))
    return tuple(f"{field}:{fold(word.text)}" for word in words if word.stem)


def _hash(message_id: str) -> int:
    """Negative, so that it is no key."""
    digest = blake2b(message_id.encode(errors="replace"), digest_size=7).digest()
    return -1 - int.from_bytes(digest)
