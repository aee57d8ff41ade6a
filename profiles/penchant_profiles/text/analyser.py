"""Turns a document into the two things that are kept of it: a vector and index terms."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from itertools import chain
from sys import intern
from typing import NamedTuple

import numpy as np

from penchant_profiles.document import Document, Kind
from penchant_profiles.text.authored import authored
from penchant_profiles.text.languages import LANGUAGES, passages
from penchant_profiles.text.terms import Mask, WordIds, find, occurrences
from penchant_profiles.text.words import GAP, LINK, PUNCTUATION, Word, normalise, words_of

TITLE_BOOST = 4
"""In the index, a word of the title counts as often as this."""

_REVISION = 3  # raise it when any text comes out differently: the caches are then rebuilt
_SUBJECT_TAGS = re.compile(r"^(?:\s*(?:(?:re|fwd?|aw|wg|antw|sv)\s?:|\[[^\]]{1,80}\]))+", re.I)
_SHORT_TEXT = 20_000
_GAP = struct.pack("<I", GAP)


@dataclass(frozen=True, slots=True)
class Vector:
    """A document's words in order, as ids: the title, then the text. Phrases follow from it."""

    words: WordIds
    title_length: int
    languages: frozenset[str]

    @property
    def word_count(self) -> int:
        """Of the words that can be terms."""
        return int(np.count_nonzero(self.words > LINK))


EMPTY_VECTOR = Vector(np.zeros(0, np.uint32), 0, frozenset())


class _Chunk(NamedTuple):
    ids: bytes
    index_terms: tuple[str, ...]
    words: tuple[Word, ...]


class _Memo(dict[str, _Chunk]):
    """Remembers what common chunks came to, so that most text costs one look-up per chunk."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, text: str) -> _Chunk:
        words = tuple(words_of(text, self._language))
        chunk = _Chunk(
            struct.pack(f"<{len(words)}I", *[word.id for word in words]),
            tuple([index_term(self._language, word.stem) for word in words if word.stem]),
            words,
        )
        if len(text) <= 120:
            if len(self) >= 50_000:
                self.clear()
            self[text] = chunk
        return chunk


_MEMOS = {language: _Memo(language) for language in LANGUAGES}


def index_term(language: str, stem: str) -> str:
    """Stems are kept apart by language, or German rules would find "corn" for "corner"."""
    return intern(f"{language}:{stem}")


def analyser_version() -> str:
    return f"{_REVISION}-{version('pystemmer')}"


def bare_subject(subject: str) -> str:
    return _SUBJECT_TAGS.sub("", subject)


def own_words(document: Document) -> tuple[str, str]:
    """The title and the text, less what a mail only repeats or has had added."""
    if document.kind is Kind.MAIL:
        return bare_subject(document.title), authored(document.text)
    return document.title, document.text


def vector_of(document: Document) -> Vector:
    title: list[bytes] = []
    text: list[bytes] = []
    languages = set()
    for is_title, language, chunks in _own_passages(document):
        memo = _MEMOS[language]
        ids = b"".join([memo[chunk].ids for chunk in chunks]) + _GAP
        (title if is_title else text).append(ids)
        languages.add(language)
    words = np.frombuffer(b"".join(title + text), dtype="<u4")
    is_kept = _is_kept(words)
    title_length = int(is_kept[: sum(map(len, title)) // words.itemsize].sum())
    return Vector(words[is_kept], title_length, frozenset(languages))


def spellings(document: Document, terms: Iterable[int]) -> dict[int, str]:
    """How the document most often writes each of the terms that it has."""
    words: list[Word] = []
    for _, language, chunks in _own_passages(document):
        memo = _MEMOS[language]
        words += chain.from_iterable([memo[chunk].words for chunk in chunks])
        words.append(PUNCTUATION)
    found = occurrences(np.array([word.id for word in words], dtype=np.uint32))
    is_wanted, _ = find(np.array(sorted(terms), dtype=np.uint64), found.ids)
    columns = (column[is_wanted].tolist() for column in (found.ids, found.starts, found.lengths))
    forms = Counter(
        (term, " ".join([word.text for word in words[start : start + length]]))
        for term, start, length in zip(*columns, strict=True)
    )
    return dict(form for form, _ in reversed(forms.most_common()))


def readings(phrase: str, languages: Iterable[str]) -> set[tuple[int, ...]]:
    """The word ids that a typed word or phrase has in each language, with gaps as in a vector."""
    chunks = normalise(phrase).split()
    found = set()
    for language in languages:
        ids = [word.id for chunk in chunks for word in words_of(chunk, language)]
        if content := [place for place, word in enumerate(ids) if word > LINK]:
            words = np.array(ids[content[0] : content[-1] + 1], dtype=np.uint32)
            found.add(tuple(words[_is_kept(words)].tolist()))
    return found


def index_terms(document: Document) -> tuple[Counter[str], set[str]]:
    """How often each `language:stem` occurs, and those of the title. Quotes and people count."""
    counts: Counter[str] = Counter()
    in_title: set[str] = set()
    people = [f"{one.name} {one.address}" for one in document.people]
    title = f"{document.title} {document.file_name}"
    for is_title, language, chunks in _passages(title, "\n".join([document.text, *people])):
        memo = _MEMOS[language]
        found = chunks * TITLE_BOOST if is_title else chunks
        counts.update(chain.from_iterable([memo[chunk].index_terms for chunk in found]))
        if is_title:
            in_title.update(counts)
    return counts, in_title


def chunk_words(chunk: str, language: str) -> tuple[Word, ...]:
    return _MEMOS[language][chunk].words


def _is_kept(words: WordIds) -> Mask:
    """One gap says as much as several."""
    is_kept: Mask = words != GAP
    is_kept[1:] |= is_kept[:-1].copy()
    return is_kept


def _own_passages(document: Document) -> Iterable[tuple[bool, str, list[str]]]:
    if len(document.text) > _SHORT_TEXT:
        return _passages(*own_words(document))
    return _recent_passages(document)


@lru_cache(maxsize=128)  # a batch is scored, and then read again to spell its reasons
def _recent_passages(document: Document) -> list[tuple[bool, str, list[str]]]:
    return list(_passages(*own_words(document)))


def _passages(title: str, text: str) -> Iterator[tuple[bool, str, list[str]]]:
    """A title is too short to tell its language by, so it is judged with the text's opening."""
    heading = normalise(title).split()
    remaining = len(heading)
    for language, chunks in passages(" ".join(heading) + "\n" + normalise(text)):
        if remaining:
            yield True, language, chunks[:remaining]
        yield False, language, chunks[remaining:]
        remaining = max(remaining - len(chunks), 0)
