"""The database, by subject."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path

from penchant.store.clicks import Clicks
from penchant.store.database import Database
from penchant.store.documents import Documents
from penchant.store.duels import Duels
from penchant.store.jobs import Jobs
from penchant.store.journal import Journal
from penchant.store.log import Log
from penchant.store.reactions import Reactions
from penchant.store.schema import MIGRATIONS
from penchant.store.sources import SourceRecord
from penchant.store.survey import Survey
from penchant_profiles.errors import PenchantError, StoppedError, describe


class Counter(StrEnum):
    IDENTITY = "identity"  # random, and fixed when the database is made
    REVISION = "revision"  # rises whenever a document comes, goes or moves, or is reacted to
    MODEL = "model"  # the last model's number
    PAUSED = "paused"
    UNINDEXED = "unindexed"
    REBUILDING = "rebuilding"  # the index was lost, and is not yet whole again


class Store:
    def __init__(self, path: Path) -> None:
        try:
            self.database = Database(path, MIGRATIONS)
        except sqlite3.DatabaseError as error:
            raise PenchantError(f"cannot open {path}: {error}") from None
        self.documents = Documents(self.database)
        self.log = Log(self.database)
        self.journal = Journal(self.database)
        self.reactions = Reactions(self.database)
        self.clicks = Clicks(self.database)
        self.duels = Duels(self.database)
        self.jobs = Jobs(self.database)
        self.survey = Survey(self.database)

    def source(self, name: str) -> SourceRecord:
        return SourceRecord(self.database, name)

    def get(self, counter: Counter) -> int:
        return self.database.value("SELECT value FROM counters WHERE name = ?", counter) or 0

    def set(self, counter: Counter, value: int) -> None:
        if self.get(counter) != value:
            self.database.write("REPLACE INTO counters VALUES (?, ?)", counter, value)

    def troubles(self) -> dict[str, str]:
        """What the last attempt at a task of upkeep failed with."""
        return dict(self.database.execute("SELECT task, cause FROM troubles").fetchall())

    @contextmanager
    def attempting(self, task: str) -> Iterator[None]:
        try:
            yield
        except StoppedError:
            raise
        except Exception as error:
            self.database.write("REPLACE INTO troubles VALUES (?, ?)", task, describe(error))
            raise
        if task in self.troubles():
            self.database.write("DELETE FROM troubles WHERE task = ?", task)

    def advance(self, counter: Counter) -> int:
        with self.database.transaction():
            self.set(counter, value := self.get(counter) + 1)
        return value
