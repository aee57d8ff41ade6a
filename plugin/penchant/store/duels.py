"""Which arm's result was opened, each time that a search was interleaved."""

from collections.abc import Collection, Sequence

from penchant.store.database import Database, listed
from penchant.store.log import is_arm_of


class Duels:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, arms: Sequence[str], query: str, winner: str | None, now: float) -> None:
        self._db.write(
            "INSERT INTO duels VALUES (?, ?, ?, ?, ?)", now, *sorted(arms), query, winner
        )

    def all(self) -> list[tuple[str, str, str, str | None]]:
        select = "SELECT first, second, query, winner FROM duels ORDER BY time"
        return self._db.execute(select).fetchall()

    def names(self) -> set[str]:
        arms = self._db.column("SELECT first FROM duels UNION SELECT second FROM duels")
        return {arm.partition("/")[0] for arm in arms}

    def forget(self, names: Collection[str]) -> None:
        named = f"{is_arm_of('first')} OR {is_arm_of('second')}"
        self._db.write(f"DELETE FROM duels WHERE {named}", names=listed(names))
