"""What the index keeps of a batch of documents, worked out for many words at once."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, count
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from penchant_filters.search.fields import TERMS_OF_A_WORD, initial, unstemmed_terms, word_terms
from penchant_filters.search.query import Field
from penchant_profiles.document import Document, Kind
from penchant_profiles.text.analyser import TITLE_BOOST, in_groups
from penchant_profiles.text.chunks import spread
from penchant_profiles.text.terms import Indices, Mask
from penchant_profiles.text.vocabulary import Vocabulary, Words, borrowed
from penchant_profiles.text.words import fold, normalise

COLUMNS = 5
_NOON = 43_200
_ROW_BITS = 16
_MOST = 0xFFFF  # BM25 has long stopped telling counts apart by then
_UNSEEN = -1
_NO_TERM = ""  # its number is 0


@dataclass(frozen=True, slots=True)
class Entries:
    table: Indices
    """A row for each document: its key; its length; when it was written, or 0; and hashes of a
    mail's Message-ID and of the earliest one that it refers to, or else the key again."""
    initials: NDArray[np.uint16]
    """For each word in order, its row, and hashes of how its stem and the word itself begin."""
    terms: list[str]
    holders: Indices
    """How many rows have each term."""
    rows: NDArray[np.uint16]
    """Those of the first term in order, then those of the second, and so on."""
    counts: NDArray[np.uint16]

    def only(self, is_wanted: Mask) -> Entries:
        """With some of the terms."""
        terms = [self.terms[at] for at in np.flatnonzero(is_wanted).tolist()]
        kept = np.repeat(is_wanted, self.holders)
        postings = self.holders[is_wanted], self.rows[kept], self.counts[kept]
        return Entries(self.table, self.initials, terms, *postings)


def entries_of(documents: Mapping[int, Document]) -> Entries:
    """By key. The terms come out in alphabetical order."""
    assert len(documents) <= 1 << _ROW_BITS
    with borrowed() as vocabulary:
        counter = _Counter(vocabulary)
        for group in in_groups(documents.values()):
            counter.add(group)
    rows = zip(documents, documents.values(), counter.lengths, strict=True)
    table = np.array([_row(*one) for one in rows], np.int64).reshape(-1, COLUMNS)
    return Entries(table, np.concatenate(counter.initials, axis=1), *counter.postings())


