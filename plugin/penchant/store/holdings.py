"""Which documents are still there."""

from collections.abc import Iterable

from penchant.store.database import Database, listed


def held(database: Database, keys: Iterable[int], sources: Iterable[str]) -> set[int]:
    """Those of the keys that lie in one of the sources."""
    return set(
        database.column(
            """SELECT locations.key FROM json_each(?) AS wanted
            CROSS JOIN locations INDEXED BY locations_by_key ON locations.key = wanted.value
            WHERE source IN (SELECT value FROM json_each(?))""",
            listed(keys),
            listed(sources),
        )
    )
