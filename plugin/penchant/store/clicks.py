"""The search results that the user opened, and what was learned from them."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import json

from penchant.store.database import Database
from penchant_filters.search.signals import DEFAULT_WEIGHTS, Page, Weights

_REMEMBERED = 500
_LATEST = f"(SELECT * FROM clicks ORDER BY id DESC LIMIT {_REMEMBERED})"


class Click(NamedTuple):
    time: float
    document: str | None
    """Its public id, unless it has been deleted."""
    rank: int


class Clicks:
    """All are kept, and the latest count."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, key: int, query: str | None, page: Page, weights: Weights, now: float) -> None:
        """Nothing, if the document has been deleted meanwhile."""
        self._db.write(
            "INSERT INTO clicks SELECT NULL, ?, key, ?, ?, ? FROM documents WHERE key = ?",
            *(now, query, json.encode(weights).decode(), json.encode(page).decode(), key),
        )

    def opened(self) -> dict[int, float]:
        """By key, when each document was last opened."""
        select = f"SELECT key, max(time) FROM {_LATEST} WHERE key NOT NULL GROUP BY key"
        return dict(self._db.execute(select).fetchall())

    def opened_for(self, query: str | None) -> dict[int, int]:
        """By key, how often."""
        select = f"SELECT key, count(*) FROM {_LATEST} WHERE query = ? GROUP BY key"
        return dict(self._db.execute(select, query).fetchall())

    def pages(self) -> list[Page]:
        pages = self._db.column(f"SELECT page FROM {_LATEST}")
        return [json.decode(page, type=Page) for page in pages]

    def weights(self) -> Weights:
        learned = self._db.value("SELECT weights FROM clicks ORDER BY id DESC LIMIT 1")
        return DEFAULT_WEIGHTS | json.decode(learned or "{}", type=Weights)

    def rows(self) -> Iterator[Click]:
        select = """SELECT time, contents.id, json_extract(page, '$[0][0]')
            FROM clicks LEFT JOIN contents USING (key) ORDER BY clicks.id"""
        return map(Click._make, self._db.execute(select).fetchall())

    def forget(self) -> None:
        self._db.write("DELETE FROM clicks")
