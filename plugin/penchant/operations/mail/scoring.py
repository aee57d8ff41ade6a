"""Scores documents as if they had just arrived."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND, EXPERTISE, LOCAL, ONLINE, PERSONAL, WORK
from penchant.home import Home
from penchant.operations.mail.learning import preferences
from penchant.operations.models.arms import arm_named
from penchant_filters.mail.judging import Judge
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.score import Score
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.analyser import vector_of

_BATCH = 100


def score(
    home: Home, documents: Iterable[Document], profile: str | None = None, *, learning: bool = True
) -> Iterator[tuple[Document, Score]]:
    """Changes nothing. A document's score does not depend on the others."""
    snapshot, arm = require_model(home, profile)
    remaining = iter(documents)
    batches = iter(lambda: list(islice(remaining, _BATCH)), [])
    scorer = (
        judge_of(home, snapshot, arm).scores if learning else partial(_by_profile, snapshot, arm)
    )
    return (pair for batch in batches for pair in zip(batch, scorer(batch), strict=True))


def judge_of(home: Home, snapshot: Snapshot, arm: str = BLEND) -> Judge:
    calibration = snapshot.summary.calibrations[arm]
    return Judge(
        snapshot.model(arm),
        snapshot.origins,
        snapshot.learned,
        calibration,
        preferences(home.config),
    )


def _by_profile(snapshot: Snapshot, arm: str, documents: Sequence[Document]) -> list[Score]:
    evidence = mail_evidence(mail_bags([vector_of(one) for one in documents]), snapshot.model(arm))
    return [
        Score(float(evidence.totals[place]), evidence.reasons(place, document, snapshot.origins))
        for place, document in enumerate(documents)
    ]


def require_model(home: Home, profile: str | None) -> tuple[Snapshot, str]:
    snapshot, arm = home.snapshots.current(), arm_named(home.config, profile)
    if snapshot and arm in snapshot.summary.arms:
        return snapshot, arm
    raise no_model(home, arm)


def no_model(home: Home, arm: str) -> PenchantError:
    if arm == BLEND:
        return PenchantError(
            "there is no profile yet: add a source with your own writing and run `penchant sync`"
        )
    if arm in (ONLINE, LOCAL):
        return PenchantError(f"{arm} is a model only once you have sources of both kinds")
    if arm == EXPERTISE:
        return PenchantError("your own writing has no topic after a skill type yet")
    if arm in (WORK, PERSONAL):
        return PenchantError(f"{arm} is a model only once `penchant survey` has such answers")
    if arm in home.config.arms or "/" in arm:
        return PenchantError(f"there is no model {arm}; a new arm gets one at the next sync")
    home.config.source(arm)
    if arm not in home.config.feeding("profile"):
        return PenchantError(f"{arm} is not used for the profile")
    return PenchantError(f"{arm} has given none of your own writing yet; see `penchant status`")
