"""What expertise mining reads of many documents at once, without their text."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from penchant.store.database import Database, listed
from penchant.store.documents import people_in
from penchant_filters.experts.catalogue import Card
from penchant_filters.experts.identities import Byline, byline_of
from penchant_filters.experts.titles import is_overview, is_reply, thread_of
from penchant_profiles.document import Kind, Part
from penchant_profiles.text.terms import Indices

_NO_ONE = frozenset(["", "anonymous", "anon", "anon.", "unknown", "n.n.", "et al.", "others"])
_WRITERS = (Part.AUTHOR, Part.USER)
_IN_SOURCES = "source IN (SELECT value FROM json_each(?))"


def keys_in(database: Database, sources: Collection[str]) -> Indices:
    return database.keys(f"SELECT key FROM locations WHERE {_IN_SOURCES}", listed(sources))


def cards(database: Database, keys: Collection[int], now: float) -> Iterator[Card]:
    """Of all but bulk mail and attachments, which their sender may not have written."""
    rows = database.execute(
        """SELECT key, iif(written <= ?, written, NULL), kind, title, parent, venue, people
        FROM documents CROSS JOIN contents USING (key)
        WHERE key IN (SELECT value FROM json_each(?)) AND NOT is_bulk AND kind != 'attachment'
        ORDER BY key""",
        now,
        listed(keys),
    )
    for key, written, kind, title, parent, venue, people in rows:
        if kind == Kind.MAIL:
            thread = thread_of(title) or key
            yield Card(
                key, written, thread, bool(parent) or is_reply(title), False, "", _bylines(people)
            )
        else:
            yield Card(key, written, 0, False, is_overview(title), venue, _bylines(people))


@lru_cache(maxsize=4096)
def _bylines(people: str) -> list[Byline]:
    return [
        byline_of(one.name, one.address, one.orcid, one.id, one.affiliation)
        for one in people_in(people)
        if one.part in _WRITERS and (one.name.lower() not in _NO_ONE or one.address)
    ]
