"""A SQLite file that several threads and processes share."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import numpy as np

from penchant_profiles.errors import PenchantError
lazy from penchant_profiles.text.terms import Indices

_APPLICATION_ID = 0x50434854  # "PCHT"
_PATIENCE_SECONDS = 60


class _Held:
    """Closes its connection when dropped. Left alone, one waits for the cycle collector."""

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(
            path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
        # Not at exit, when a thread that was left running may be using it.
        weakref.finalize(self, self.connection.close).atexit = False


class Database:
    def __init__(self, path: Path, migrations: Sequence[str], *, durable: bool = True) -> None:
        self._path = path
        self._durable = durable
        self._local = threading.local()
        self._turn = threading.RLock()  # SQLite's own waiting is a poll that can starve a writer
        if not path.exists():
            path.touch(mode=0o600)
        self._migrate(migrations)

    def execute(self, sql: str, *values: Any, **named: Any) -> sqlite3.Cursor:
        return self._connection().execute(sql, named or values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> int:
        with self.transaction():
            return self._connection().executemany(sql, rows).rowcount

    def write(self, sql: str, *values: Any, **named: Any) -> sqlite3.Cursor:
        with self._turn:  # one statement is a transaction by itself
            return self._connection().execute(sql, named or values)

    def column(self, sql: str, *values: Any, **named: Any) -> list[Any]:
        return [row[0] for row in self.execute(sql, *values, **named)]

    def keys(self, sql: str, *values: Any, **named: Any) -> Indices:
        """The column called `key`, ascending and each once. No Python object is made for a row."""
        joined = self.value(f"SELECT group_concat(key) FROM ({sql})", *values, **named)
        keys = np.sort(np.fromstring(joined or "", np.int64, sep=","))
        return keys[np.diff(keys, prepend=-1) > 0]

    def value(self, sql: str, *values: Any, **named: Any) -> Any:
        rows = self._connection().execute(sql, named or values).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        connection = self._connection()
        if connection.in_transaction:
            yield
            return
        with self._turn:
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Meanwhile this thread has the cache to keep a large transaction's pages until its end."""
        usual = self.value("PRAGMA cache_size")
        self.execute("PRAGMA cache_size = -16000")  # kilobytes
        try:
            yield
        finally:
            self.execute(f"PRAGMA cache_size = {usual}")

    def scrub(self) -> bool:
        """Empties the write-ahead log, which still holds what was deleted, unless it is in use."""
        with self._turn:
            self.execute("PRAGMA busy_timeout = 200")
            try:
                return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self.execute(f"PRAGMA busy_timeout = {1000 * _PATIENCE_SECONDS}")

    def close(self) -> None:
        """This thread's connection. Another thread's closes when that thread ends."""
        vars(self._local).pop("held", None)

    def _connection(self) -> sqlite3.Connection:
        held: _Held | None = getattr(self._local, "held", None)
        if held is None:
            held = self._local.held = _Held(self._path)
            held.connection.executescript(
                f"""PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
                PRAGMA synchronous = {"FULL" if self._durable else "NORMAL"}"""
            )
        return held.connection

    def _migrate(self, migrations: Sequence[str]) -> None:
        if self._version(len(migrations)) == len(migrations):
            return
        # Only a new file heeds this. Most mail then fits one page.
        self.execute("PRAGMA page_size = 16384")
        self.execute("PRAGMA journal_mode = WAL")
        with self.transaction():
            for script in migrations[self._version(len(migrations)) :]:
                for statement in script.split(";\n"):
                    self.execute(statement)
            self.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            self.execute(f"PRAGMA user_version = {len(migrations)}")

    def _version(self, newest: int) -> int:
        version: int = self.value("PRAGMA user_version")
        if self.value("PRAGMA application_id") not in (0, _APPLICATION_ID):
            raise PenchantError(f"{self._path} belongs to another program")
        if version > newest:
            raise PenchantError(
                f"{self._path} has format {version} and this Penchant reads up to {newest}; "
                "upgrade Penchant"
            )
        return version


def listed(values: Iterable[str | int]) -> str:
    """A parameter for `IN (SELECT value FROM json_each(?))`, which takes any number of values."""
    return json.dumps(list(values), default=int)  # numpy has integers of its own
