"""Ranks the models by how well their scores at arrival foretold the user's replies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from penchant.config.settings import BLEND, LEARNED, LOCAL, ONLINE, RESERVED
from penchant.store.log import Entry
from penchant_filters.mail.outcomes import Outcome
from penchant_filters.mail.policy import MAX_AGE
from penchant_profiles.text.terms import Floats, Mask

MIN_EACH = 10
"""Answered and unanswered messages that it takes to name a winner."""

_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class ArmResult:
    arm: str
    auc: float
    low: float
    high: float
    origin: str
    """online, local, or both."""
    messages: int
    replies: int


@dataclass(frozen=True, slots=True)
class Comparison:
    verdicts: list[str]
    arms: list[ArmResult]


def compare(entries: Sequence[Entry], online: Collection[str], now: float) -> Comparison:
    """Compares today's arms on the messages that all of them scored."""
    arms = list(entries[-1].scores) if entries else []
    settled = [one for one in _settled(entries, now) if one.scores.keys() >= set(arms)]
    is_replied = np.array([Outcome.REPLIED in one.outcomes for one in settled], dtype=bool)
    replies, others = int(is_replied.sum()), int((~is_replied).sum())
    shortage = [
        f"Too little data: {replies} answered and {others} unanswered messages are logged, "
        f"and it takes {MIN_EACH} of each."
    ]
    if not replies or not others:
        return Comparison(shortage, [])
    from sklearn.metrics import roc_auc_score  # takes a second to import

    results, samples = [], {}
    for arm in arms:
        scores = np.array([one.scores[arm] for one in settled])
        samples[arm] = _resampled_aucs(scores, is_replied)
        low, high = np.quantile(samples[arm], [0.025, 0.975]).tolist()
        is_online = arm in online or arm == ONLINE
        origin = "both" if arm in (BLEND, LEARNED) else ONLINE if is_online else LOCAL
        auc = float(roc_auc_score(is_replied, scores))
        results.append(ArmResult(arm, auc, low, high, origin, len(settled), replies))
    results.sort(key=lambda result: -result.auc)
    if min(replies, others) < MIN_EACH:
        return Comparison(shortage, results)
    return Comparison(_verdicts([result.arm for result in results], samples), results)


def _settled(entries: Sequence[Entry], now: float) -> list[Entry]:
    """Silence counts once a message is three days old, or the user has since answered another."""
    last_reply = max((one.outcomes.get(Outcome.REPLIED, 0) for one in entries), default=0)
    horizon = max(now - MAX_AGE, last_reply)
    return [one for one in entries if one.arrived <= horizon or Outcome.REPLIED in one.outcomes]


def _resampled_aucs(scores: Floats, is_replied: Mask) -> Floats:
    """A bootstrap. The fixed seed gives every arm the same draws, so differences are paired."""
    random = np.random.default_rng(0)
    answered, ignored = scores[is_replied], scores[~is_replied]
    order = np.argsort(ignored)
    below, not_above = (ignored[order].searchsorted(answered, side) for side in ("left", "right"))
    aucs = np.zeros(_RESAMPLES)
    for number in range(_RESAMPLES):
        drawn = np.bincount(
            random.integers(len(ignored), size=len(ignored)), minlength=len(ignored)
        )
        beaten = np.concatenate([[0], np.cumsum(drawn[order])])
        picks = random.integers(len(answered), size=len(answered))
        aucs[number] = (beaten[below] + beaten[not_above])[picks].mean() / 2 / len(ignored)
    return aucs


def _verdicts(ranking: list[str], samples: dict[str, Floats]) -> list[str]:
    def is_ahead(first: str, second: str, comparisons: int = 1) -> bool:
        return bool(np.quantile(samples[first] - samples[second], 0.025 / comparisons) > 0)

    sources = [arm for arm in ranking if arm not in RESERVED]
    verdicts = []
    if len(sources) < 2:
        verdicts.append("There is one profile source; add another to compare.")
    else:
        best, pairs = sources[0], len(sources) * (len(sources) - 1) // 2
        beaten = [other for other in sources[1:] if is_ahead(best, other, pairs)]
        verdicts.append(
            f"{best} predicts your replies better than {' and '.join(beaten)}."
            if beaten
            else f"{best} leads, but by no more than chance could explain."
        )
    if ONLINE in ranking:
        first, second = sorted((ONLINE, LOCAL), key=ranking.index)
        verdicts.append(
            f"Your {first} sources do better than your {second} ones."
            if is_ahead(first, second)
            else "Online and local sources cannot be told apart yet."
        )
    return verdicts
