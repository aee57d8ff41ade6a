"""The recent mail that the threshold is set on, and what other settings would make of it."""

import math
import time
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from penchant.config.settings import BLEND, Config, MailSettings
from penchant.home import Home
from penchant.operations.mail.learning import _MARGIN, _TIE_BREAK, HISTORY, _past_mail, preferences
from penchant.operations.models.arms import arm_named
from penchant.operations.models.vectors import vectors_for
from penchant_filters.mail.examples import examples_from
from penchant_filters.mail.judging import Calibration, weigh_up
from penchant_filters.mail.policy import DAY, MIN_HISTORY, flag_share, threshold
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.mail.signals import Envelope, Relation
from penchant_filters.mail.training import train
from penchant_profiles.text.analyser import EMPTY_VECTOR
from penchant_profiles.text.terms import Floats, Indices, Mask

_SHARE_STEPS = 10_000  # fine enough to tell any two counts of HISTORY messages apart


@dataclass(frozen=True, slots=True)
class Rehearsal:
    """Parallel arrays, oldest first. Each message is scored by a learner that had not seen it."""

    keys: Indices
    times: Floats
    scores: Floats
    """Before the threshold is taken off."""
    rulings: Floats
    """What a rule adds. Mail that has one has no say in the threshold."""
    floor: float
    """No setting takes the threshold lower."""
    arm: str

    @property
    def is_unruled(self) -> Mask:
        is_unruled: Mask = self.rulings == 0
        return is_unruled

    @property
    def days(self) -> int:
        """On which mail came."""
        return len(np.unique(self.times // DAY))

    def bar(self, settings: MailSettings) -> float:
        scores, times = self.scores[self.is_unruled], self.times[self.is_unruled].tolist()
        bar = threshold(scores, times, settings.share, settings.per_day)
        return math.inf if bar is None else max(bar + _TIE_BREAK, self.floor)

    def margins(self, settings: MailSettings) -> Floats:
        """The scores as the user sees them, with the threshold at 0."""
        return self.scores + self.rulings - self.bar(settings)

    def share(self, settings: MailSettings) -> float:
        """`share`, or less where `per_day` holds it down."""
        return flag_share(self.times[self.is_unruled].tolist(), settings.share, settings.per_day)

    def flagged(self, settings: MailSettings) -> Mask:
        """The budget is spent in the order of arrival."""
        is_flagged = self.margins(settings) > 0
        if settings.max_per_day is not None:
            spent: deque[float] = deque()
            for place in np.flatnonzero(is_flagged):
                while spent and spent[0] <= self.times[place] - DAY:
                    spent.popleft()
                if len(spent) < settings.max_per_day:
                    spent.append(self.times[place])
                else:
                    is_flagged[place] = False
        return is_flagged

    def busiest(self, is_flagged: Mask) -> int:
        """The most on one day."""
        return max(Counter((self.times[is_flagged] // DAY).tolist()).values(), default=0)

    def shifted(self, settings: MailSettings, shift: float) -> MailSettings:
        """The settings that move the threshold by about so much."""
        scores, bar = self.scores[self.is_unruled], self.bar(settings)
        passing = int((scores > max(bar + shift, self.floor)).sum())
        if passing == (scores > bar).sum():
            return settings
        steps = max(-(-passing * _SHARE_STEPS // len(scores)), 1)
        wanted = replace(settings, share=steps / _SHARE_STEPS)
        if (allowed := self.share(wanted)) < wanted.share:
            return replace(wanted, per_day=math.ceil(wanted.per_day * wanted.share / allowed))
        return wanted


def flagging_arms(config: Config) -> set[str]:
    return {arm_named(config, config.sources[name].profile) for name in config.of_kind("imap")}


def rehearse(home: Home) -> Rehearsal | None:
    """As slow as the fit of the learner. None if there is no profile, or too little mail."""
    config, stored, now = home.config, home.store.documents, time.time()
    snapshot = home.snapshots.current()
    if not snapshot or not snapshot.summary.has_threshold:
        return None
    arms = flagging_arms(config).intersection(snapshot.summary.arms)
    arm = arms.pop() if len(arms) == 1 else BLEND
    incoming = _past_mail(home, now)
    own = stored.times(
        [key for name in config.sources for key in stored.own_mail(name, config.me)], now
    )

    def envelopes(times: Mapping[int, float]) -> dict[int, tuple[float, Envelope]]:
        return {key: (times[key], Envelope.of(mail)) for key, mail in stored.read(times)}

    reactions = home.store.reactions.all()
    examples, correspondence, end = examples_from(envelopes(incoming), envelopes(own), reactions)
    by_key = vectors_for(home, [one.key for one in examples])
    vectors = [by_key.get(one.key, EMPTY_VECTOR) for one in examples]
    training = train(examples, vectors, correspondence, end)

    rulings = [preferences(config).ruling(one.mail) for one in examples]
    in_accounts = stored.incoming(config.of_kind("imap"), config.me, now, HISTORY)
    places = [at for at, one in enumerate(examples) if one.key in in_accounts]
    if sum(not rulings[at] for at in places) < MIN_HISTORY:
        unruled = [at for at, ruling in enumerate(rulings) if not ruling]
        if len(unruled) < MIN_HISTORY:
            return None
        places = list(range(unruled[-HISTORY] if len(unruled) > HISTORY else 0, len(examples)))
    recent, learner = [examples[at] for at in places], training.held_out[places]
    ruled = np.array([ruling.weight if (ruling := rulings[at]) else 0.0 for at in places])
    profile = mail_evidence(mail_bags([vectors[at] for at in places]), snapshot.model(arm)).totals
    calibration = Calibration.of(profile[ruled == 0], learner[ruled == 0], training.evidence)
    scores = [
        sum(weigh_up(calibration, config.me, one.mail, one.relation, *pair))
        for one, *pair in zip(recent, profile.tolist(), learner.tolist(), strict=True)
    ]
    blank = max(
        sum(weigh_up(calibration, config.me, one.mail, Relation(), 0, training.wordless))
        for one, weight in zip(recent, ruled, strict=True)
        if not weight
    )
    keys = [one.key for one in recent]
    times = np.array([incoming[key] for key in keys])
    return Rehearsal(np.array(keys), times, np.array(scores), ruled, blank + _MARGIN, arm)
