"""The outcome log: each new message's scores at arrival, and what the user then did."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import decode

from penchant.store.database import Database, listed
from penchant.store.documents import IS_OWN_MAIL
from penchant_filters.mail.outcomes import Outcome
from penchant_filters.mail.policy import DAY
from penchant_filters.score import Reason, Score
from penchant_profiles.document import digest
from penchant_profiles.sources.base import Found, Role

FOLLOW_UP = 30 * DAY
"""How long after its arrival a message is watched for outcomes."""
_NAMES = "(SELECT value FROM json_each(:names))"


class Arrival(Struct, frozen=True):
    item: int
    source: str
    identity: str
    received: float | None
    flags: frozenset[str]


class Followed(NamedTuple):
    item: int
    container: str
    place: str


class Judged(NamedTuple):
    """A message as it was scored at arrival."""

    key: int
    value: float
    reasons: str | None
    """Encoded, since few are ever read."""
    was_flagged: bool
    mark: str | None
    """The state of its mark now."""

    @property
    def score(self) -> Score:
        return Score(self.value, decode(self.reasons or "[]", type=tuple[Reason, ...]))


class Entry(Struct, frozen=True):
    """One message's rows of the log, joined."""

    arrived: float
    scores: dict[str, float]
    is_flagged: bool
    outcomes: dict[Outcome, float]
    thread: str
    """A hash."""
    shows_stars: bool
    """It was certain, whatever it scored, that Penchant would not star it."""
    is_held_out: bool | None
    """None unless it deserved a flag, and a draw decided."""


def is_arm_of(column: str) -> str:
    """SQL: the arm is one of `:names`, or a variant of one, as NAME/network is."""
    return f"substr({column}, 1, instr({column} || '/', '/') - 1) IN {_NAMES}"


