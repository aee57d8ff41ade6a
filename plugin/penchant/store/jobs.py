"""Work that a command asks of the running daemon."""

import json
from typing import Any

from penchant.store.database import Database


class Jobs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def submit(self, name: str) -> int:
        return int(self._db.write("INSERT INTO jobs (name) VALUES (?)", name).lastrowid or 0)

    def after(self, last: int) -> list[tuple[int, str]]:
        select = "SELECT id, name FROM jobs WHERE id > ? AND result IS NULL ORDER BY id"
        return self._db.execute(select, last).fetchall()

    def finish(self, job: int, result: dict[str, Any]) -> None:
        self._db.write("UPDATE jobs SET result = ? WHERE id = ?", json.dumps(result), job)

    def result(self, job: int) -> dict[str, Any] | None:
        encoded = self._db.value("SELECT result FROM jobs WHERE id = ?", job)
        return json.loads(encoded) if encoded else None

    def withdraw(self, job: int) -> None:
        self._db.write("DELETE FROM jobs WHERE id = ?", job)
