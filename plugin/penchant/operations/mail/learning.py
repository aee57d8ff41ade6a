"""Learns from the stored mail what the user wants, and where the threshold lies."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.mail.rehearsing import Rehearsal, flagging_arms
from penchant.operations.mail.scoring import preferences
from penchant.operations.models.vectors import vectors_for
from penchant_filters.mail.examples import Example, examples_from
from penchant_filters.mail.judging import Calibration, weigh_up
from penchant_filters.mail.learned import Learned
from penchant_filters.mail.policy import MIN_HISTORY
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.mail.signals import Correspondence, Envelope, Relation
from penchant_filters.mail.training import train
from penchant_profiles.model.term_model import TermModel
from penchant_profiles.text.analyser import EMPTY_VECTOR

HISTORY = 2000
"""The threshold is set on this many of the latest messages."""

_EXAMPLES = 15_000
_PROVISIONAL = 1.0  # a bar for `score` to show until there is mail enough; no flag goes by it
_MARGIN = 0.2


@dataclass(frozen=True, slots=True)
class Lesson:
    learned: Learned
    calibrations: dict[str, Calibration]
    has_threshold: bool
    rehearsals: dict[str, Rehearsal]


def learn(home: Home, models: Mapping[str, TermModel]) -> Lesson:
    now = time.time()
    incoming = _past_mail(home, now)
    examples, correspondence, end = _examples(home, incoming, now)
    by_key = vectors_for(home, [one.key for one in examples])
    vectors = [by_key.get(one.key, EMPTY_VECTOR) for one in examples]
    training = train(examples, vectors, correspondence, end)

    places = _setting_the_bar(home, examples, now)
    recent, bags = [examples[at] for at in places], mail_bags([vectors[at] for at in places])
    config, learner, rules = home.config, training.held_out[places], preferences(home.config)
    keys = np.array([one.key for one in recent], np.int64)
    times = np.array([incoming[one.key] for one in recent])
    rulings = np.array([rule.weight if (rule := rules.ruling(one.mail)) else 0 for one in recent])
    has_threshold = np.count_nonzero(is_unruled := rulings == 0) >= MIN_HISTORY
    calibrations, rehearsals = {}, {}
    for arm, model in models.items():
        profile = mail_evidence(bags, model).totals
        calibration = Calibration.of(profile[is_unruled], learner[is_unruled], training.evidence)
        scores = [
            sum(weigh_up(calibration, config.me, one.mail, one.relation, *pair))
            for one, *pair in zip(recent, profile.tolist(), learner.tolist(), strict=True)
        ]
        # Where past mail is all alike, anything unfamiliar would be in its top tenth.
        blanks = [
            sum(weigh_up(calibration, config.me, one.mail, Relation(), 0, training.wordless))
            for one in compress(recent, is_unruled)
        ]
        floor = max(blanks, default=0) + _MARGIN
        rehearsals[arm] = Rehearsal(keys, times, np.array(scores), rulings, floor, arm)
        bar = rehearsals[arm].bar(config.mail) if has_threshold else _PROVISIONAL
        calibrations[arm] = replace(calibration, threshold=bar)
    return Lesson(
        training.learned, calibrations, BLEND in models and bool(has_threshold), rehearsals
    )


def rehearse(home: Home) -> Rehearsal | None:
    """As slow as the fit of the learner. None if there is no profile, or too little mail."""
    snapshot = home.snapshots.current()
    if not snapshot or not snapshot.has_profile:
        return None
    arms = flagging_arms(home.config).intersection(snapshot.summary.arms)
    arm = arms.pop() if len(arms) == 1 else BLEND
    lesson = learn(home, {one: snapshot.model(one) for one in (arm, BLEND)})
    return lesson.rehearsals[arm] if lesson.has_threshold else None


def _examples(
    home: Home, incoming: Mapping[int, float], now: float
) -> tuple[list[Example], Correspondence, float]:
    config, stored = home.config, home.store.documents
    own = stored.times(
        [key for name in config.sources for key in stored.own_mail(name, config.me)], now
    )

    def envelopes(times: Mapping[int, float]) -> dict[int, tuple[float, Envelope]]:
        return {key: (times[key], Envelope.of(mail)) for key, mail in stored.read(times)}

    return examples_from(envelopes(incoming), envelopes(own), home.store.reactions.all())


def _setting_the_bar(home: Home, examples: Sequence[Example], now: float) -> list[int]:
    """Places among the examples: the mail of the accounts that are flagged, or of any mailbox
    while those hold too little."""
    config, rules = home.config, preferences(home.config)
    in_accounts = home.store.documents.incoming(config.of_kind("imap"), config.me, now, HISTORY)
    unruled = [at for at, one in enumerate(examples) if not rules.ruling(one.mail)]
    if sum(examples[at].key in in_accounts for at in unruled) >= MIN_HISTORY:
        return [at for at, one in enumerate(examples) if one.key in in_accounts]
    return list(range(unruled[-HISTORY] if len(unruled) > HISTORY else 0, len(examples)))


def _past_mail(home: Home, now: float) -> dict[int, float]:
    config, stored = home.config, home.store.documents
    incoming = stored.incoming(config.sources, config.me, now, _EXAMPLES)
    # Feedback counts however old the message is.
    incoming |= stored.times(home.store.reactions.with_feedback() - incoming.keys(), now)
    # Mail that is about to be judged must not raise its own bar.
    waiting = {stored.key_of(arrival.identity) for arrival in home.store.log.waiting()}
    past = {key: written for key, written in incoming.items() if key not in waiting}
    return past if len(past) >= MIN_HISTORY else incoming