class Log:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add_arrival(self, source: str, found: Found, now: float) -> None:
        self._db.write(
            """INSERT OR IGNORE INTO arrivals
            (source, identity, message, arrived, received, flags, was_in_inbox, thread)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            *(source, found.document.identity, digest(found.document.id), now, found.received),
            *(" ".join(found.flags), found.role is Role.INBOX, digest(found.document.thread)),
        )

    def item_of(self, source: str, identity: str) -> int | None:
        select = "SELECT item FROM arrivals WHERE identity = ? AND source = ?"
        item: int | None = self._db.value(select, identity, source)
        return item

    def waiting(self) -> list[Arrival]:
        rows = self._db.execute(
            """SELECT item, source, identity, received, flags FROM arrivals
            WHERE NOT is_scored ORDER BY item"""
        )
        return [
            Arrival(item, source, identity, received, frozenset(flags.split()))
            for item, source, identity, received, flags in rows
        ]

    def add_scores(
        self,
        item: int,
        model: int,
        scores: Mapping[str, float],
        reasons: Iterable[Reason],
        now: float,
    ) -> None:
        """The action is "none" until a mark is confirmed."""
        explained = json.dumps([asdict(reason) for reason in reasons]) if scores else None
        with self._db.transaction():
            self._db.execute_many(
                "INSERT INTO scores VALUES (?, ?, ?, ?, 'none', 1, ?)",
                [(item, arm, model, score, now) for arm, score in scores.items()],
            )
            self._db.execute(
                "UPDATE arrivals SET is_scored = 1, reasons = ? WHERE item = ?", explained, item
            )

    def note_draw(self, item: int, *, is_held_out: bool, probability: float) -> None:
        """For a message that deserved a flag: how the draw fell, and how likely that was."""
        update = "UPDATE scores SET action = ?, probability = ? WHERE item = ?"
        self._db.write(update, "held" if is_held_out else "none", probability, item)

    def note_stars_show(self, item: int) -> None:
        self._db.write("UPDATE arrivals SET shows_stars = 1 WHERE item = ?", item)

    def note_flag(self, item: int) -> None:
        self._db.write("UPDATE scores SET action = 'flag' WHERE item = ?", item)

    def add_outcomes(self, outcomes: Collection[tuple[int, Outcome]], now: float) -> int:
        """How many are new."""
        rows = [(*outcome, now) for outcome in outcomes]
        return (
            self._db.execute_many("INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?)", rows)
            if rows
            else 0
        )

    def note_moves(self, source: str, now: float) -> None:
        """After a whole pass over the source: what has left the inbox, and what lies nowhere."""
        rows = self._db.execute(
            """SELECT a.item, a.was_in_inbox AND NOT max(role IS 'inbox'), count(role)
            FROM arrivals a
            LEFT JOIN documents d ON d.identity = a.identity
            LEFT JOIN locations l INDEXED BY locations_by_key
                ON l.key = d.key AND l.source = a.source
            WHERE a.source = ? AND a.arrived > ? GROUP BY a.item""",
            source,
            now - FOLLOW_UP,
        ).fetchall()
        moves = [
            (item, Outcome.ARCHIVED if copies else Outcome.DELETED)
            for item, has_left, copies in rows
            if has_left or not copies
        ]
        self.add_outcomes(moves, now)
        # It was taken out of Trash, or was between two folders as they were listed.
        if present := [item for item, _, copies in rows if copies]:
            self._db.write(
                """DELETE FROM outcomes
                WHERE outcome = 'deleted' AND item IN (SELECT value FROM json_each(?))""",
                listed(present),
            )

    def judged(self, arm: str, since: float, sources: Collection[str]) -> list[Judged]:
        """The stored mail that came to these sources, best first."""
        rows = self._db.execute(
            f"""SELECT key, score, reasons, max(action = 'flag'), max(state)
            FROM arrivals INDEXED BY arrivals_by_time
            CROSS JOIN scores USING (item) CROSS JOIN documents USING (identity)
            LEFT JOIN marks USING (item)
            WHERE arm = :arm AND arrived > :since AND source IN {_NAMES}
            GROUP BY key ORDER BY score DESC, key DESC""",
            arm=arm,
            since=since,
            names=listed(sources),
        )
        return list(map(Judged._make, rows))

    def has_judged(self, since: float) -> bool:
        select = "SELECT 1 FROM arrivals WHERE arrived > ? AND reasons NOT NULL LIMIT 1"
        return bool(self._db.value(select, since))

    def replies(self, me: Collection[str], now: float) -> dict[int, int]:
        """For each followed item that the user's stored mail answers, the first answer's key."""
        rows = self._db.execute(
            f"""SELECT a.item, min(d.key) FROM arrivals a INDEXED BY arrivals_by_time
            CROSS JOIN documents d INDEXED BY documents_by_parent ON d.answers = a.message
            CROSS JOIN locations l ON l.key = d.key
            WHERE a.arrived > :since AND {IS_OWN_MAIL} GROUP BY a.item""",
            me=listed(me),
            since=now - FOLLOW_UP,
        )
        return dict(rows.fetchall())

    def followed(self, source: str, account: str, now: float) -> list[Followed]:
        """Where recent arrivals lie, and any that carry Penchant's flag, under whatever name the
        account had when it was set."""
        rows = self._db.execute(
            """SELECT a.item, l.container, l.item FROM arrivals a
            CROSS JOIN documents d ON d.identity = a.identity
            CROSS JOIN locations l INDEXED BY locations_by_key ON l.key = d.key
            WHERE l.source = :source AND a.item IN (
                SELECT item FROM arrivals WHERE arrived > :since AND source = :source
                UNION SELECT item FROM marks WHERE account = :account AND state = 'set')""",
            source=source,
            account=account,
            since=now - FOLLOW_UP,
        )
        return [Followed(*row) for row in rows]

    def entries(self) -> list[Entry]:
        """Each scored message once, even if it came to two accounts."""
        rows = self._db.execute(
            """SELECT min(a.arrived), json_group_object(arm, score), max(action = 'flag'), (
                SELECT json_group_object(outcome, time) FROM outcomes
                WHERE item IN (SELECT item FROM arrivals WHERE identity = a.identity)),
                coalesce(thread, identity), min(shows_stars),
                iif(min(probability) < 1, max(action = 'held'), NULL)
            FROM arrivals a JOIN scores s ON s.item = a.item GROUP BY a.identity ORDER BY 1"""
        )
        return [
            Entry(
                arrived,
                json.loads(scores),
                bool(flagged),
                {Outcome(name): time for name, time in json.loads(outcomes).items()},
                thread,
                bool(shows_stars),
                None if held is None else bool(held),
            )
            for arrived, scores, flagged, outcomes, thread, shows_stars, held in rows
        ]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Each score with its arrival, and last the times of that message's outcomes."""
        for *cells, outcomes in self._db.execute(
            """SELECT item, source, arrived, arm, model, score, action, probability,
                (SELECT json_group_object(outcome, time) FROM outcomes WHERE item = a.item)
            FROM arrivals a JOIN scores USING (item) ORDER BY item, arm"""
        ):
            yield *cells, json.loads(outcomes)

    def names(self) -> set[str]:
        """Of the sources that mail came to, and of the models that scored it."""
        names = self._db.column("SELECT source FROM arrivals UNION SELECT arm FROM scores")
        return {name.partition("/")[0] for name in names}

    def forget(self, names: Collection[str]) -> None:
        """Deletes the mail that came to these sources, and the scores by their models."""
        named = f"IN {_NAMES}"
        arrived = f"item IN (SELECT item FROM arrivals WHERE source {named})"
        with self._db.transaction():
            for rows in (
                f"scores WHERE {is_arm_of('arm')} OR {arrived}",
                f"outcomes WHERE {arrived}",
                f"marks WHERE {arrived}",
                f"arrivals WHERE source {named}",
                "feedback WHERE identity NOT IN (SELECT identity FROM documents)",
            ):
                self._db.execute(f"DELETE FROM {rows}", names=listed(names))

    def counts(self) -> dict[str, int]:
        select = (
            "SELECT count(*), coalesce(sum(action = 'flag'), 0) FROM scores WHERE arm = 'blend'"
        )
        scored, flagged = self._db.execute(select).fetchone()
        outcomes = self._db.execute("SELECT outcome, count(*) FROM outcomes GROUP BY outcome")
        return {"scored": scored, "flagged": flagged, **dict(outcomes.fetchall())}
