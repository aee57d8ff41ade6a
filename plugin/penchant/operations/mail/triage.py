"""Scores new mail under every model, logs that, and decides what to flag."""

import math
import time
from dataclasses import dataclass
from functools import cache

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND, LEARNED, RANDOM, SENDER, UNPERSONALISED
from penchant.experiments.baselines import Senders, draw
from penchant.home import Home
from penchant.operations.mail.scoring import judge_of
from penchant.operations.models.choosing import arm_named
from penchant.operations.models.freshness import current_snapshot
from penchant.store.log import Arrival
from penchant.store.store import Counter
from penchant_filters.mail.outcomes import Outcome
from penchant_filters.mail.policy import DAY, Candidate, may_be_flagged
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.mail.styles import MarkStyle
from penchant_filters.score import Score
from penchant_profiles.document import Document
from penchant_profiles.sources.base import Role
from penchant_profiles.text.analyser import Vector, wordings_of


@dataclass(frozen=True, slots=True)
class Verdict:
    score: Score
    deserves_flag: bool
    is_ruled: bool
    vector: Vector


def judge(
    home: Home, snapshot: Snapshot, document: Document, candidate: Candidate, account: str = ""
) -> Verdict:
    settings = home.config.sources.get(account)
    arm = arm_named(home.config, settings.profile if settings else None)
    wordings = wordings_of([document])
    scorer = judge_of(home, snapshot, arm if arm in snapshot.summary.arms else BLEND)
    [score] = scorer.scores([document], wordings)
    is_ruled = any(one.kind == "rule" for one in score.reasons)
    has_bar = snapshot.summary.has_threshold or is_ruled
    is_good = has_bar and score.value > 0 and may_be_flagged(candidate, time.time())
    return Verdict(score, is_good, is_ruled, wordings.vectors[0])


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
    # A burst from one sender reads their history once.
    history = cache(lambda sender: Senders(home.store.documents.exchanges(home.config.me, sender)))
    verdicts = []
    for arrival in arrivals:
        found = candidate_of(home, arrival)
        # A model that has read the user's answer would be marking its own homework.
        is_foreseen = replies.get(arrival.item, math.inf) <= snapshot.summary.last_key
        if found is None or is_foreseen or not snapshot.has_profile:
            home.store.log.add_scores(arrival.item, snapshot.number, {}, (), time.time())
        else:
            verdict = judge(home, snapshot, *found, arrival.source)
            mail = found[0]
            by_arm = _by_every_arm(snapshot, mail, verdict.vector, history(mail.author.address))
            verdicts.append((arrival, verdict, by_arm | {LEARNED: verdict.score.value}))
    # The best first, in case the day's budget runs out.
    for arrival, verdict, by_arm in sorted(verdicts, key=lambda one: -one[1].score.value):
        with home.store.database.transaction():
            home.store.log.add_scores(
                arrival.item, snapshot.number, by_arm, verdict.score.reasons, time.time()
            )
            _act(home, arrival, verdict, is_answered=arrival.item in replies)


def _by_every_arm(
    snapshot: Snapshot, mail: Document, vector: Vector, senders: Senders
) -> dict[str, float]:
    bags, sender = mail_bags([vector]), mail.author.address
    baselines = {
        SENDER: senders.score(sender, min(mail.written or math.inf, time.time())),
        RANDOM: draw(mail.id),
        UNPERSONALISED: 0.0,
    }
    return baselines | {
        arm: float(mail_evidence(bags, snapshot.model(arm)).totals[0])
        for arm in snapshot.summary.arms
    }


def _act(home: Home, arrival: Arrival, verdict: Verdict, *, is_answered: bool) -> None:
    account, log = home.config.sources[arrival.source], home.store.log
    # The user's rules are never held out. Mail that comes to two accounts gets one draw.
    chance = 0 if verdict.is_ruled else home.config.experiment.hold_out
    is_held_out = draw(str(home.store.get(Counter.IDENTITY)), arrival.identity) < chance
    if is_held_out or not is_flagging(home) or MarkStyle.parse(account.mark).kind != "flag":
        log.note_stars_show(arrival.item)
    if verdict.deserves_flag and not is_answered and is_flagging(home) and flags_left(home):
        if chance:
            probability = chance if is_held_out else 1 - chance
            log.note_draw(arrival.item, is_held_out=is_held_out, probability=probability)
        if not is_held_out:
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
