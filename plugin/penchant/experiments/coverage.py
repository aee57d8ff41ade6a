"""Which arms can be compared, and on which messages."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from penchant.config.settings import BLEND, EXPERTISE
from penchant.experiments.evidence import MailTrial, Purpose
from penchant.experiments.findings import having
from penchant_profiles.text.terms import Floats, Mask

ENOUGH_REPLIES = 30
"""With this many in common a source takes part, however much mail the others then lose."""


def in_common(trial: MailTrial) -> tuple[MailTrial, dict[str, int]]:
    """The messages that all arms scored, and the arms left out so that enough of those remain.

    With each arm left out comes the number of replies that it had in common with the rest.
    """
    scored = {arm: ~np.isnan(trial.scores[arm]) for arm in trial.arms}
    sources = having(trial.arms, Purpose.SOURCE)

    def replies(messages: Mask) -> int:
        return int((messages & trial.is_wanted).sum())

    order = sorted(scored, key=lambda arm: (arm not in sources, -replies(scored[arm])))
    common = np.ones(len(trial.is_wanted), dtype=bool)
    widest = replies(scored[order[0]]) if order else 0
    kept, left_out = set(), {}
    for arm in order:
        if trial.arms[arm].source in left_out:
            continue
        shared = common & scored[arm]
        needed = min(widest / 2, ENOUGH_REPLIES) if arm in sources else replies(common) / 2
        if replies(shared) < needed or not shared.any():
            left_out[arm] = replies(shared)
        else:
            kept.add(arm)
            common = shared
    return replace(
        trial,
        arms={arm: info for arm, info in trial.arms.items() if arm in kept},
        scores={arm: trial.scores[arm][common] for arm in kept},
        is_wanted=trial.is_wanted[common],
        threads=trial.threads[common],
    ), left_out


def cover_early_expertise(scores: Mapping[str, Floats]) -> None:
    """Until that arm has a topic it is indifferent, or every arm would lose the mail before."""
    if EXPERTISE in scores and not (is_early := np.isnan(scores[EXPERTISE])).all():
        scores[EXPERTISE][is_early & ~np.isnan(scores[BLEND])] = 0
