"""What would be flagged, by the same judgement as the real thing, with nothing written."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from penchant.caches.snapshot import Snapshot
from penchant.home import Home
from penchant.operations.ingesting import is_arrival
from penchant.operations.mail.learning import HISTORY
from penchant.operations.mail.triage import candidate_of, flags_left, judge
from penchant.operations.models.fitting import fit
from penchant.operations.models.freshness import current_snapshot
from penchant_filters.mail.policy import DAY, Candidate
from penchant_filters.score import Score
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Found, Role
from penchant_profiles.sources.imap.folders import INBOX, Folder
from penchant_profiles.sources.imap.places import BASELINE
from penchant_profiles.sources.imap.source import ImapSource, NewMail


@dataclass(frozen=True, slots=True)
class Preview:
    flagged: list[tuple[Document, Score]]
    considered: int
    errors: dict[str, str]


def preview(home: Home, past_days: float | None = None) -> Preview:
    """Of mail that has yet to be judged or, with `past_days`, of stored mail as if it were new."""
    candidates: list[tuple[Document, Candidate, str]] = []
    errors = {}
    if past_days is None:
        for arrival in home.store.log.waiting():
            if found := candidate_of(home, arrival):
                candidates.append((*found, arrival.source))
        for name in home.config.of_kind("imap"):
            try:
                candidates += _on_server(home, name)
            except PenchantError as error:
                errors[name] = str(error)
    else:
        candidates += _past(home, past_days)
    snapshot = (current_snapshot(home) or _unpublished_fit(home)) if candidates else None
    flagged = []
    if snapshot and snapshot.has_profile:
        for document, candidate, account in candidates:
            if (verdict := judge(home, snapshot, document, candidate, account)).deserves_flag:
                flagged.append((document, verdict.score))
    flagged.sort(key=lambda pair: -pair[1].value)
    if past_days is None:
        flagged = flagged[: int(min(flags_left(home), len(flagged)))]
    return Preview(flagged, len(candidates), errors)


def _unpublished_fit(home: Home) -> Snapshot:
    """The model that the next sync will judge by, now that the settings have changed."""
    with home.staging() as staging:
        (folder := staging / "0").mkdir()
        fit(home, folder)
        return Snapshot(folder)


def _on_server(home: Home, name: str) -> Iterator[tuple[Document, Candidate, str]]:
    record = home.store.source(name)
    with ImapSource(home.config.sources[name], home.paths.data).account.connect() as connection:
        if record.cursor(BASELINE) is None:
            return
        for found in NewMail(Folder(INBOX, Role.INBOX)).look(connection, record):
            if isinstance(found, Found) and is_arrival(home, record, found, record.state().newest):
                yield found.document, Candidate(True, found.flags, found.received), name


def _past(home: Home, days: float) -> Iterator[tuple[Document, Candidate, str]]:
    stored = home.store.documents
    history = stored.incoming(home.config.sources, home.config.me, time.time(), HISTORY)
    start = max(history.values(), default=0) - days * DAY
    for key, document in stored.read(key for key, written in history.items() if written > start):
        account = next((place.source for place in stored.locations(key)), "")
        yield document, Candidate(True, frozenset(), None), account
