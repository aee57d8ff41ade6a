"""Writes ordinary Whoosh files, through its codec.

Its own writer handles each posting as several Python objects, so it is handed whole runs here.
"""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from pickle import dumps
from typing import Any

import numpy as np
from numpy.typing import NDArray
from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3Codec, W3Segment, W3TermInfo
from whoosh.fields import KEYWORD, STORED, Schema
from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC
from whoosh.util.numeric import length_to_byte

from penchant_filters.search.entries import Entries
from penchant_filters.search.lexicon import lexicon_bytes
from penchant_filters.search.segments import Segment
from penchant_profiles.text.terms import Indices

_INDEX, _FIELD = "MAIN", "text"
_TERM_INFO = struct.Struct(W3TermInfo._struct.format + "qi")  # then where its postings lie
_PROTOCOL = 3  # the first with bytes


def write_segment(folder: Path, entries: Entries) -> tuple[str, bytes]:
    """Its name and its lexicon."""
    files, field, codec = FileStorage(str(folder)), _schema()[_FIELD], W3Codec()
    segment = codec.new_segment(files, _INDEX)
    per_document = codec.per_document_writer(files, segment)
    keys, lengths = entries.table.T[:2].tolist()
    for row, (key, length) in enumerate(zip(keys, lengths, strict=True)):
        per_document.start_doc(row)
        per_document.add_field("key", None, key, 0)
        per_document.add_field(_FIELD, field, None, length)
        per_document.finish_doc()
    per_document.close()
    writer = codec.field_writer(files, segment)
    writer.start_field(_FIELD, field)
    lexicon = _write_postings(writer, entries, max(lengths))
    writer.close()
    segment.create_compound_file(files)
    return segment.segment_id(), lexicon


def write_contents(folder: Path, segments: Sequence[Segment]) -> None:
    """For Whoosh's own searcher."""
    listed = []
    for one in segments:
        name = one.name.removeprefix(f"{_INDEX}_")
        listed.append(W3Segment(W3Codec(), _INDEX, one.rows, name, set(one.deleted)))
        listed[-1].compound, listed[-1]._fieldlengths = True, {_FIELD: one.words}
    TOC(_schema(), listed, 0).write(FileStorage(str(folder)), _INDEX)


def _schema() -> Schema:
    return Schema(key=STORED, text=KEYWORD(scorable=True))


def _write_postings(writer: Any, entries: Entries, longest: int) -> bytes:
    """One block for each term."""
    terms, holders = list(map(str.encode, entries.terms)), entries.holders
    rows, counts, cuts = entries.rows, entries.counts, np.cumsum(holders) - holders
    gaps = np.diff(rows, prepend=np.uint16(0))
    gaps[cuts] = rows[cuts]
    length, add = length_to_byte(longest), writer._tindex.add
    blocks, starts, ends, end = bytearray(), [], [], 0
    for term, size, first, last, total, most, data in zip(
        terms,
        holders.tolist(),
        rows[cuts].tolist(),
        rows[cuts + holders - 1].tolist(),
        np.add.reduceat(counts, cuts, dtype=np.int64).tolist(),
        np.maximum.reduceat(counts, cuts).tolist(),
        zip(_runs(gaps, cuts), _runs(counts, cuts), [None] * len(terms), strict=True),
        strict=True,
    ):
        head, body = dumps((size, last, most, 0, 0, length), _PROTOCOL), dumps(data, _PROTOCOL)
        is_last = (-len(head) - len(body)).to_bytes(4, signed=True)
        blocks += (block := WHOOSH3_HEADER_MAGIC + is_last + head + body)
        info = _TERM_INFO.pack(False, total, size, 0, length, most, first, last, end, len(block))
        add(b"\0\0" + term, info)
        ends.append(end := end + len(block))
        starts.append(end - len(body))
    writer._postfile.write(blocks)
    return lexicon_bytes(terms, np.array(starts), np.array(ends), holders)


def _runs(values: NDArray[np.uint16], cuts: Indices) -> Iterator[Sequence[int]]:
    """As bytes where they fit, which is nearly all of any long run."""
    small, bounds = values.astype(np.uint8).tobytes(), [*cuts.tolist(), len(values)]
    for at, fits in enumerate((np.maximum.reduceat(values, cuts) < 256).tolist()):
        run = slice(bounds[at], bounds[at + 1])
        yield small[run] if fits else values[run].tolist()
