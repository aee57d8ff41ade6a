"""How far each source has been read, and where its documents lie."""

import json
from collections.abc import Collection

from msgspec import Struct

from penchant.store.database import Database, listed
from penchant.store.survey import Survey
from penchant_filters.mail.policy import ANSWERED, FLAGGED
from penchant_profiles.sources.base import Checkpoint, Found, Gone, Reacted, SourceSettings
from penchant_profiles.sources.imap.folders import KEYWORD

_TABLES = ("locations", "containers", "seen")
_PAUSE = "\npause"  # a container that no source has; its cursor is when the pause ends


class SourceState(Struct, frozen=True):
    synced: float | None = None
    error: str | None = None
    remaining: int = 0
    newest: float = 0


class SourceRecord:
    """One source's rows. It is the `Known` that the source is given."""

    def __init__(self, database: Database, name: str) -> None:
        self._db = database
        self.name = name

    def cursor(self, container: str) -> str | None:
        cursor: str | None = self._db.value(
            "SELECT cursor FROM containers WHERE source = ? AND container = ?", self.name, container
        )
        return cursor

    def cursors(self, below: str = "") -> dict[str, str]:
        select = "SELECT container, cursor FROM containers WHERE source = :source"
        # "0" is the character after "/".
        within = " AND container >= :top AND container < :top || '0'" if below else ""
        rows = self._db.execute(select + within, source=self.name, top=below)
        if not below:
            return dict(rows)
        return {name: cursor for name, cursor in rows if f"{name}/".startswith(f"{below}/")}

    def items(self, container: str, among: Collection[str] | None = None) -> set[str]:
        select = "SELECT item FROM locations WHERE source = ? AND container = ?"
        if among is None:
            return set(self._db.column(select, self.name, container))
        select += " AND item IN (SELECT value FROM json_each(?))"
        return set(self._db.column(select, self.name, container, listed(among)))

    def count_items(self, container: str) -> int:
        select = "SELECT count(*) FROM locations WHERE source = ? AND container = ?"
        return int(self._db.value(select, self.name, container))

    def holds(self, identity: str) -> bool:
        return self._db.value("SELECT 1 FROM documents WHERE identity = ?", identity) is not None

    def state(self) -> SourceState:
        select = "SELECT synced, error, remaining, newest FROM sources WHERE name = ?"
        return SourceState(*self._db.execute(select, self.name).fetchone() or ())

    def paused_until(self) -> float:
        """When the service is willing to be asked again."""
        return float(self.cursor(_PAUSE) or 0)

    def pause(self, until: float) -> None:
        self.save(Checkpoint(_PAUSE, str(until)))

    def end_pause(self) -> None:
        if self.paused_until():
            self.remove(Gone(_PAUSE))

    def count(self) -> int:
        return self._db.value("SELECT documents FROM sources WHERE name = ?", self.name) or 0

    def problems(self) -> list[tuple[str, str]]:
        rows = self._db.execute(
            """SELECT container, problems FROM containers INDEXED BY containers_with_problems
            WHERE source = ? AND problems NOT NULL""",
            self.name,
        )
        return [(container, one) for container, problems in rows for one in json.loads(problems)]

    def has_seen(self, identity: str) -> bool:
        select = "SELECT 1 FROM seen WHERE source = ? AND identity = ?"
        return self._db.value(select, self.name, identity) is not None

    def see(self, identities: Collection[str]) -> None:
        for identity in identities:
            self._db.write("INSERT OR IGNORE INTO seen VALUES (?, ?)", self.name, identity)

    def place(self, found: Found, key: int) -> None:
        where = self.name, found.container
        self._db.write("INSERT OR IGNORE INTO containers (source, container) VALUES (?, ?)", *where)
        is_starred = FLAGGED in found.flags and KEYWORD.lower() not in found.flags
        self._db.write(
            "INSERT OR IGNORE INTO locations VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(*where, found.item, key, found.role, ANSWERED in found.flags, is_starred),
        )

    def react(self, reacted: Reacted) -> int:
        """How many items changed."""
        now = """(item IN (SELECT value FROM json_each(:starred)),
            item IN (SELECT value FROM json_each(:answered)))"""
        return self._db.write(
            f"""UPDATE locations SET (is_starred, is_answered) = {now}
            WHERE source = :source AND container = :container AND item IN (
                SELECT value FROM json_each(:starred) UNION SELECT value FROM json_each(:answered)
                UNION SELECT item FROM locations INDEXED BY locations_reacted_to
                WHERE is_answered OR is_starred)
            AND (is_starred, is_answered) != {now}""",
            source=self.name,
            container=reacted.container,
            starred=listed(reacted.starred),
            answered=listed(reacted.answered),
        ).rowcount

    def remove(self, gone: Gone) -> int:
        """How many items there were."""
        where, place = "WHERE source = ? AND container = ?", (self.name, gone.container)
        if gone.items is None:
            self._db.write(f"DELETE FROM containers {where}", *place)
            return self._db.write(f"DELETE FROM locations {where}", *place).rowcount
        return self._db.write(
            f"DELETE FROM locations {where} AND item IN (SELECT value FROM json_each(?))",
            *place,
            listed(gone.items),
        ).rowcount

    def save(self, checkpoint: Checkpoint) -> None:
        problems = json.dumps(list(checkpoint.problems)) if checkpoint.problems else None
        self._db.write(
            """INSERT INTO containers VALUES (?, ?, ?, ?) ON CONFLICT (source, container)
            DO UPDATE SET cursor = excluded.cursor, problems = excluded.problems""",
            *(self.name, checkpoint.container, checkpoint.cursor, problems),
        )

    def update(self, **columns: float | str | None) -> None:
        """Sets fields of `SourceState`."""
        assignments = ", ".join(f"{column} = :{column}" for column in columns)
        self._db.write(
            f"UPDATE sources SET {assignments} WHERE name = :name", name=self.name, **columns
        )

    def register(self, settings: SourceSettings) -> bool:
        """Starts afresh, and says so, if the name is new or now stands for something else."""
        row = self.name, settings.kind, settings.target
        if self._db.value("SELECT 1 FROM sources WHERE (name, kind, target) = (?, ?, ?)", *row):
            return False
        with self._db.transaction():
            # The same mailbox may only have got a new address, and its marks go with it.
            self._db.execute(
                """UPDATE marks SET account = ?
                WHERE account = (SELECT target FROM sources WHERE name = ?)""",
                *(settings.target, self.name),
            )
            self.forget()
            self._db.execute("INSERT INTO sources (name, kind, target) VALUES (?, ?, ?)", *row)
        return True

    def forget(self) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM sources WHERE name = ?", self.name)
            for table in _TABLES:
                self._db.execute(f"DELETE FROM {table} WHERE source = ?", self.name)


def forget_all_but(database: Database, names: Collection[str]) -> bool:
    """Whether there were any others."""
    others = set(database.column("SELECT name FROM sources")) - set(names)
    for name in others:
        Survey(database).forget(name)
        SourceRecord(database, name).forget()
        # Other mail's logged reasons may quote its terms.
        database.write(
            """UPDATE arrivals SET reasons = (
                SELECT json_group_array(json(reason.value)) FROM json_each(reasons) AS reason
                WHERE ? NOT IN (SELECT value FROM json_each(reason.value, '$.sources')))
            WHERE reasons NOT NULL""",
            name,
        )
    return bool(others)
