"""The postings of a segment's commonest terms, as plain arrays beside tantivy's files.

tantivy's binding makes several Python objects for each match, and every match is reranked. With
these few terms kept out, it is never asked for more than one document in 64 for a term.
"""

import mmap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penchant_filters.search.entries import Entries
from penchant_filters.search.lexicon import Lexicon, Wanted, lexicon_bytes
from penchant_profiles.text.terms import Mask

_SHARE = 64
_FEWEST = 16  # holders
_POSTING = np.dtype([("row", "<u2"), ("count", "<u2")])
_HEAD = 8  # bytes, for the number of postings


def is_common(entries: Entries) -> Mask:
    return entries.holders >= max(len(entries.table) // _SHARE, _FEWEST)


def common_bytes(entries: Entries) -> bytes:
    postings = np.empty(len(entries.rows), _POSTING)
    postings["row"], postings["count"] = entries.rows, entries.counts
    terms, ends = list(map(str.encode, entries.terms)), entries.holders.cumsum()
    lexicon = lexicon_bytes(terms, ends - entries.holders, ends, entries.holders)
    return len(postings).to_bytes(_HEAD) + postings.tobytes() + lexicon


class CommonTerms:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self._postings = np.frombuffer(data, _POSTING, int.from_bytes(data[:_HEAD]), _HEAD)
        self.lexicon = Lexicon(data[_HEAD + self._postings.nbytes :])

    def postings(self, wanted: Wanted) -> list[NDArray[np.void]]:
        """Runs of rows and counts."""
        starts, ends = self.lexicon.rows["start"], self.lexicon.rows["end"]
        spans = filter(None, self.lexicon.find(wanted))
        return [self._postings[starts[span[0]] : ends[span[-1]]] for span in spans]
