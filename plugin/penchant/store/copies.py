"""A copy of the database: taking one, and fitting it to the time and place of its return."""

import sqlite3
from contextlib import closing
from pathlib import Path

from penchant.store.journal import MarkState
from penchant.store.store import Store
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.imap.places import BASELINE


def copy_database(path: Path, copy: Path) -> None:
    """As it is at one moment, whoever is writing."""
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
        target.execute("DELETE FROM jobs")  # their commands wait on the original
        target.commit()
        if target.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise PenchantError(f"{path} is damaged; restore an earlier backup")


def retarget(store: Store, name: str, target: str) -> None:
    """The source is the same one, in another place."""
    store.database.write("UPDATE sources SET target = ? WHERE name = ?", target, name)


def disown_flags(store: Store) -> int:
    """For a copy that later runs have overtaken. Any flag that it knows of may since have become
    the user's own star, and any mail that it has yet to judge may have been flagged and unflagged.
    Tells how many flags are given up."""
    database, move = store.database, "UPDATE marks SET state = ? WHERE state = ?"
    with database.transaction():
        # As when an account is added, none of the mail that it then holds will count as new.
        database.execute("DELETE FROM containers WHERE container = ?", BASELINE)
        database.execute("UPDATE arrivals SET is_scored = 1 WHERE NOT is_scored")
        database.execute(move, MarkState.DROPPED, MarkState.WANTED)
        database.execute(move, MarkState.DOUBTFUL, MarkState.WRITING)
        return database.execute(move, MarkState.DOUBTFUL, MarkState.SET).rowcount
