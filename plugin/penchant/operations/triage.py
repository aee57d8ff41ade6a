"""Scores new mail under every model, logs that, and decides what to flag."""

import time
from dataclasses import dataclass

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.fitting import current_snapshot
from penchant.store.log import Arrival
from penchant.store.store import Counter
from penchant_filters.mail.outcomes import Outcome
from penchant_filters.mail.policy import Candidate, deserves_flag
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


def judge(snapshot: Snapshot, document: Document, candidate: Candidate) -> Verdict:
    bags = mail_bags([vector_of(document)])
    evidence = {arm: mail_evidence(bags, snapshot.model(arm)) for arm in snapshot.summary.arms}
    by_arm = {arm: float(one.totals[0]) for arm, one in evidence.items()}
    return Verdict(
        Score(by_arm[BLEND], evidence[BLEND].reasons(0, document, snapshot.origins)),
        by_arm,
        deserves_flag(candidate, by_arm[BLEND], snapshot.summary.threshold, time.time()),
    )


def triage(home: Home, *, is_settled: bool) -> None:
    """Each arrival is judged once. Until the sources have all been read (`is_settled`), it waits
    for a model rather than go unjudged."""
    arrivals = home.store.log.waiting()
    snapshot = current_snapshot(home) if arrivals else None
    if snapshot is None or (snapshot.summary.threshold is None and not is_settled):
        return
    replies = home.store.log.replies(home.config.me, time.time())
    for arrival in arrivals:
        found = candidate_of(home, arrival)
        reply = replies.get(arrival.item)
        # A model that has read the user's answer would be marking its own homework.
        is_foreseen = reply is not None and reply <= snapshot.summary.last_key
        if found is None or is_foreseen or not snapshot.has_profile:
            home.store.log.add_scores(arrival.item, snapshot.number, {}, (), time.time())
            continue
        verdict = judge(snapshot, *found)
        with home.store.database.transaction():
            home.store.log.add_scores(
                arrival.item, snapshot.number, verdict.by_arm, verdict.score.reasons, time.time()
            )
            if verdict.deserves_flag and reply is None and is_flagging(home):
                account = home.config.sources[arrival.source].target
                home.store.journal.want(arrival.item, account, time.time())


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
