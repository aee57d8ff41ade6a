"""Turns a document into a vector, and spells the vector's terms."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from penchant_profiles.document import Document, Kind
from penchant_profiles.text.authored import authored
from penchant_profiles.text.terms import MAX_PHRASE_WORDS, Mask, WordIds, find, joined, occurrences
from penchant_profiles.text.vocabulary import borrowed
from penchant_profiles.text.words import GAP, LINK, Word, normalise, words_of

TITLE_BOOST = 4
"""In the index, a word of the title counts as often as this."""

_GROUP = 500_000  # characters
_SUBJECT_TAGS = re.compile(r"(?:\s*(?:(?:re|fwd?|aw|wg|antw|sv)\s?:|\[[^\]]{1,80}\]))+", re.I)


class Vector(Struct, frozen=True):
    """A document's words in order, as ids: the title, then the text. Phrases follow from it."""

    words: WordIds
    title_length: int
    languages: frozenset[str]

    @property
    def word_count(self) -> int:
        """Of the words that can be terms."""
        return int(np.count_nonzero(self.words > LINK))

    def cut(self, length: int) -> Vector:
        """With no more words than this, and the gap that ends it."""
        if len(self.words) <= length:
            return self
        return replace(self, words=np.append(self.words[:length], np.uint32(GAP)))


EMPTY_VECTOR = Vector(np.zeros(0, np.uint32), 0, frozenset())


class Wordings(NamedTuple):
    """Some documents' vectors, and what is needed to spell their terms."""

    vectors: list[Vector]
    numbers: NDArray[np.int32]
    """For the vectors laid end to end, each word's place in `words`."""
    words: Sequence[Word]


def index_term(language: str, stem: str) -> str:
    """Stems are kept apart by language, or German rules would find "corn" for "corner"."""
    return f"{language}:{stem}"


def bare_subject(subject: str) -> str:
    return subject[tags.end() :] if (tags := _SUBJECT_TAGS.match(subject)) else subject


def own_words(document: Document) -> tuple[str, str]:
    """The title and the text, less what a mail only repeats or has had added."""
    if document.kind is Kind.MAIL:
        return bare_subject(document.title), authored(document.text)
    return document.title, document.text


def in_groups(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Each has text enough for numpy to pay, and little enough to stay in the processor's cache."""
    group, size = [], 0
    for document in documents:
        group.append(document)
        if (size := size + len(document.text)) > _GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group


def wordings_of(documents: Iterable[Document]) -> Wordings:
    texts = [(normalise(title), normalise(text)) for title, text in map(own_words, documents)]
    with borrowed() as vocabulary:
        numbers, bounds, languages = vocabulary.number(texts)
        words = vocabulary.words.ids(numbers)
    kept = np.flatnonzero(_is_kept(words))
    words, cuts = words.take(kept), kept.searchsorted(bounds).tolist()
    vectors = [
        Vector(words[start:end], middle - start, spoken)
        for start, middle, end, spoken in zip(
            cuts[:-1:2], cuts[1::2], cuts[2::2], languages, strict=True
        )
    ]
    return Wordings(vectors, numbers.take(kept), vocabulary.words.all)


def vectors_of(documents: Iterable[Document]) -> list[Vector]:
    return [vector for group in in_groups(documents) for vector in wordings_of(group).vectors]


def vector_of(document: Document) -> Vector:
    return wordings_of([document]).vectors[0]


def spellings(document: Document, terms: Iterable[int]) -> dict[int, str]:
    """How the document most often writes each of the terms that it has."""
    return spell(wordings_of([document]), [list(terms)])[0]


def spell(wordings: Wordings, terms: Sequence[Collection[int]]) -> list[dict[int, str]]:
    """The `spellings` of many documents at once, each with terms of its own."""
    vectors = [one.words for one in wordings.vectors]
    found = occurrences(np.concatenate([EMPTY_VECTOR.words, *vectors]))
    places = np.arange(len(vectors), dtype=np.uint64)
    owners = np.repeat(places, list(map(len, vectors)))[found.starts]
    wanted = np.fromiter(chain.from_iterable(terms), np.uint64)
    askers = np.repeat(places, list(map(len, terms)))
    pairs = joined(wanted, askers)
    order = np.argsort(pairs)
    is_wanted, rows = find(pairs[order], joined(found.ids, owners))
    rows, starts, lengths = order[rows], found.starts[is_wanted], found.lengths[is_wanted]
    forms = rows.astype(np.uint64)
    for offset in range(MAX_PHRASE_WORDS):
        numbers = wordings.numbers[starts + np.minimum(offset, lengths - 1)]
        forms = joined(forms, numbers.astype(np.uint64))
    _, firsts, uses = np.unique(forms, return_index=True, return_counts=True)
    ranked = firsts[np.lexsort((firsts, -uses))]  # of equals, the earliest first
    best = ranked[np.unique(rows[ranked], return_index=True)[1]]
    spelled: list[dict[int, str]] = [{} for _ in vectors]
    columns = askers[rows[best]], wanted[rows[best]], starts[best], lengths[best]
    numbered, words = wordings.numbers.data, wordings.words
    for asker, term, start, length in zip(*(one.tolist() for one in columns), strict=True):
        run = numbered[start : start + length]
        spelled[asker][term] = " ".join([words[number].text for number in run])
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
