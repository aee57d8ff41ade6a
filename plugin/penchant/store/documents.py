"""Documents, and which of them serve which purpose."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import msgspec

from penchant.store.database import Database, listed
from penchant_profiles.document import Document, Kind, Person, digest
from penchant_profiles.model.listing import Listing
from penchant_profiles.sources.base import Role
lazy from penchant_profiles.text.terms import Indices

# Anyone can put the user's address in From. On a server, mail is theirs only if it lies in Sent.
IS_OWN_MAIL = """
    d.sender IN (SELECT value FROM json_each(:me))
    AND (l.role = 'sent' OR l.source NOT IN (
        SELECT name FROM sources WHERE kind = 'imap'
        AND EXISTS (SELECT 1 FROM locations WHERE source = name AND role = 'sent')))
"""
_IN_SOURCES = "source IN (SELECT value FROM json_each(:sources))"
_BATCH = 200

people_in = msgspec.json.Decoder(tuple[Person, ...]).decode


class Location(NamedTuple):
    source: str
    container: str
    item: str
    role: Role


class Exchange(NamedTuple):
    sender: str
    written: float
    answered: float | None
    """When the user first did."""


class Documents:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, document: Document, now: float) -> int:
        """The key, which is the old one if the document is stored already."""
        identity = document.identity
        if (key := self.key_of(identity)) is not None:
            return key
        sender = document.author.address if document.kind is Kind.MAIL else ""
        message = digest(document.id) if document.kind is Kind.MAIL else None
        answers = digest(document.parent) if document.parent else None
        key = self._db.execute(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(identity, document.kind, sender, message, answers),
            *(len(document.text), document.written, now),
        ).lastrowid
        people = msgspec.json.encode(document.people).decode()
        self._db.execute(
            "INSERT INTO contents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(key, document.id, document.title, people, document.venue),
            *(document.thread, document.parent, document.is_bulk, document.text),
        )
        assert key is not None
        return key

    def key_of(self, identity: str) -> int | None:
        key: int | None = self._db.value("SELECT key FROM documents WHERE identity = ?", identity)
        return key

    def read(self, keys: Iterable[int]) -> Iterator[tuple[int, Document]]:
        """In the order given, less those that have been deleted."""
        wanted = list(keys)
        for start in range(0, len(wanted), _BATCH):
            rows = self._db.execute(
                """SELECT c.*, kind, written, identity FROM json_each(?) AS wanted
                CROSS JOIN contents c ON c.key = wanted.value
                CROSS JOIN documents d ON d.key = c.key""",
                listed(wanted[start : start + _BATCH]),
            ).fetchall()
            yield from ((row[0], _document(*row[1:])) for row in rows)

    def locations(self, key: int) -> list[Location]:
        rows = self._db.execute(
            "SELECT source, container, item, role FROM locations WHERE key = ?", key
        )
        return [
            Location(source, container, item, Role(role)) for source, container, item, role in rows
        ]

    def sizes(self, keys: Iterable[int]) -> dict[int, int]:
        select = """SELECT json_group_array(json_array(key, size)) FROM documents
            WHERE key IN (SELECT value FROM json_each(?))"""
        return dict(json.loads(self._db.value(select, listed(keys))))

    def times(self, keys: Iterable[int], now: float) -> dict[int, float]:
        """When each was written or, if that is unknown or in the future, first seen."""
        rows = self._db.execute(
            """SELECT key, iif(written <= ?, written, first_seen) FROM documents
            WHERE key IN (SELECT value FROM json_each(?))""",
            now,
            listed(keys),
        )
        return dict(rows.fetchall())

    def dates(self, keys: Iterable[int], now: float) -> dict[int, float]:
        """When each was written, where that is known and not in the future."""
        select = """SELECT key, written FROM documents
            WHERE key IN (SELECT value FROM json_each(?)) AND written <= ?"""
        return dict(self._db.execute(select, listed(keys), now).fetchall())

    def mail_named(self, message_id: str) -> list[int]:
        return self._db.column("SELECT key FROM documents WHERE message = ?", digest(message_id))

    def all_keys(self) -> Indices:
        return self._db.keys("SELECT key FROM documents INDEXED BY documents_by_sender")

    def last_key(self) -> int:
        return self._db.value("SELECT max(key) FROM documents") or 0

    def searchable(self, sources: Collection[str]) -> Indices:
        return self._db.keys(
            f"SELECT key FROM locations WHERE {_IN_SOURCES} AND role != 'network'",
            sources=listed(sources),
        )

    def lying_in(self, source: str, pattern: str) -> list[int]:
        """The keys in the containers that match, given a slash at either end."""
        return self._db.column(
            """SELECT key FROM locations WHERE source = :source AND container IN (
                SELECT container FROM containers
                WHERE source = :source AND '/' || container || '/' GLOB :pattern)""",
            source=source,
            pattern=pattern,
        )

    def within(self, source: str, container: str, limit: int) -> list[int]:
        """What was read from one file, less attachments."""
        return self._db.column(
            """SELECT key FROM locations CROSS JOIN documents USING (key)
            WHERE source = ? AND container = ? AND kind != 'attachment' LIMIT ?""",
            *(source, container, limit),
        )

    def with_role(self, source: str, role: Role) -> list[int]:
        return self._db.column(
            "SELECT DISTINCT key FROM locations WHERE source = ? AND role = ? ORDER BY key",
            source,
            role,
        )

    def count_with_role(self, source: str, role: Role) -> int:
        select = "SELECT count(DISTINCT key) FROM locations WHERE source = ? AND role = ?"
        return int(self._db.value(select, source, role))

    def own_mail(self, source: str, me: Collection[str]) -> list[int]:
        return self._db.column(
            f"""SELECT DISTINCT d.key FROM documents d
            CROSS JOIN locations l INDEXED BY locations_by_key ON l.key = d.key
            WHERE l.source = :source AND {IS_OWN_MAIL} ORDER BY d.written, d.key""",
            source=source,
            me=listed(me),
        )

    def mail(self) -> list[int]:
        return self._db.column("SELECT key FROM documents WHERE kind = 'mail'")

    def incoming(
        self,
        sources: Collection[str],
        me: Collection[str],
        now: float,
        limit: int,
        leeway: float = 86_400,
    ) -> dict[int, float]:
        """The latest mail from others, with when it was written."""
        rows = self._db.execute(
            f"""SELECT key, coalesce(written, first_seen) AS time FROM documents
            WHERE key IN (
                SELECT key FROM locations WHERE {_IN_SOURCES} AND role IN ('inbox', 'archive'))
            AND kind = 'mail' AND sender NOT IN (SELECT value FROM json_each(:me)) AND time <= :now
            ORDER BY time DESC LIMIT :limit""",
            sources=listed(sources),
            me=listed(me),
            now=now + leeway,
            limit=limit,
        )
        return dict(rows.fetchall())

    def exchanges(self, me: Collection[str], sender: str | None = None) -> Iterator[Exchange]:
        """All mail, or one sender's."""
        by_sender = "" if sender is None else "AND sender = :sender"
        rows = self._db.execute(
            f"""SELECT sender, coalesce(written, first_seen), (
                SELECT min(coalesce(written, first_seen)) FROM documents
                INDEXED BY documents_by_parent
                WHERE answers = d.message AND sender IN (SELECT value FROM json_each(:me)))
            FROM documents d WHERE kind = 'mail' {by_sender}""",
            me=listed(me),
            sender=sender,
        )
        return map(Exchange._make, rows)

    def parents_dates(self, keys: Collection[int]) -> dict[int, float]:
        """For those that answer stored mail, when that was written."""
        # Without the +, SQLite looks up every key for every parent.
        rows = self._db.execute(
            """SELECT d.key, max(parent.written) FROM documents parent
            CROSS JOIN documents d INDEXED BY documents_by_parent ON d.answers = parent.message
            WHERE +d.key IN (SELECT value FROM json_each(?)) AND parent.written NOT NULL
            GROUP BY d.key""",
            listed(keys),
        )
        return dict(rows.fetchall())

    def people(self, keys: Collection[int]) -> Iterator[Person]:
        for people in self._db.column(
            "SELECT DISTINCT people FROM contents WHERE key IN (SELECT value FROM json_each(?))",
            listed(keys),
        ):
            yield from people_in(people)

    def listings(self, keys: Collection[int]) -> list[Listing]:
        """The papers among them, and what else of a profile may be one."""
        rows = self._db.execute(
            """SELECT (SELECT min(source) FROM locations l WHERE l.key = d.key),
                key, title, size, written, kind = 'paper', people
            FROM documents d CROSS JOIN contents USING (key)
            WHERE key IN (SELECT value FROM json_each(?)) AND kind IN ('paper', 'profile')
            ORDER BY key""",
            listed(keys),
        )
        return [Listing._make((*row, partial(people_in, people))) for *row, people in rows]

    def own_listings(self, source: str) -> list[Listing]:
        own = self.listings(self.with_role(source, Role.OWN))
        return [one._replace(source=source) for one in own]

    def delete_unplaced(self) -> list[int]:
        """Deletes what lies nowhere any more. Scores and outcomes stay, but no word of it."""
        if self._db.value("SELECT 1 FROM unplaced LIMIT 1") is None:
            return []
        with self._db.transaction():
            self._db.execute(
                """DELETE FROM unplaced
                WHERE EXISTS (SELECT 1 FROM locations l WHERE l.key = unplaced.key)"""
            )
            keys = self._db.column("SELECT key FROM unplaced")
            self._db.execute(
                """UPDATE arrivals SET reasons = NULL
                WHERE identity IN (SELECT identity FROM documents WHERE key IN unplaced)"""
            )
            for table in ("contents", "documents", "unplaced"):
                self._db.execute(f"DELETE FROM {table} WHERE key IN unplaced")
        return keys


def _document(*row: Any) -> Document:
    public_id, title, people, venue, thread, parent, is_bulk, text, kind, written, identity = row
    return Document(
        Kind(kind),
        public_id,
        title,
        text,
        people_in(people),
        venue,
        thread,
        parent,
        written,
        bool(is_bulk),
        identity,
    )
