"""Learns from the stored mail what the user wants, and where the threshold lies."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from penchant.config.settings import BLEND, Config
from penchant.home import Home
from penchant.operations.models.vectors import vectors_for
from penchant_filters.mail.examples import examples_from
from penchant_filters.mail.judging import Calibration, Preferences, weigh_up
from penchant_filters.mail.learned import Learned
from penchant_filters.mail.policy import MIN_HISTORY, threshold
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.mail.signals import Envelope, Relation
from penchant_filters.mail.training import train
from penchant_profiles.model.term_model import TermModel
from penchant_profiles.text.analyser import EMPTY_VECTOR

HISTORY = 2000
"""The threshold is set on this many of the latest messages."""

_EXAMPLES = 15_000
_PROVISIONAL = 1.0  # a bar for `score` to show until there is mail enough; no flag goes by it
_TIE_BREAK = 1e-6
_MARGIN = 0.2


@dataclass(frozen=True, slots=True)
class Lesson:
    learned: Learned
    calibrations: dict[str, Calibration]
    has_threshold: bool


def preferences(config: Config) -> Preferences:
    return Preferences(config.me, config.mail.always, config.mail.never)


def learn(home: Home, models: Mapping[str, TermModel]) -> Lesson:
    config, stored, now = home.config, home.store.documents, time.time()
    reactions = home.store.reactions.all()
    incoming = _past_mail(home, now)
    own = stored.times(
        [key for name in config.sources for key in stored.own_mail(name, config.me)], now
    )

    def envelopes(times: Mapping[int, float]) -> dict[int, tuple[float, Envelope]]:
        return {key: (times[key], Envelope.of(mail)) for key, mail in stored.read(times)}

    examples, correspondence, end = examples_from(envelopes(incoming), envelopes(own), reactions)
    by_key = vectors_for(home, [one.key for one in examples])
    vectors = [by_key.get(one.key, EMPTY_VECTOR) for one in examples]
    training = train(examples, vectors, correspondence, end)

    # The accounts that are flagged set the bar, or any mailbox while those hold too little.
    in_accounts = stored.incoming(config.of_kind("imap"), config.me, now, HISTORY)
    rules = preferences(config)
    unruled = [at for at, one in enumerate(examples) if not rules.ruling(one.mail)]
    recent = [at for at in unruled if examples[at].key in in_accounts]
    recent = recent if len(recent) >= MIN_HISTORY else unruled[-HISTORY:]
    bags, learner = mail_bags([vectors[at] for at in recent]), training.held_out[recent]
    times = [incoming[examples[at].key] for at in recent]
    calibrations, has_threshold = {}, False
    for arm, model in models.items():
        profile = mail_evidence(bags, model).totals
        calibration = Calibration.of(profile, learner, training.evidence)
        scores = [
            sum(weigh_up(calibration, config.me, examples[at].mail, examples[at].relation, *pair))
            for at, *pair in zip(recent, profile.tolist(), learner.tolist(), strict=True)
        ]
        bar = threshold(np.array(scores), times, config.mail.share, config.mail.per_day)
        # Where past mail is all alike, anything unfamiliar would be in its top tenth.
        blank = max(
            (
                sum(
                    weigh_up(
                        calibration, config.me, examples[at].mail, Relation(), 0, training.wordless
                    )
                )
                for at in recent
            ),
            default=0,
        )
        calibrations[arm] = replace(
            calibration,
            threshold=_PROVISIONAL if bar is None else max(bar + _TIE_BREAK, blank + _MARGIN),
        )
        has_threshold |= arm == BLEND and bar is not None
    return Lesson(training.learned, calibrations, has_threshold)


def _past_mail(home: Home, now: float) -> dict[int, float]:
    config, stored = home.config, home.store.documents
    incoming = stored.incoming(config.sources, config.me, now, _EXAMPLES)
    # Feedback counts however old the message is.
    incoming |= stored.times(home.store.reactions.with_feedback() - incoming.keys(), now)
    # Mail that is about to be judged must not raise its own bar.
    waiting = {stored.key_of(arrival.identity) for arrival in home.store.log.waiting()}
    past = {key: written for key, written in incoming.items() if key not in waiting}
    return past if len(past) >= MIN_HISTORY else incoming
