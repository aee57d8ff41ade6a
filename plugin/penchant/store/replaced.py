"""The database that a restore would replace. It may be missing, ruined or of any format."""

import sqlite3
from contextlib import closing
from pathlib import Path

from penchant.store.store import Counter

_PATIENCE_SECONDS = 2


def is_open_elsewhere(path: Path) -> bool:
    """Whoever has it open would go on writing to it after it has been replaced."""
    try:
        with _connection(path) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def has_synced_since(path: Path, identity: int, moment: float) -> bool:
    """False for another home's database."""
    query = "SELECT 1 FROM sources, counters WHERE synced > ? AND counters.name = ? AND value = ?"
    try:
        with _connection(path) as connection:
            return bool(connection.execute(query, (moment, Counter.IDENTITY, identity)).fetchall())
    except sqlite3.Error:
        return False


def _connection(path: Path) -> closing[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?mode=rw"  # which makes no file
    return closing(sqlite3.connect(address, timeout=_PATIENCE_SECONDS, uri=True))
