"""The tantivy engine: a `Library`.

Each batch is written as an index of its own, so that any process can write one, and its segment is
then listed in the main index. tantivy tells no counts, so a count is part of its token, and a
query gives each token its count as a score. The commonest terms lie apart; see `common_terms`.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any
from uuid import UUID

import msgspec
import numpy as np
from tantivy import Document, Index, Occur, Query, Schema, SchemaBuilder

from penchant_filters.search.common_terms import CommonTerms, common_bytes, is_common
from penchant_filters.search.entries import Entries
from penchant_filters.search.lexicon import Wanted, holders_in
from penchant_filters.search.segments import Segment, write_whole
from penchant_profiles.text.terms import Floats

_FIELD = "text"
_META = "meta.json"
CONTENTS = frozenset([_META])
_HEAP = 1_000_000_000  # only a bound; tantivy would start a second segment at it
_COMMON = ".common"


def _schema() -> Schema:
    builder = SchemaBuilder()
    return builder.add_text_field(_FIELD, tokenizer_name="whitespace", index_option="basic").build()


def write(folder: Path, entries: Entries) -> str:
    writer = Index(_schema(), str(folder)).writer(_HEAP, num_threads=1)  # one keeps the order
    common = is_common(entries)
    for text in _texts(entries.only(~common)):
        document = Document()
        document.add_text(_FIELD, text)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    [segment] = _contents(folder)["segments"]
    name = UUID(segment["segment_id"]).hex
    (folder / f"{name}{_COMMON}").write_bytes(common_bytes(entries.only(common)))
    return name


def _texts(entries: Entries) -> Iterator[str]:
    """Each row's tokens."""
    terms = np.repeat(np.arange(len(entries.terms)), entries.holders)
    pairs, tokens = np.unique(terms << 16 | entries.counts, return_inverse=True)
    named = zip((pairs >> 16).tolist(), (pairs & 0xFFFF).tolist(), strict=True)
    spelled = np.array([f"{entries.terms[term]}={count}" for term, count in named], object)
    in_order = spelled[tokens[np.argsort(entries.rows, kind="stable")]].tolist()
    ends = np.bincount(entries.rows, minlength=len(entries.table)).cumsum().tolist()
    return (" ".join(in_order[start:end]) for start, end in pairwise([0, *ends]))


def save(folder: Path, segments: Sequence[Segment]) -> None:
    if not (folder / _META).exists():
        Index(_schema(), str(folder))
    listed = [
        {"segment_id": str(UUID(one.name)), "max_doc": one.rows, "deletes": None}
        for one in segments
    ]
    payload = msgspec.json.encode(segments).decode()
    contents = _contents(folder) | {"segments": listed, "payload": payload}
    write_whole(folder / _META, json.dumps(contents).encode())


def load(folder: Path) -> list[Segment]:
    contents = _contents(folder)
    segments = msgspec.json.decode(contents.get("payload", ""), type=list[Segment])
    listed = [(UUID(one["segment_id"]).hex, one["max_doc"]) for one in contents["segments"]]
    if listed != [(one.name, one.rows) for one in segments]:
        raise ValueError(f"{_META} has changed")
    return segments


def read(folder: Path, segments: Sequence[Segment]) -> _Reader:
    return _Reader(folder, segments)


def _contents(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / _META).read_bytes()))


class _Reader:
    def __init__(self, folder: Path, segments: Sequence[Segment]) -> None:
        index = Index.open(str(folder))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        self._starts = np.cumsum([0, *(one.rows for one in segments)])
        self._common = [CommonTerms(folder / f"{one.name}{_COMMON}") for one in segments]

    def counts(self, terms: Sequence[str], openings: Sequence[str]) -> Floats:
        counts, clauses, most = np.zeros(self._starts[-1]), [], 0
        for token, holders in self._tokens(terms, openings):
            query = Query.term_query(self._schema, _FIELD, token, "basic")
            count = int(token.rpartition("=")[2])
            clauses.append((Occur.Should, Query.const_score_query(query, count)))
            most += holders
        if clauses:
            limit = min(most, len(counts))
            hits = self._searcher.search(Query.boolean_query(clauses), limit, count=False).hits
            addresses = list(map(itemgetter(1), hits))
            segments, rows = (
                np.fromiter(map(attrgetter(name), addresses), np.int64, len(hits))
                for name in ("segment_ord", "doc")
            )
            scores = np.fromiter(map(itemgetter(0), hits), np.float64, len(hits))
            counts[self._starts[segments] + rows] = scores
        wanted = Wanted(terms, openings)
        for common, (start, end) in zip(self._common, pairwise(self._starts), strict=True):
            for run in common.postings(wanted):
                counts[start:end] += np.bincount(run["row"], run["count"], end - start)
        return counts

    def holders(self, terms: Sequence[str], openings: Sequence[str]) -> dict[str, int]:
        found = holders_in((one.lexicon for one in self._common), Wanted(terms, openings))
        for token, holders in self._tokens(terms, openings):
            found[token.rpartition("=")[0]] += holders
        return found

    def _tokens(self, terms: Sequence[str], openings: Sequence[str]) -> Iterator[tuple[str, int]]:
        for start in [*(f"{term}=" for term in terms), *openings]:
            yield from self._searcher.terms_with_prefix(_FIELD, start)
