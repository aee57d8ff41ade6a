"""Turns a document into a vector, and spells the vector's terms."""

import re
import struct
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import itemgetter
from sys import intern
from typing import NamedTuple, TypeAlias

import numpy as np

from penchant_profiles.document import Document, Kind
from penchant_profiles.text.authored import authored
from penchant_profiles.text.languages import FALLBACK, LANGUAGES, passages
from penchant_profiles.text.memo import Memo
from penchant_profiles.text.terms import Mask, WordIds, find, joined, occurrences
from penchant_profiles.text.words import (
    GAP,
    LINK,
    normalise,
    token_words,
    tokens_of,
    words_of,
)

TITLE_BOOST = 4
"""In the index, a word of the title counts as often as this."""

_SUBJECT_TAGS = re.compile(r"(?:\s*(?:(?:re|fwd?|aw|wg|antw|sv)\s?:|\[[^\]]{1,80}\]))+", re.I)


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


_Chunk: TypeAlias = tuple[bytes, bytes]
"""What some text comes to: its word ids, and those words that are no gap, each with a space after
it. A plain tuple, which the garbage collector does not have to visit."""
_IDS, _FORMS = map(itemgetter, range(2))


class Wording(NamedTuple):
    """A vector, and what is needed to spell its terms."""

    vector: Vector
    chunks: list[_Chunk]


def _token(language: str, is_address: bool, token: str) -> _Chunk:
    ids, forms = [], ""
    for text, _, word_id in token_words(language, is_address, token):
        ids.append(word_id)
        if word_id != GAP:
            forms += f"{text} "
    return struct.pack(f"<{len(ids)}I", *ids), forms.encode()


def _memo(language: str) -> Memo[_Chunk]:
    """Of chunks. A new one is mostly known tokens in a new order."""
    plain = Memo(partial(_token, language, False), 40_000)
    in_addresses = Memo(partial(_token, language, True), 10_000)

    def analysed(chunk: str) -> _Chunk:
        is_address, tokens = tokens_of(chunk)
        known = in_addresses if is_address else plain
        if len(tokens) == 1:
            return known[tokens[0]]
        found = list(map(known.__getitem__, tokens))
        return b"".join(map(_IDS, found)), b"".join(map(_FORMS, found))

    return Memo(analysed, 60_000)


_MEMOS = {language: _memo(language) for language in LANGUAGES}
_END_OF_PASSAGE = _MEMOS[FALLBACK]["."]


def index_term(language: str, stem: str) -> str:
    """Stems are kept apart by language, or German rules would find "corn" for "corner"."""
    return intern(f"{language}:{stem}")


def bare_subject(subject: str) -> str:
    return subject[tags.end() :] if (tags := _SUBJECT_TAGS.match(subject)) else subject


def own_words(document: Document) -> tuple[str, str]:
    """The title and the text, less what a mail only repeats or has had added."""
    if document.kind is Kind.MAIL:
        return bare_subject(document.title), authored(document.text)
    return document.title, document.text


def wording_of(document: Document) -> Wording:
    title: list[_Chunk] = []
    text: list[_Chunk] = []
    languages = set()
    for is_title, language, chunks in _passages(*own_words(document)):
        part = title if is_title else text
        part += map(_MEMOS[language].__getitem__, chunks)
        part.append(_END_OF_PASSAGE)
        languages.add(language)
    heading = b"".join(map(_IDS, title))
    words = np.frombuffer(heading + b"".join(map(_IDS, text)), "<u4")
    is_kept = _is_kept(words)
    title_length = int(np.count_nonzero(is_kept[: len(heading) // words.itemsize]))
    return Wording(Vector(words[is_kept], title_length, frozenset(languages)), title + text)


def vector_of(document: Document) -> Vector:
    return wording_of(document).vector


def spellings(document: Document, terms: Iterable[int]) -> dict[int, str]:
    """How the document most often writes each of the terms that it has."""
    return spell([wording_of(document)], [list(terms)])[0]


def spell(wordings: Sequence[Wording], terms: Sequence[Collection[int]]) -> list[dict[int, str]]:
    """The `spellings` of many documents at once, each with terms of its own."""
    vectors = [one.vector.words for one in wordings]
    words = np.concatenate([EMPTY_VECTOR.words, *vectors])
    found, numbers = occurrences(words), np.arange(len(wordings), dtype=np.uint64)
    owners = np.repeat(numbers, list(map(len, vectors)))[found.starts]
    wanted = np.fromiter(chain.from_iterable(terms), np.uint64)
    askers = np.repeat(numbers, list(map(len, terms)))
    pairs = joined(wanted, askers)
    order = np.argsort(pairs)
    is_wanted, places = find(pairs[order], joined(found.ids, owners))
    text = b"".join([b"".join(map(_FORMS, one.chunks)) for one in wordings])
    spaces = np.append(-1, np.flatnonzero(np.frombuffer(text, np.uint8) == ord(" ")))
    firsts = np.cumsum(words != GAP)[found.starts[is_wanted]] - 1
    spans = map(
        slice, (spaces[firsts] + 1).tolist(), spaces[firsts + found.lengths[is_wanted]].tolist()
    )
    uses = Counter(zip(order[places].tolist(), map(text.__getitem__, spans), strict=True))
    ranked = sorted(uses, key=uses.__getitem__, reverse=True)  # of equals, the earliest first
    spelled: list[dict[int, str]] = [{} for _ in wordings]
    asker_of, term_of = askers.tolist(), wanted.tolist()
    for row, form in dict(reversed(ranked)).items():
        spelled[asker_of[row]][term_of[row]] = form.decode()
    return spelled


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


def _is_kept(words: WordIds) -> Mask:
    """One gap says as much as several."""
    is_kept: Mask = words != GAP
    is_kept[1:] = is_kept[1:] | is_kept[:-1]
    return is_kept


def _passages(title: str, text: str) -> Iterator[tuple[bool, str, list[str]]]:
    """A title is too short to tell its language by, so it is judged with the text's opening."""
    heading = normalise(title).split()
    remaining = len(heading)
    for language, chunks in passages(" ".join(heading) + "\n" + normalise(text)):
        if remaining:
            yield True, language, chunks[:remaining]
        yield False, language, chunks[remaining:]
        remaining = max(remaining - len(chunks), 0)
