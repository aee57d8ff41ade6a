"""What was read from one file."""

from penchant.store.database import Database


def keys_within(database: Database, source: str, container: str, limit: int) -> list[int]:
    """Less attachments."""
    return database.column(
        """SELECT key FROM locations CROSS JOIN documents USING (key)
        WHERE source = ? AND container = ? AND kind != 'attachment' LIMIT ?""",
        *(source, container, limit),
    )
