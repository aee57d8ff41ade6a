"""Each document's vector, so that no model needs a text to be read again."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from penchant.store.database import Database, listed
from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.terms import Indices

_SCHEMA = """
CREATE TABLE vectors (key INTEGER PRIMARY KEY, title_length INTEGER, languages TEXT, words BLOB);
CREATE INDEX vector_keys ON vectors (key)  -- lists the keys without reading the words
"""
_WANTED = "key IN (SELECT value FROM json_each(?))"


class Vectors:
    def __init__(self, path: Path) -> None:
        self.database = Database(path, [_SCHEMA], durable=False)
        self._path, self._inode = path, path.stat().st_ino

    def is_deleted(self) -> bool:
        """Its connections would go on writing to a file that nobody else can see."""
        return not self._path.exists() or self._path.stat().st_ino != self._inode

    def add(self, vectors: Mapping[int, Vector]) -> None:
        self.database.execute_many(
            "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?)",
            [
                (key, vector.title_length, " ".join(vector.languages), vector.words.tobytes())
                for key, vector in vectors.items()
            ],
        )

    def read(self, keys: Iterable[int]) -> dict[int, Vector]:
        """In the order given, less those that have no vector."""
        rows = self.database.execute(
            "SELECT v.* FROM json_each(?) AS wanted CROSS JOIN vectors v ON v.key = wanted.value",
            listed(keys),
        )
        return {
            key: Vector(np.frombuffer(words, "<u4"), title_length, frozenset(languages.split()))
            for key, title_length, languages, words in rows
        }

    def batches(self, keys: list[int]) -> Iterable[dict[int, Vector]]:
        """All the vectors, a bounded number of words at a time."""
        batch: dict[int, Vector] = {}
        size = 0
        for start in range(0, len(keys), 100):
            for key, vector in self.read(keys[start : start + 100]).items():
                batch[key] = vector
                if (size := size + len(vector.words)) > 200_000:
                    yield batch
                    batch, size = {}, 0
        if batch:
            yield batch

    def keys(self) -> Indices:
        return self.database.keys("SELECT key FROM vectors INDEXED BY vector_keys")

    def count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM vectors"))

    def remove(self, keys: Iterable[int]) -> None:
        self.database.write(f"DELETE FROM vectors WHERE {_WANTED}", listed(keys))
