"""Learns from the stored mail what the user wants, and where the threshold lies."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from penchant.config.settings import BLEND, Config
from penchant.home import Home
from penchant.operations.models.vectors import vectors_for
from penchant_filters.mail.examples import Example, examples_from
from penchant_filters.mail.judging import Calibration, Preferences, weigh_up
from penchant_filters.mail.learned import Learned
from penchant_filters.mail.policy import MIN_HISTORY, threshold
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.mail.signals import Correspondence, Envelope, Relation
from penchant_filters.mail.training import Training, train
from penchant_profiles.model.term_model import TermModel
from penchant_profiles.text.analyser import EMPTY_VECTOR
from penchant_profiles.text.terms import Floats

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


@dataclass(frozen=True, slots=True)
class _Past:
    """The mail that the threshold is set on."""

    examples: list[Example]
    times: list[float]
    learner: Floats


def preferences(config: Config) -> Preferences:
    return Preferences(config.me, config.mail.always, config.mail.never)


def learn(home: Home, models: Mapping[str, TermModel]) -> Lesson:
    now = time.time()
    incoming = _past_mail(home, now)
    examples, correspondence, end = _examples(home, incoming, now)
    by_key = vectors_for(home, [one.key for one in examples])
    vectors = [by_key.get(one.key, EMPTY_VECTOR) for one in examples]
    training = train(examples, vectors, correspondence, end)

    places = _setting_the_bar(home, examples, now)
    recent, bags = [examples[at] for at in places], mail_bags([vectors[at] for at in places])
    past = _Past(recent, [incoming[one.key] for one in recent], training.held_out[places])
    calibrations = {
        arm: _calibrated(home.config, training, past, mail_evidence(bags, model).totals)
        for arm, model in models.items()
    }
    return Lesson(training.learned, calibrations, BLEND in models and len(recent) >= MIN_HISTORY)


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
    recent = [at for at in unruled if examples[at].key in in_accounts]
    return recent if len(recent) >= MIN_HISTORY else unruled[-HISTORY:]


def _calibrated(config: Config, training: Training, past: _Past, profile: Floats) -> Calibration:
    calibration = Calibration.of(profile, past.learner, training.evidence)
    scores = [
        sum(weigh_up(calibration, config.me, one.mail, one.relation, *pair))
        for one, *pair in zip(past.examples, profile.tolist(), past.learner.tolist(), strict=True)
    ]
    bar = threshold(np.array(scores), past.times, config.mail.share, config.mail.per_day)
    if bar is None:
        return replace(calibration, threshold=_PROVISIONAL)
    # Where past mail is all alike, anything unfamiliar would be in its top tenth.
    blank = max(
        sum(weigh_up(calibration, config.me, one.mail, Relation(), 0, training.wordless))
        for one in past.examples
    )
    return replace(calibration, threshold=max(bar + _TIE_BREAK, blank + _MARGIN))


def _past_mail(home: Home, now: float) -> dict[int, float]:
    config, stored = home.config, home.store.documents
    incoming = stored.incoming(config.sources, config.me, now, _EXAMPLES)
    # Feedback counts however old the message is.
    incoming |= stored.times(home.store.reactions.with_feedback() - incoming.keys(), now)
    # Mail that is about to be judged must not raise its own bar.
    waiting = {stored.key_of(arrival.identity) for arrival in home.store.log.waiting()}
    past = {key: written for key, written in incoming.items() if key not in waiting}
    return past if len(past) >= MIN_HISTORY else incoming