class _Terms:
    """Those of a vocabulary's words, by number."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self.numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {_NO_TERM: 0})
        self._of_words = np.zeros((TERMS_OF_A_WORD + 2, 0), np.int32)
        self._in_titles: dict[int, list[int]] = {}

    def of_words(self, needed: NDArray[np.int32]) -> NDArray[np.int32]:
        """A column for each word, with its terms and then its initials, filled in as needed."""
        words = self._words
        room = (0, 0), (0, len(words.all) - self._of_words.shape[1])
        table = self._of_words = np.pad(self._of_words, room, constant_values=_UNSEEN)
        is_needed = np.zeros(len(words.all), bool)
        is_needed[needed] = True
        new = np.flatnonzero(is_needed & (table[0] == _UNSEEN))
        fresh = [words.all[number] for number in new.tolist()]
        terms = map(word_terms, map(words.languages.__getitem__, new.tolist()), fresh, strict=True)
        numbered = np.fromiter(map(self.numbers.__getitem__, chain.from_iterable(terms)), np.int32)
        table[:TERMS_OF_A_WORD, new] = numbered.reshape(-1, TERMS_OF_A_WORD).T
        table[-2, new] = [initial(word.stem) for word in fresh]
        table[-1, new] = [initial(fold(word.text)) for word in fresh]
        return table

    def in_titles(self, words: list[int]) -> NDArray[np.int32]:
        for word in set(words).difference(self._in_titles):
            terms = word_terms(self._words.languages[word], self._words.all[word])
            self._in_titles[word] = [self.numbers[one and f"{Field.TITLE}:{one}"] for one in terms]
        return np.fromiter(chain.from_iterable(map(self._in_titles.__getitem__, words)), np.int32)


_terms_of = WeakKeyDictionary[Vocabulary, _Terms]()


class _Counter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.lengths: list[int] = []
        self.initials = [np.zeros((3, 0), np.uint16)]
        self._vocabulary = vocabulary
        self._terms = _terms_of.setdefault(vocabulary, _Terms(vocabulary.words))
        self._found = [np.zeros(0, np.int64)]
        """A term's number, a row and a count, in one number each."""

    def add(self, documents: list[Document]) -> None:
        words, bounds, _ = self._vocabulary.number(list(map(_texts, documents)))
        table = self._terms.of_words(words)
        places = np.flatnonzero(table[0].take(words) > 0)  # punctuation has no term
        words, sizes = words.take(places), np.diff(places.searchsorted(bounds))
        numbers = np.arange(len(documents), dtype=np.uint16) + len(self.lengths)
        rows = numbers.repeat(sizes[::2] + sizes[1::2])
        titled = spread((sizes.cumsum() - sizes)[::2], sizes[::2])
        self.lengths += (TITLE_BOOST * sizes[::2] + sizes[1::2]).tolist()
        *terms, stems, forms = table.take(words, axis=1)
        self.initials.append(np.array([rows, stems, forms], np.uint16))
        in_titles = self._terms.in_titles(words[titled].tolist())
        uses = [_uses(in_titles, rows[titled].repeat(TERMS_OF_A_WORD))]
        uses.append(self._unstemmed_uses(documents, numbers))
        for some in terms:
            uses.append(_uses(some, rows))
            uses += [_uses(some[titled], rows[titled])] * (TITLE_BOOST - 1)
        found, counts = np.unique(np.concatenate(uses), return_counts=True)
        self._found.append(found << _ROW_BITS | np.minimum(counts, _MOST))

    def postings(self) -> tuple[list[str], Indices, NDArray[np.uint16], NDArray[np.uint16]]:
        found = np.concatenate(self._found, dtype="<i8")
        self._found.clear()
        numbers = found.view("<u4")[1::2]
        names, holders = list(self._terms.numbers), np.bincount(numbers)
        used = sorted(np.flatnonzero(holders).tolist(), key=names.__getitem__)
        ranks = np.zeros(len(holders), np.uint32)
        ranks[used] = np.arange(len(used))
        numbers[:] = ranks.take(numbers)
        found.sort()
        counts, rows = found.view("<u2").reshape(-1, 4).T[:2].copy()
        return [names[number] for number in used], holders[used], rows, counts

    def _unstemmed_uses(self, documents: list[Document], rows: NDArray[np.uint16]) -> Indices:
        terms = list(map(unstemmed_terms, documents))
        numbers = map(self._terms.numbers.__getitem__, chain.from_iterable(terms))
        return _uses(np.fromiter(numbers, np.int32), rows.repeat(list(map(len, terms))))


def _texts(document: Document) -> tuple[str, str]:
    """The title, and the rest. Quotes and people count."""
    people = [f"{one.name} {one.address}" for one in document.people]
    text = "\n".join([document.text, *people])
    return normalise(f"{document.title} {document.file_name}"), normalise(text)


def _uses(terms: NDArray[np.int32], rows: NDArray[np.uint16]) -> Indices:
    """One number for each term in each row, less the blanks."""
    places = np.flatnonzero(terms > 0)
    return terms.take(places).astype(np.int64) << _ROW_BITS | rows.take(places)


def _row(key: int, document: Document, length: int) -> tuple[int, ...]:
    # A paper's date is a day in UTC. From noon it is that day everywhere.
    is_dated_by_day = document.kind in (Kind.PAPER, Kind.PROFILE)
    written = int(document.written + _NOON * is_dated_by_day) if document.written is not None else 0
    if document.kind is not Kind.MAIL:
        return key, length, written, key, key
    return key, length, written, _hash(document.id), _hash(document.thread)


def _hash(message_id: str) -> int:
    """Negative, so that it is no key."""
    digest = blake2b(message_id.encode(errors="replace"), digest_size=7).digest()
    return -1 - int.from_bytes(digest)
