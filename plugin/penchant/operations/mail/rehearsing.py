"""The recent mail that the threshold is set on, and what other settings would make of it."""

import math
from collections import Counter, deque
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from penchant.config.settings import Config, MailSettings
from penchant.operations.models.choosing import arm_named
from penchant_filters.mail.policy import DAY, flag_share, threshold
from penchant_profiles.text.terms import Floats, Indices, Mask

_TIE_BREAK = 1e-6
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
