"""Which documents meet a query, and how well: Boolean logic and BM25 over an engine's postings.

The index holds no positions, which keeps it small and quick to write. A phrase is therefore only
*possible* in a document that has its words and may have them side by side, and is checked against
the text of those that reach a page of results.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from msgspec import Struct

from penchant_filters.search.fields import address_term, initials_of, openings_of, terms_of
from penchant_filters.search.query import (
    AllOf,
    Among,
    AnyOf,
    Condition,
    Field,
    Leaf,
    Not,
    Period,
    Phrase,
    Prefix,
    Query,
    Term,
    Word,
)
from penchant_filters.search.verifying import is_written_in
from penchant_profiles.document import Document
from penchant_profiles.text.terms import Floats, Indices, Mask, find, is_among

_K1, _B = 1.2, 0.75


class Columns(Struct, frozen=True, dict=True):
    """One row for each document, deleted ones included; see `Entries.table`."""

    keys: Indices
    lengths: Indices
    written: Indices
    threads: Indices
    """Numbers below that of the rows."""
    is_live: Mask

    @cached_property
    def total(self) -> int:
        return int(np.count_nonzero(self.is_live))

    @cached_property
    def damping(self) -> Floats:
        usual_length = max(self.lengths[self.is_live].sum() / max(self.total, 1), 1)
        damping: Floats = _K1 * (1 - _B + _B * self.lengths / usual_length)
        return damping


class Postings(Protocol):
    @property
    def columns(self) -> Columns: ...

    def counts(self, terms: Iterable[str], openings: Iterable[str] = ()) -> Floats:
        """How often each live row has any of the terms, or any that begins so."""

    def may_adjoin(self, firsts: Collection[int], seconds: Collection[int]) -> Mask:
        """Whether each row may have two words with such initials side by side."""


@dataclass(frozen=True, slots=True)
class Matches:
    """One place for each document that may match."""

    keys: Indices
    scores: Floats
    written: Indices
    threads: Indices
    is_sure: Mask
    confirms: Callable[[int, Document], bool]
    """Whether the document at a place that is not sure does match."""

    def order(self, scores: Floats, places: Indices | slice = slice(None)) -> Indices:
        """What would sort these places best first. Among equals the newest leads."""
        return np.lexsort((self.keys[places], -self.written[places], -scores[places]))

    def ahead_of(self, scores: Floats, place: int) -> Mask:
        """The places that come before this one in that order."""
        is_ahead: Mask = scores > scores[place]
        tied = np.flatnonzero(scores == scores[place])
        tied = tied[self.order(scores, tied)]
        is_ahead[tied[: np.argmax(tied == place)]] = True
        return is_ahead


class _Bounds(NamedTuple):
    sure: Mask
    possible: Mask


def find_matches(query: Query, postings: Postings) -> Matches:
    columns, evaluation = postings.columns, _Evaluation(postings)
    sure, possible = evaluation.bounds(query.condition)
    rows = np.flatnonzero(possible & columns.is_live)
    total, damping = columns.total, columns.damping[rows]
    scores = np.zeros(len(rows))
    for wanted in query.wanted if len(rows) else ():
        counts = evaluation.counts(type(wanted)(wanted.text, Field.TEXT))
        holders, counts = np.count_nonzero(counts > 0), counts[rows]
        rarity = np.log1p((total - holders + 0.5) / (holders + 0.5))
        scores += rarity * counts * (_K1 + 1) / (counts + damping)
    return Matches(
        columns.keys[rows],
        scores,
        columns.written[rows],
        columns.threads[rows],
        sure[rows],
        lambda place, document: evaluation.holds(query.condition, int(rows[place]), document),
    )


def thread_roots(messages: Indices, threads: Indices) -> Indices:
    """Some mail names only its parent, so a thread is followed up as far as it is stored."""
    names, numbers = np.unique(threads, return_inverse=True)
    replies = np.flatnonzero(threads != messages)
    replies = replies[np.argsort(messages[replies])]
    is_reply, places = find(messages[replies], names)
    roots, branches = np.arange(len(names)), np.flatnonzero(is_reply)
    roots[branches] = numbers[replies[places]]
    for _ in range(20):  # each round doubles the reach; forged headers can form a ring
        roots[branches] = roots[roots[branches]]
    return roots[numbers]


class _Evaluation:
    def __init__(self, postings: Postings) -> None:
        self._postings = postings
        self._columns = postings.columns
        self._leaves: dict[int, _Bounds] = {}
        self._counts: dict[Word | Prefix, Floats] = {}

    def bounds(self, condition: Condition) -> _Bounds:
        match condition:
            case Not(part):
                sure, possible = self.bounds(part)
                return _Bounds(~possible, ~sure)
            case AllOf(parts) | AnyOf(parts):
                is_all = isinstance(condition, AllOf)
                both = np.full((2, len(self._columns.keys)), is_all)
                for part in parts:
                    (np.logical_and if is_all else np.logical_or)(both, self.bounds(part), out=both)
                return _Bounds(both[0], both[1])
        self._leaves[id(condition)] = self._of_leaf(condition)
        return self._leaves[id(condition)]

    def holds(self, condition: Condition, row: int, document: Document) -> bool:
        match condition:
            case Not(part):
                return not self.holds(part, row, document)
            case AllOf(parts):
                return all(self.holds(part, row, document) for part in parts)
            case AnyOf(parts):
                return any(self.holds(part, row, document) for part in parts)
        sure, possible = self._leaves[id(condition)]
        if isinstance(condition, Phrase) and possible[row] and not sure[row]:
            return is_written_in(document, condition)
        return bool(sure[row])

    def counts(self, word: Word | Prefix) -> Floats:
        if word not in self._counts:
            if isinstance(word, Word):
                self._counts[word] = self._postings.counts(terms_of(word))
            else:
                self._counts[word] = self._postings.counts((), openings_of(word))
        return self._counts[word]

    def _of_leaf(self, leaf: Leaf) -> _Bounds:
        match leaf:
            case Phrase():
                return self._of_phrase(leaf)
            case Word() | Prefix():
                found = self.counts(leaf) > 0
            case Term(text):
                found = self._postings.counts([text]) > 0
            case Period(start, end):
                written = self._columns.written
                found = (written != 0) & (start <= written) & (written < end)
            case Among(keys):
                found = is_among(self._columns.keys, np.asarray(keys, np.int64))
        return _Bounds(found, found)

    def _of_phrase(self, phrase: Phrase) -> _Bounds:
        possible = np.all([self.counts(word) > 0 for word in phrase.looked_up], axis=0)
        for firsts, seconds in () if phrase.is_name else pairwise(map(initials_of, phrase.words)):
            if firsts and seconds and possible.any():
                possible &= self._postings.may_adjoin(firsts, seconds)
        if phrase.literal and phrase.field in (Field.FROM, Field.TO):
            is_whole = self._postings.counts([address_term(phrase.field, phrase.literal)]) > 0
            return _Bounds(possible & is_whole, possible)
        return _Bounds(possible & (len(phrase.words) == 1 and not phrase.literal), possible)
