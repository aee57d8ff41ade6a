"""Every mark, written down before it is set."""

from collections.abc import Collection
from enum import StrEnum

from msgspec import Struct

from penchant.store.database import Database, listed
from penchant_filters.mail.styles import MarkStyle


class MarkState(StrEnum):
    WANTED = "wanted"
    WRITING = "writing"  # the command may or may not have reached the server
    SET = "set"
    DOUBTFUL = "doubtful"  # cut off while writing, on a server without keywords
    REMOVED = "removed"  # by the user; a star that comes later is theirs
    DROPPED = "dropped"  # never set, and never will be
    UNDONE = "undone"


class Mark(Struct, frozen=True):
    item: int
    identity: str
    style: MarkStyle
    state: MarkState
    place: str | None
    has_keyword: bool
    time: float


class Journal:
    def __init__(self, database: Database) -> None:
        self._db = database

    def want(self, item: int, account: str, style: str, now: float) -> None:
        self._db.write(
            """INSERT OR IGNORE INTO marks (item, account, style, state, time)
            VALUES (?, ?, ?, ?, ?)""",
            *(item, account, style, MarkState.WANTED, now),
        )

    def count_since(self, moment: float) -> int:
        select = "SELECT count(*) FROM marks WHERE time > ? AND state != ?"
        return int(self._db.value(select, moment, MarkState.DROPPED))

    def count_standing(self, sources: Collection[str]) -> int:
        select = """SELECT count(*) FROM marks JOIN arrivals USING (item)
            WHERE state = ? AND source IN (SELECT value FROM json_each(?))"""
        return int(self._db.value(select, MarkState.SET, listed(sources)))

    def begin(self, item: int, place: str, *, has_keyword: bool) -> None:
        self._db.write(
            "UPDATE marks SET state = ?, place = ?, has_keyword = ? WHERE item = ?",
            *(MarkState.WRITING, place, has_keyword, item),
        )

    def confirm(self, item: int, *, has_keyword: bool) -> None:
        update = "UPDATE marks SET state = ?, has_keyword = ? WHERE item = ?"
        self._db.write(update, MarkState.SET, has_keyword, item)

    def move(self, item: int, state: MarkState) -> None:
        self._db.write("UPDATE marks SET state = ? WHERE item = ?", state, item)

    def pending(self, account: str) -> list[Mark]:
        return self.marks(account, MarkState.WANTED, MarkState.WRITING)

    def marks(self, account: str, *states: MarkState) -> list[Mark]:
        rows = self._db.execute(
            """SELECT item, identity, style, state, place, has_keyword, time
            FROM marks JOIN arrivals USING (item)
            WHERE account = ? AND state IN (SELECT value FROM json_each(?)) ORDER BY item""",
            account,
            listed(states),
        )
        return [
            Mark(
                item,
                identity,
                MarkStyle.parse(style),
                MarkState(state),
                place,
                bool(has_keyword),
                time,
            )
            for item, identity, style, state, place, has_keyword, time in rows
        ]
