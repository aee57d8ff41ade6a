"""Whoosh segments, written and read through its codec.

Its own writer sorts postings one Python object at a time, and its own scoring is a Python call
per match. The files are ordinary Whoosh files all the same.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from whoosh.codec.whoosh3 import W3Codec
from whoosh.fields import KEYWORD, STORED, Schema
from whoosh.filedb.filestore import FileStorage
from whoosh.reading import SegmentReader, TermNotFound

from penchant_filters.search.fields import Entry
from penchant_profiles.text.terms import Floats, Indices, Mask

Segment: TypeAlias = Any  # Whoosh has no types
INDEX_NAME = "MAIN"
FIELD = "text"

_TABLE = ".keys"  # the columns of every document, to be read in one go
_COLUMNS = 5
_HASHES = (
    ".hashes"  # of its terms: a word is sought in every language, and Whoosh is slow to say no
)


def schema() -> Schema:
    return Schema(key=STORED, text=KEYWORD(scorable=True))


def storage(folder: Path) -> FileStorage:
    return FileStorage(str(folder), supports_mmap=False)  # with mmap, Whoosh copies whole files


def file_of(segment: Segment, folder: Path) -> Path:
    return folder / str(segment.make_filename(segment.COMPOUND_EXT))


def write_segment(folder: Path, entries: Iterable[Entry]) -> Segment:
    """Writes one segment into an empty folder, outside any index."""
    files, field = storage(folder), schema()[FIELD]
    codec = W3Codec(blocklimit=4096, compression=1)
    segment = codec.new_segment(files, INDEX_NAME)
    postings: defaultdict[str, list[tuple[int, int, bytes, int]]] = defaultdict(list)
    table: list[tuple[int, ...]] = []
    per_document = codec.per_document_writer(files, segment)
    for number, entry in enumerate(entries):
        key, counts, length = entry.key, entry.counts, entry.length
        table.append((key, length, entry.written, entry.message, entry.thread))
        per_document.start_doc(number)
        per_document.add_field("key", None, key, 0)
        per_document.add_field(FIELD, field, None, length)
        per_document.finish_doc()
        rows = {count: (number, count, b"", length) for count in set(counts.values())}
        for term, count in counts.items():
            postings[term].append(rows[count])
    per_document.close()
    _write_postings(codec.field_writer(files, segment), field, postings)
    with segment.create_file(files, _TABLE) as file:
        file.write(np.array(table, dtype="<i8").tobytes())
    with segment.create_file(files, _HASHES) as file:
        file.write(np.sort(_hashes(postings)).tobytes())
    segment.set_doc_count(len(table))
    segment.create_compound_file(files)
    with (path := file_of(segment, folder)).open("rb+") as written:
        os.fsync(written.fileno())  # Whoosh never does
    segment.checksum, segment.stamp = _checksum(path), stamp_of(path)
    return segment


class Terms:
    """Hashed once, to be sought in every segment."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.texts = list(terms)
        self.hashes = _hashes(self.texts)


def _hashes(terms: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(term.encode()) for term in terms], dtype="<u4")


def stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, 1 << 20), b""):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _write_postings(writer: Any, field: Any, postings: Mapping[str, list[Any]]) -> None:
    writer.start_field(FIELD, field)
    add = writer._postwriter.add_posting
    for term in sorted(postings):
        writer.start_term(term.encode())
        for posting in postings[term]:
            add(*posting)
        writer.finish_term()
    writer.finish_field()
    writer.close()


class OpenSegment:
    """Not thread-safe."""

    def __init__(self, folder: Path, segment: Segment) -> None:
        self.segment = segment
        self._path = file_of(segment, folder)
        self._checked: tuple[int, int] | None = None
        self.check()
        self._reader = SegmentReader(storage(folder), schema(), segment)
        data = segment.open_file(self._reader.storage(), _TABLE).read()
        self.table = np.frombuffer(data, dtype="<i8").reshape(segment.doc_count_all(), _COLUMNS)
        self.keys: Indices = self.table[:, 0]
        self.lengths: Indices = self.table[:, 1]
        data = segment.open_file(self._reader.storage(), _HASHES).read()
        self._hashes = np.frombuffer(data, dtype="<u4")

    @cached_property
    def is_live(self) -> Mask:
        is_live = np.ones(len(self.keys), dtype=bool)
        is_live[list(self.segment.deleted_docs())] = False
        return is_live

    def check(self, *, trusting: bool = True) -> None:
        """Whoosh reads most damage as other postings. A search has no time to sum every file,
        so it trusts one that has not been touched since it was written."""
        stamp = stamp_of(self._path)
        if stamp == self._checked or (trusting and stamp == self.segment.stamp):
            return
        if _checksum(self._path) != self.segment.checksum:
            raise ValueError(f"{self._path.name} has changed")
        self._checked = stamp

    def update(self, segment: Segment) -> None:
        """Takes on the deletions of a later version of the same segment."""
        self.segment = segment
        vars(self).pop("is_live", None)
        self.check()

    def counts(self, terms: Terms) -> Floats:
        """How often each live document has any of the terms."""
        counts = np.zeros(len(self.keys))
        dictionary, layout = self._reader._terms, self._reader.schema[FIELD].format
        for _, entry in self._held(terms):
            blocks = dictionary._codec.postings_reader(dictionary._postfile, entry, layout)
            while blocks.is_active():
                blocks._read_data()
                gaps, weights, _ = blocks._data
                counts[np.array(gaps).cumsum()] += 1 if weights is None else weights
                blocks._next_block()
        return counts * self.is_live

    def holders(self, terms: Terms) -> dict[str, int]:
        """How many documents have each term, deleted ones included."""
        return {term: entry.doc_frequency() for term, entry in self._held(terms)}

    def terms_from(self, opening: str) -> Iterator[str]:
        if len(self.keys):
            yield from map(bytes.decode, self._reader.expand_prefix(FIELD, opening.encode()))

    def _held(self, terms: Terms) -> Iterator[tuple[str, Any]]:
        """Each with its entry in Whoosh's dictionary."""
        nearest = self._hashes.take(self._hashes.searchsorted(terms.hashes), mode="clip")
        for at in np.flatnonzero(nearest == terms.hashes).tolist():
            with suppress(TermNotFound):
                term = terms.texts[at]
                yield term, self._reader._terms.term_info(FIELD, term.encode())

    def close(self) -> None:
        self._reader.close()
