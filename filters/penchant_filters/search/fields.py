"""The index terms of a document, and of a query's words. Every engine holds the same ones."""

from array import array
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from hashlib import blake2b
from itertools import chain
from operator import itemgetter
from os.path import commonprefix
from pathlib import PurePath
from typing import TypeAlias
from urllib.parse import quote
from zlib import crc32

from penchant_filters.search.query import Field, Prefix, Word
from penchant_profiles.document import Document, Kind, Part
from penchant_profiles.text.analyser import TITLE_BOOST, index_term
from penchant_profiles.text.languages import FALLBACK, LANGUAGES, passages
from penchant_profiles.text.memo import Memo
from penchant_profiles.text.words import (
    MAX_WORD_LENGTH,
    fold,
    is_unspaced,
    normalise,
    stem,
    token_words,
    tokens_of,
    words_of,
)

_STEMMED = (Field.TEXT, Field.TITLE)
_UNSTEMMED = (Field.FROM, Field.TO, Field.TYPE)
_PARTS = {Field.FROM: (Part.AUTHOR, Part.USER, Part.ALIAS), Field.TO: (Part.TO, Part.CC)}
_SAME_TYPE = {"email": "mail", "eml": "mail", "markdown": "md", "htm": "html", "text": "txt"}
_NOON = 43_200
_INITIAL = 3  # letters

_Piece: TypeAlias = tuple[tuple[str, ...], bytes]
"""The terms and the initials of some text."""


@dataclass(frozen=True, slots=True)
class Entry:
    """What the index keeps of a document."""

    key: int
    counts: Counter[str]
    length: int
    initials: bytes
    """For each word in order, 16-bit hashes of how its stem and the word itself begin."""
    written: int
    """0 if unknown."""
    message: int
    thread: int
    """Hashes of a mail's Message-ID, and of the earliest one that it refers to. Else the key."""


def entry_of(key: int, document: Document) -> Entry:
    counts, length, initials = _text_terms(document)
    others = [_field_terms(one, text) for one in _UNSTEMMED for text in texts_of(document, one)]
    counts.update(chain.from_iterable(others))
    # A paper's date is a day in UTC. From noon it is that day everywhere.
    is_dated_by_day = document.kind in (Kind.PAPER, Kind.PROFILE)
    written = int(document.written + _NOON * is_dated_by_day) if document.written is not None else 0
    if document.kind is not Kind.MAIL:
        return Entry(key, counts, length, initials, written, key, key)
    return Entry(key, counts, length, initials, written, _hash(document.id), _hash(document.thread))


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
    return [f"{one.name} <{one.address}>" for one in document.people if one.part in _PARTS[field]]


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
    """One of these is in `Entry.initials` wherever the word is. Empty if there is no telling."""
    if is_unspaced(word.text):  # single characters stand between their pairs
        return set()
    if isinstance(word, Word):
        return {_initial(stem(word.text, language)) for language in LANGUAGES}
    typed = fold(word.text)
    return {_initial(typed)} if len(typed) >= _INITIAL and not _is_version(typed) else set()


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


searched_words = Memo(_searched_words, 50_000).__getitem__


def _text_terms(document: Document) -> tuple[Counter[str], int, bytes]:
    """The counts, the length and the initials. Quotes and people count. A title is too short to
    tell its language by, so it is judged with the text's opening."""
    heading = normalise(f"{document.title} {document.file_name}").split()
    people = [f"{one.name} {one.address}" for one in document.people]
    text = normalise("\n".join([document.text, *people]))
    found: list[_Piece] = []
    for language, chunks in passages(f"{' '.join(heading)}\n{text}"):
        found += map(_memo(language).__getitem__, chunks)
    title = found[: len(heading)]
    weighted = found + title * (TITLE_BOOST - 1)
    counts = Counter(chain.from_iterable(map(itemgetter(0), weighted)))
    counts.update({f"{Field.TITLE}:{term}" for terms, _ in title for term in terms})
    initials = b"".join(map(itemgetter(1), found))
    size = len(initials) + (TITLE_BOOST - 1) * sum(len(one) for _, one in title)
    return counts, size // 4, initials


@cache
def _memo(language: str) -> Memo[_Piece]:
    """Of space-delimited chunks. A new one is mostly known tokens in a new order."""
    known = Memo(partial(_token, language), 40_000)

    def piece(chunk: str) -> _Piece:
        if len(tokens := tokens_of(chunk)[1]) == 1:
            return known[tokens[0]]
        terms: list[str] = []
        initials = bytearray()
        for its_terms, its_initials in map(known.__getitem__, tokens):
            terms += its_terms
            initials += its_initials
        return tuple(terms), bytes(initials)

    return Memo(piece, 60_000)


def _token(language: str, token: str) -> _Piece:
    """A stem cannot tell whether "universit*" is there, so the word as written is a term too."""
    terms, initials = [], array("H")
    for word, its_stem, _ in token_words(language, False, token):
        if its_stem:
            terms.append(index_term(language, its_stem))
            if not its_stem.startswith(written := fold(word)):
                terms.append(_form(written, len(commonprefix([written, its_stem]))))  # noqa: RUF071
            if _is_version(written):  # 3.11 is in v3.11
                terms.append(index_term(language, written[1:]))
            initials.extend((_initial(its_stem), _initial(written)))
    return tuple(terms), initials.tobytes()


def _is_version(word: str) -> bool:
    return word[:1] == "v" and word[1:].isdecimal()


def _escaped(text: str) -> str:
    """No term has a space or "=", or is longer than an engine takes."""
    return quote(text, safe="@", errors="replace")[:1000]


def _form(written: str, cut: int) -> str:
    """With a mark where it parts from its stem."""
    return f"~{written[:cut]}|{written[cut:]}"


def _initial(text: str) -> int:
    return crc32(text[_is_version(text) :][:_INITIAL].encode()) & 0xFFFF


@lru_cache(maxsize=20_000)
def _field_terms(field: Field, text: str) -> tuple[str, ...]:
    """Names are not stemmed: Robert is not Roberts."""
    if field is Field.TYPE:
        return tuple(terms_of(Word(text, field)))
    words = (word for chunk in normalise(text).split() for word in words_of(chunk, FALLBACK))
    terms = [f"{field}:{fold(word.text)}" for word in words if word.stem]
    address = fold(normalise(text)).rpartition("<")[2].removesuffix(">")
    whole = {address, "@" + address.rpartition("@")[2]} if "@" in address else ()
    return (*terms, *(address_term(field, one) for one in whole))


def _hash(message_id: str) -> int:
    """Negative, so that it is no key."""
    digest = blake2b(message_id.encode(errors="replace"), digest_size=7).digest()
    return -1 - int.from_bytes(digest)
