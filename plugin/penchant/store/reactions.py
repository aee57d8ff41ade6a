"""What the user has shown or said about stored mail, other than by answering it."""

from penchant.store.database import Database
from penchant_filters.mail.outcomes import Reaction


class Reactions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> dict[int, Reaction]:
        """By key. What the user said overrides what they did."""
        # A star on mail that Penchant has marked counts only if the log saw the user set it.
        engaged = self._db.column(
            """SELECT key FROM locations WHERE is_answered
            UNION SELECT key FROM locations WHERE is_starred AND key NOT IN (
                SELECT key FROM marks JOIN arrivals USING (item) JOIN documents USING (identity)
                WHERE state != 'dropped')
            UNION SELECT key
            FROM outcomes JOIN arrivals USING (item) JOIN documents USING (identity)
            WHERE outcome IN ('starred', 'replied')"""
        )
        # Taking a flag off mail that one has read only means that it is dealt with.
        refused = self._db.column(
            """SELECT key FROM outcomes o JOIN arrivals USING (item) JOIN documents USING (identity)
            WHERE outcome = 'unflagged' AND NOT EXISTS (
                SELECT 1 FROM outcomes
                WHERE item = o.item AND outcome = 'read' AND time <= o.time)"""
        )
        said = self.feedback().items()
        return (
            dict.fromkeys(refused, Reaction.LESS)
            | dict.fromkeys(engaged, Reaction.ENGAGED)
            | {key: Reaction.MORE if is_wanted else Reaction.LESS for key, is_wanted in said}
        )

    def answered(self) -> set[int]:
        """By a mail program's flag."""
        return set(self._db.column("SELECT key FROM locations WHERE is_answered"))

    def with_feedback(self) -> set[int]:
        return set(self.feedback())

    def feedback(self) -> dict[int, bool]:
        """By key, the latest first: whether more such mail is wanted."""
        rows = self._db.execute(
            """SELECT key, is_wanted FROM feedback CROSS JOIN documents USING (identity)
            ORDER BY time DESC"""
        )
        return {key: bool(is_wanted) for key, is_wanted in rows}

    def set_feedback(self, identity: str, is_wanted: bool | None, now: float) -> None:
        if is_wanted is None:
            self._db.write("DELETE FROM feedback WHERE identity = ?", identity)
        else:
            self._db.write("REPLACE INTO feedback VALUES (?, ?, ?)", identity, is_wanted, now)
