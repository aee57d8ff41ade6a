"""Scores documents as if they had just arrived."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND, Config
from penchant.home import Home
from penchant.operations.models.choosing import require_model
from penchant_filters.evidence import term_reasons
from penchant_filters.mail.judging import Judge, Preferences
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.score import Score
from penchant_profiles.document import Document
from penchant_profiles.text.analyser import spell, wordings_of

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


def preferences(config: Config) -> Preferences:
    return Preferences(config.me, config.mail.always, config.mail.never)


def _by_profile(snapshot: Snapshot, arm: str, documents: Sequence[Document]) -> list[Score]:
    wordings = wordings_of(documents)
    evidence = mail_evidence(mail_bags(wordings.vectors), snapshot.model(arm))
    leading = evidence.leading()
    return [
        Score(total, tuple(term_reasons(terms, spelled, snapshot.origins)))
        for total, terms, spelled in zip(
            evidence.totals.tolist(), leading, spell(wordings, leading), strict=True
        )
    ]
