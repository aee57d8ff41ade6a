"""A segment's terms in order, with where their postings lie.

Whoosh's own dictionary takes many Python calls for each term. A word is sought in every language
and every segment, and a prefix can stand for thousands of terms.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from penchant_profiles.text.terms import Indices

_HEAD = "S12"  # enough of a term to find it, or a few around it, in numpy
_ROW = np.dtype([("text", "<u4"), ("start", "<u4"), ("end", "<u4"), ("holders", "<u4")])


def lexicon_bytes(
    terms: Sequence[bytes], starts: Indices, ends: Indices, holders: Indices
) -> bytes:
    rows = np.zeros(len(terms) + 1, _ROW)
    rows["text"][1:] = np.cumsum(list(map(len, terms)))
    rows["start"][:-1], rows["end"][:-1], rows["holders"][:-1] = starts, ends, holders
    heads = np.array(terms, _HEAD)
    return b"".join([len(terms).to_bytes(4), rows.tobytes(), heads.tobytes(), *terms])


class Wanted:
    """Terms and openings as spans of the alphabet, to be sought in every segment."""

    def __init__(self, terms: Sequence[str], openings: Sequence[str]) -> None:
        self.spans = [(one, one + b"\0") for one in map(str.encode, terms)]
        self.spans += [(one, one + b"\xff") for one in map(str.encode, openings)]
        self.heads = np.array(self.spans, _HEAD).reshape(-1, 2).T.copy()


class Lexicon:
    def __init__(self, data: memoryview) -> None:
        size = int.from_bytes(data[:4])
        self.rows = np.frombuffer(data, _ROW, size + 1, 4)
        self._heads = np.frombuffer(data, _HEAD, size, 4 + self.rows.nbytes)
        self._texts = data[4 + self.rows.nbytes + self._heads.nbytes :]
        self._cuts = self.rows["text"]

    def _term(self, number: int) -> bytes:
        return self._texts[self._cuts[number] : self._cuts[number + 1]].tobytes()

    def terms(self, numbers: range) -> list[str]:
        cuts = self._cuts[numbers.start : numbers.stop + 1].tolist()
        return [str(self._texts[start:end], "utf-8") for start, end in pairwise(cuts)]

    def find(self, wanted: Wanted) -> Iterator[range]:
        """The numbers of the terms."""
        lows = self._heads.searchsorted(wanted.heads[0])
        highs = self._heads.searchsorted(wanted.heads[1], side="right")
        for at in (lows < highs).nonzero()[0].tolist():
            near, (first, last) = range(lows[at], highs[at]), wanted.spans[at]
            if len(last) <= self._heads.itemsize:  # then the heads tell all
                yield near
            else:
                yield near[
                    slice(*(bisect_left(near, one, key=self._term) for one in (first, last)))
                ]


def holders_in(lexicons: Iterable[Lexicon], wanted: Wanted) -> Counter[str]:
    found = Counter[str]()
    for lexicon in lexicons:
        for span in lexicon.find(wanted):
            holders = lexicon.rows["holders"][span.start : span.stop].tolist()
            for term, number in zip(lexicon.terms(span), holders, strict=True):
                found[term] += number
    return found
