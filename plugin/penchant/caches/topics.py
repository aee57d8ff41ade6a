"""Each document's noun phrases, and the topics that were made of them.

Every word in it is tied to a document that has it, and is deleted with that document.
The topics' arrays hold no word, and lie in a mapped file beside the database.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from penchant.caches.records import read_record, write_record
from penchant.store.database import Database, listed
from penchant_profiles.errors import PenchantError
from penchant_profiles.expertise.noun_phrases import Phrases
from penchant_profiles.expertise.topics import Spelling, Topics, Yield
from penchant_profiles.text.terms import Indices

_NAME = "topics.db"
# When phrases come out differently, a further step empties the tables.
_SCHEMA = """
CREATE TABLE phrases (key INTEGER PRIMARY KEY, phrases BLOB);
CREATE INDEX phrase_keys ON phrases (key);
CREATE TABLE stamps (method TEXT PRIMARY KEY, revision TEXT, contents TEXT);
CREATE TABLE spellings (method TEXT, topic INTEGER, text TEXT, key INTEGER);
CREATE INDEX spellings_by_topic ON spellings (topic);
CREATE INDEX spellings_by_key ON spellings (key);
CREATE TABLE yields (
    method TEXT, word TEXT, uses INTEGER, share REAL, topics INTEGER, learned INTEGER, key INTEGER
);
CREATE TABLE hits (topic INTEGER PRIMARY KEY, count INTEGER)
"""
_WITH_WORDS = ("phrases", "spellings", "yields")
_LISTED = "(SELECT value FROM json_each(?))"
_Arrays = dict[str, tuple[str, NDArray[np.uint8]]]


class DamagedCacheError(PenchantError):
    def __str__(self) -> str:
        return f"cannot use the cache of topics: {super().__str__()}"


class Stamp(NamedTuple):
    """What topics were made from: the first is quick to compare, and the second exact."""

    revision: str = ""
    contents: str = ""


class TopicCache:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, mined: Mapping[int, Phrases]) -> None:
        rows = [(key, msgspec.msgpack.encode(phrases)) for key, phrases in mined.items()]
        self._db.execute_many("INSERT OR IGNORE INTO phrases VALUES (?, ?)", rows)

    def phrases(self, keys: Iterable[int]) -> Iterator[tuple[int, Phrases]]:
        decoder = msgspec.msgpack.Decoder(Phrases)
        rows = self._db.execute(f"SELECT * FROM phrases WHERE key IN {_LISTED}", listed(keys))
        return ((key, decoder.decode(phrases)) for key, phrases in rows)

    def keys(self) -> Indices:
        return self._db.keys("SELECT key FROM phrases INDEXED BY phrase_keys")

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM phrases"))

    def cited(self) -> Indices:
        """The documents of which it holds any word."""
        return self._db.keys(" UNION ALL ".join(f"SELECT key FROM {one}" for one in _WITH_WORDS))

    def remove(self, keys: Collection[int]) -> None:
        if keys:
            with self._db.transaction():
                for table in _WITH_WORDS:
                    self._db.execute(f"DELETE FROM {table} WHERE key IN {_LISTED}", listed(keys))
        self._db.scrub()

    def stamp(self, method: str) -> Stamp:
        select = "SELECT revision, contents FROM stamps WHERE method = ?"
        return Stamp(*self._db.execute(select, method).fetchone() or ())

    def restamp(self, method: str, stamp: Stamp) -> None:
        self._db.write("REPLACE INTO stamps VALUES (?, ?, ?)", method, *stamp)

    def publish(self, method: str, spellings: Sequence[Spelling], yields: Sequence[Yield]) -> None:
        """The method has no stamp until it is given one, once the rest has been written."""
        tables: dict[str, Sequence[tuple[object, ...]]] = {"spellings": spellings, "yields": yields}
        with self._db.transaction():
            self.restamp(method, Stamp())
            for table, rows in tables.items():
                self._db.execute(f"DELETE FROM {table} WHERE method = ?", method)
                if rows:
                    insert = f"INSERT INTO {table} VALUES (?{', ?' * len(rows[0])})"
                    self._db.execute_many(insert, ((method, *row) for row in rows))

    def spellings(self, method: str, ids: Iterable[int]) -> dict[int, list[str]]:
        """The usual one first. A topic has none once the documents that showed them are gone."""
        found = defaultdict(list)
        select = f"SELECT topic, text FROM spellings WHERE topic IN {_LISTED} AND method = ?"
        for topic, text in self._db.execute(f"{select} ORDER BY rowid", listed(ids), method):
            found[topic].append(text)
        return dict(found)

    def beginning(self, method: str, words: Sequence[str]) -> Indices:
        """The ids of the topics with a spelling in which each of these begins a word."""
        # LIKE would ignore the case of ASCII letters alone.
        cases = ("".join(f"[{one}{one.upper()[0]}]" for one in word) for word in words)
        patterns = [f"*[^a-zA-Z0-9]{one}*" for one in cases]
        select = "SELECT topic AS key FROM spellings WHERE method = ?"
        return self._db.keys(select + " AND ' ' || text GLOB ?" * len(words), method, *patterns)

    def yields(self, method: str) -> list[Yield]:
        rows = self._db.execute("SELECT * FROM yields WHERE method = ? ORDER BY rowid", method)
        return [Yield(*row[1:])._replace(is_learned=bool(row[5])) for row in rows]

    def hits(self) -> dict[int, int]:
        return dict(self._db.execute("SELECT * FROM hits").fetchall())

    def add_hits(self, topic: int, count: int) -> None:
        self._db.write("REPLACE INTO hits VALUES (?, ?)", topic, count)

    def check(self) -> None:
        if (verdict := self._db.value("PRAGMA quick_check(1)")) != "ok":
            raise DamagedCacheError(verdict)


def write_topics(folder: Path, method: str, topics: Topics, staging: Path) -> None:
    arrays = {one.name: np.ascontiguousarray(getattr(topics, one.name)) for one in fields(Topics)}
    record = {name: (one.dtype.str, one.view(np.uint8)) for name, one in arrays.items()}
    write_record(folder / f"topics-{method}.bin", record, staging)


def read_topics(folder: Path, method: str) -> Topics | None:
    if record := read_record(folder / f"topics-{method}.bin", _Arrays):
        return Topics(**{name: data.view(kind) for name, (kind, data) in record.items()})
    return None


def has_topics(folder: Path) -> bool:
    return (folder / _NAME).exists()


@contextmanager
def topic_cache(folder: Path) -> Iterator[TopicCache]:
    """Open only briefly, so that no one holds on to a file that has had to be replaced."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        database = Database(folder / _NAME, [_SCHEMA], durable=False)
    except (sqlite3.DatabaseError, PenchantError) as error:
        raise DamagedCacheError(error) from None
    try:
        with closing(database):
            yield TopicCache(database)
    except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedCacheError(error) from None


def discard_topics(folder: Path) -> None:
    for path in folder.glob("topics*"):
        path.unlink(missing_ok=True)
