"""Stores a source's changes in batches, and notes which mail is new."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from penchant.home import Home
from penchant.store.sources import SourceRecord
from penchant.store.store import Counter
from penchant_filters.mail.outcomes import Outcome, outcomes_of
from penchant_filters.mail.policy import DAY, is_recent
from penchant_profiles.document import Kind
from penchant_profiles.sources.base import (
    Change,
    Checkpoint,
    Expect,
    Flush,
    Found,
    Gone,
    Reacted,
    Role,
    Sighted,
)

_BATCH_CHANGES = 2000
_BATCH_SECONDS = 0.3


@dataclass(slots=True)
class Ingested:
    added: list[int] = field(default_factory=list)
    removed: int = 0


def ingest(
    home: Home, name: str, changes: Iterable[Change], ingested: Ingested, check: Callable[[], None]
) -> None:
    """Adds to `ingested` as it goes. `check` may raise to stop it before a batch is stored."""
    record = home.store.source(name)
    with home.store.database.in_bulk():
        for batch in _batches(changes):
            with home.store.database.transaction():
                check()
                before = len(ingested.added), ingested.removed
                _store(home, record, batch, ingested)
                if before != (len(ingested.added), ingested.removed):
                    home.store.advance(Counter.REVISION)


def is_arrival(home: Home, record: SourceRecord, found: Found, newest: float) -> bool:
    """Whether this is new mail from someone else."""
    document = found.document
    return (
        found.is_fresh
        and found.role is not Role.SENT
        and document.author.address not in home.config.me
        and is_recent(found.received, document.written, time.time(), newest)
        and not record.has_seen(document.identity)
    )


def _store(home: Home, record: SourceRecord, batch: list[Change], ingested: Ingested) -> None:
    now = time.time()
    state = record.state()
    remaining, newest = state.remaining, state.newest
    for change in batch:
        match change:
            case Found(is_copy=True) if not record.holds(change.document.identity):
                pass  # deleted this instant; a later pass fetches it whole
            case Found(document=document):
                key = home.store.documents.add(document, now)
                record.place(change, key)
                ingested.added.append(key)
                remaining = max(remaining - 1, 0)
                if document.kind is Kind.MAIL:
                    _note_mail(home, record, change, newest)
                    if document.written and document.written < now + DAY:
                        newest = max(newest, min(document.written, now))
            case Gone():
                ingested.removed += record.remove(change)
            case Reacted():
                if record.react(change):
                    home.store.advance(Counter.REVISION)
            case Sighted():
                record.see(change.identities)
            case Checkpoint():
                record.save(change)
            case Expect():
                remaining += change.count
    record.update(remaining=remaining, newest=newest)


def _note_mail(home: Home, record: SourceRecord, found: Found, newest: float) -> None:
    log, identity = home.store.log, found.document.identity
    if is_arrival(home, record, found, newest):
        log.add_arrival(record.name, found, time.time())
    record.see([identity])
    if found.is_fresh and (item := log.item_of(record.name, identity)) is not None:
        # Whose a star is takes the journal and the server to tell.
        outcomes = outcomes_of(found.flags, None) - {Outcome.STARRED}
        log.add_outcomes([(item, outcome) for outcome in outcomes], time.time())


def _batches(changes: Iterable[Change]) -> Iterator[list[Change]]:
    batch: list[Change] = []
    deadline = time.monotonic() + _BATCH_SECONDS
    try:
        for change in changes:
            batch.append(change)
            if (
                isinstance(change, Flush)
                or len(batch) >= _BATCH_CHANGES
                or time.monotonic() > deadline
            ):
                yield batch
                batch, deadline = [], time.monotonic() + _BATCH_SECONDS
    except Exception:
        yield batch  # what came before the failure is as good as ever
        raise
    if batch:
        yield batch
