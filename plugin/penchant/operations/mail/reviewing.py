"""Looking back at judged mail, and telling Penchant what to think of it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from penchant.config.settings import LEARNED
from penchant.home import Home
from penchant.operations.jobs import Job, request
from penchant.operations.mail.scoring import judge_of
from penchant.operations.models.corrections import Corrections, languages_of
from penchant.store.holdings import held
from penchant.store.log import Judged
from penchant.store.store import Counter
from penchant_filters.mail.policy import DAY
from penchant_filters.score import Score
from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError

_EXPLAINED_CHARACTERS = 10_000


@dataclass(frozen=True, slots=True)
class Digest:
    best: list[tuple[Document, Score, bool]]
    """Above the threshold, each with whether it was flagged."""
    near_misses: list[tuple[Document, Score, bool]]
    total: int


class Reviewed(NamedTuple):
    key: int
    mail: Document
    score: Score


def judged(home: Home, days: float) -> tuple[list[Judged], list[Judged]]:
    """The new mail above the threshold, and the rest, each with the best first."""
    mail = home.store.log.judged(LEARNED, time.time() - days * DAY, home.config.sources)
    return [one for one in mail if one.value > 0], [one for one in mail if one.value <= 0]


def digest(home: Home, days: float, near_misses: int) -> Digest:
    def rows(chosen: Sequence[Judged]) -> list[tuple[Document, Score, bool]]:
        flagged = {one.key for one in chosen if one.was_flagged}
        found = reviewed(home, {one.key: one.score for one in chosen})
        return [(mail, score, key in flagged) for key, mail, score in found]

    best, others = judged(home, days)
    return Digest(rows(best), rows(others[:near_misses]), len(best) + len(others))


def reviewed(home: Home, scores: Mapping[int, Score]) -> list[Reviewed]:
    """Those of these messages that are still there, with no reason that has since been banned."""
    present = held(home.store.database, scores, home.config.sources)
    corrections = Corrections(home, languages_of(home, present))
    return [
        Reviewed(key, mail, corrections.applied_to(scores[key]))
        for key, mail in home.store.documents.read(key for key in scores if key in present)
    ]


def explained(home: Home, arm: str, values: Mapping[int, float]) -> list[Reviewed]:
    """Stored mail with these scores, and the reasons that the model now gives for its opening."""
    snapshot, mail = home.snapshots.current(), dict(home.store.documents.read(values))
    if not mail or not snapshot or arm not in snapshot.summary.arms:
        return []
    openings = [replace(one, text=one.text[:_EXPLAINED_CHARACTERS]) for one in mail.values()]
    scores = zip(mail, judge_of(home, snapshot, arm).scores(openings), strict=True)
    return reviewed(home, {key: Score(values[key], score.reasons) for key, score in scores})


def give_feedback(home: Home, message_id: str, is_wanted: bool | None) -> Document:
    """As `note_feedback`, and the model has learned from it when this returns."""
    stored = home.store.documents
    copies = [mail for _, mail in stored.read(stored.mail_named(f"<{message_id.strip(' <>')}>"))]
    if not copies:
        raise PenchantError(
            f"no stored mail has the Message-ID {message_id}; `mail digest` shows them"
        )
    note_feedback(home, copies, is_wanted)
    request(home, Job.REFRESH)
    return copies[0]


def note_feedback(home: Home, copies: Sequence[Document], is_wanted: bool | None) -> None:
    """None takes earlier feedback back. A running daemon learns from it by itself."""
    if copies[0].kind is not Kind.MAIL:
        raise PenchantError("only mail is flagged, and that is no mail")
    if copies[0].author.address in home.config.me and is_wanted is not None:
        raise PenchantError("that mail is from your own address, and so is never flagged")
    with home.store.database.transaction():
        for mail in copies:
            home.store.reactions.set_feedback(mail.identity, is_wanted, time.time())
        home.store.advance(Counter.REVISION)
