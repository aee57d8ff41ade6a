"""Scores new mail under every model, logs that, and decides what to flag."""

import math
import time
from dataclasses import dataclass

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import LEARNED
from penchant.home import Home
from penchant.operations.fitting import current_snapshot
from penchant.operations.scoring import judge_of
from penchant.store.log import Arrival
from penchant.store.store import Counter
from penchant_filters.mail.outcomes import Outcome
from penchant_filters.mail.policy import DAY, Candidate, may_be_flagged
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.score import Score
from penchant_profiles.document import Document
from penchant_profiles.sources.base import Role
from penchant_profiles.text.analyser import vector_of


@dataclass(frozen=True, slots=True)
class Verdict:
    score: Score
    by_arm: dict[str, float]
    deserves_flag: bool


def judge(home: Home, snapshot: Snapshot, document: Document, candidate: Candidate) -> Verdict:
    [score] = judge_of(home, snapshot).scores([document])
    bags = mail_bags([vector_of(document)])
    by_arm = {
        arm: float(mail_evidence(bags, snapshot.model(arm)).totals[0])
        for arm in snapshot.summary.arms
    }
    has_bar = snapshot.summary.has_threshold or any(one.kind == "rule" for one in score.reasons)
    is_good = has_bar and score.value > 0 and may_be_flagged(candidate, time.time())
    return Verdict(score, by_arm | {LEARNED: score.value}, is_good)


def flags_left(home: Home) -> float:
    budget = home.config.mail.max_per_day
    return (
        math.inf
        if budget is None
        else max(budget - home.store.journal.count_since(time.time() - DAY), 0)
    )


def triage(home: Home, *, is_settled: bool) -> None:
    """Each arrival is judged once. Until the sources have all been read (`is_settled`), it waits
    for a model rather than go unjudged."""
    arrivals = home.store.log.waiting()
    snapshot = current_snapshot(home) if arrivals else None
    if snapshot is None or (not snapshot.summary.has_threshold and not is_settled):
        return
    replies = home.store.log.replies(home.config.me, time.time())
    verdicts = []
    for arrival in arrivals:
        found = candidate_of(home, arrival)
        # A model that has read the user's answer would be marking its own homework.
        is_foreseen = replies.get(arrival.item, math.inf) <= snapshot.summary.last_key
        if found is None or is_foreseen or not snapshot.has_profile:
            home.store.log.add_scores(arrival.item, snapshot.number, {}, (), time.time())
        else:
            verdicts.append((arrival, judge(home, snapshot, *found)))
    # The best first, in case the day's budget runs out.
    for arrival, verdict in sorted(verdicts, key=lambda pair: -pair[1].score.value):
        with home.store.database.transaction():
            home.store.log.add_scores(
                arrival.item, snapshot.number, verdict.by_arm, verdict.score.reasons, time.time()
            )
            is_open = verdict.deserves_flag and arrival.item not in replies
            if is_open and is_flagging(home) and flags_left(home):
                account = home.config.sources[arrival.source]
                home.store.journal.want(arrival.item, account.target, account.mark, time.time())


def candidate_of(home: Home, arrival: Arrival) -> tuple[Document, Candidate] | None:
    """None if the message, or its source, has gone."""
    stored = home.store.documents
    key = stored.key_of(arrival.identity)
    if key is None or arrival.source not in home.config.sources:
        return None
    roles = [place.role for place in stored.locations(key) if place.source == arrival.source]
    candidate = Candidate(Role.INBOX in roles, arrival.flags, arrival.received)
    return next(((document, candidate) for _, document in stored.read([key])), None)


def is_flagging(home: Home) -> bool:
    return home.config.mail.flag and not home.store.get(Counter.PAUSED)


def note_replies(home: Home) -> None:
    """Many mail programs never set \\Answered, so replies are also matched by In-Reply-To."""
    now = time.time()
    replies = home.store.log.replies(home.config.me, now)
    home.store.log.add_outcomes([(item, Outcome.REPLIED) for item in replies], now)
