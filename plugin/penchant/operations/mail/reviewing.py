"""Looking back at judged mail, and telling Penchant what to think of it."""

import time
from dataclasses import dataclass

from penchant.config.settings import LEARNED
from penchant.home import Home
from penchant.operations.jobs import Job, request
from penchant_filters.mail.policy import DAY
from penchant_filters.score import Score
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError


@dataclass(frozen=True, slots=True)
class Digest:
    best: list[tuple[Document, Score, bool]]
    """Above the threshold, each with whether it was flagged."""
    near_misses: list[tuple[Document, Score, bool]]
    total: int


def digest(home: Home, days: float, near_misses: int) -> Digest:
    judged = home.store.log.judged(LEARNED, time.time() - days * DAY)
    best = [key for key, (score, _) in judged.items() if score.value > 0]
    others = [key for key, (score, _) in judged.items() if score.value <= 0][:near_misses]
    shown = [
        [(mail, *judged[key]) for key, mail in home.store.documents.read(keys)]
        for keys in (best, others)
    ]
    return Digest(shown[0], shown[1], len(judged))


def give_feedback(home: Home, message_id: str, is_wanted: bool | None) -> Document:
    """None takes earlier feedback back. The model has learned from it when this returns."""
    stored = home.store.documents
    copies = [mail for _, mail in stored.read(stored.mail_named(f"<{message_id.strip(' <>')}>"))]
    if not copies:
        raise PenchantError(
            f"no stored mail has the Message-ID {message_id}; `mail digest` shows them"
        )
    if copies[0].author.address in home.config.me:
        raise PenchantError("that mail is from your own address, and so is never flagged")
    for mail in copies:
        home.store.reactions.set_feedback(mail.identity, is_wanted, time.time())
    request(home, Job.REFRESH)
    return copies[0]
