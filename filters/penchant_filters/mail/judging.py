"""One score from the profile, what was learned, who wrote, and the user's rules."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from penchant_filters.evidence import Weights, term_reasons
from penchant_filters.mail.learned import Causes, Learned
from penchant_filters.mail.rules import matching_rule
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.mail.signals import Envelope, Relation
from penchant_filters.score import Reason, Score
from penchant_profiles.document import Document
from penchant_profiles.model.term_model import Origins, TermModel
from penchant_profiles.text.analyser import Wordings, spell, wordings_of
from penchant_profiles.text.terms import Floats

# Content is in standard deviations of past mail and levels off at its ceiling, so no amount of
# the right words beats a personal message from someone close.
_CONTENT_CEILING = 2.5
_CONTENT_FLOOR = -8.0
_FAR_OUT = 3.0
_FULL_TRUST = 2.5  # the learner's weight against the profile's, given evidence enough
_HALF_TRUST_REACTIONS = 5
_ADDRESSED, _ACQUAINTED = 1.0, 0.7
_PERSONAL, _OWN_THREAD, _BULK = 6.0, 2.0, -1.5
_RULE = 100.0
_NOTABLE = 0.1
_MAX_CAUSES = 3
_TRAIT_PREFIXES = {"sender": "from ", "list": "on ", "recipient": "to ", "habit": ""}
"""Any other trait would tell the user nothing."""


class Scale(NamedTuple):
    mean: float
    spread: float

    @classmethod
    def of(cls, values: Floats, least_spread: float) -> Scale:
        if not len(values):
            return cls(0, 1)
        return cls(float(values.mean()), max(float(values.std()), least_spread))

    def standardised(self, value: float) -> float:
        return (value - self.mean) / self.spread


class Preferences(Struct, frozen=True):
    me: tuple[str, ...]
    always: tuple[str, ...]
    never: tuple[str, ...]

    def ruling(self, mail: Envelope) -> Reason | None:
        if mail.sender in self.me:  # whether it is the user's or forged, it is no news to them
            return Reason("rule", "from your own address", -_RULE)
        if rule := matching_rule(self.never, mail):
            return Reason("rule", f"never: {rule}", -_RULE)
        if rule := matching_rule(self.always, mail):
            return Reason("rule", f"always: {rule}", _RULE)
        return None


@dataclass(frozen=True, slots=True)
class Calibration:
    """How past mail scored."""

    profile: Scale
    learner: Scale
    evidence: float
    threshold: float = 0

    @classmethod
    def of(cls, profile: Floats, learner: Floats, evidence: float) -> Calibration:
        return cls(Scale.of(np.sqrt(profile), 0.1), Scale.of(learner, 0.1), evidence)

    @property
    def trust(self) -> float:
        return _FULL_TRUST * self.evidence / (self.evidence + _HALF_TRUST_REACTIONS)


class Parts(NamedTuple):
    """A score's terms, before the threshold is taken off."""

    profile: float
    learned: float
    addressed: float
    sender: float
    thread: float
    bulk: float


def weigh_up(
    calibration: Calibration,
    me: Sequence[str],
    mail: Envelope,
    relation: Relation,
    profile: float,
    learner: float,
) -> Parts:
    trust, directness = calibration.trust, mail.directness(me)
    topical = calibration.profile.standardised(math.sqrt(profile))
    if topical > _FAR_OUT:  # or the profile could never be overruled by what the user does
        topical = _FAR_OUT + math.log1p(topical - _FAR_OUT) / _FAR_OUT
    content = [
        topical,
        trust * calibration.learner.standardised(learner),
        _ADDRESSED * directness,
        _ACQUAINTED * relation.closeness,
    ]
    total = sum(content) / math.sqrt(1 + trust + trust**2)
    bounded = (
        _CONTENT_CEILING * total / (_CONTENT_CEILING + total)
        if total > 0
        else max(total, _CONTENT_FLOOR)
    )
    topic, learned, addressed, known = (part * bounded / (sum(content) or 1) for part in content)
    return Parts(
        topic,
        learned,
        addressed,
        known + _PERSONAL * relation.closeness * directness * mail.intimacy(),
        _OWN_THREAD * relation.is_in_own_thread,
        _BULK * mail.is_bulk,
    )


class Judge(Struct, frozen=True):
    model: TermModel
    origins: Origins
    learned: Learned
    calibration: Calibration
    preferences: Preferences

    def scores(
        self, documents: Sequence[Document], wordings: Wordings | None = None
    ) -> list[Score]:
        """Above 0 is above the threshold. `wordings`: the documents', if they are at hand."""
        wordings = wordings or wordings_of(documents)
        mails, vectors = list(map(Envelope.of, documents)), wordings.vectors
        topics, opinions = (
            mail_evidence(mail_bags(vectors), self.model),
            self.learned.opinions(mails, vectors),
        )
        fits, me = topics.totals.tolist(), self.preferences.me
        parts = [
            weigh_up(self.calibration, me, *signals)
            for signals in zip(
                mails, self.learned.relations(mails), fits, opinions.totals.tolist(), strict=True
            )
        ]
        leading = topics.leading()
        causes = opinions.causes(np.sign([one.learned for one in parts]), _MAX_CAUSES)
        spelled = spell(
            wordings, [[*ours, *its.terms] for ours, its in zip(leading, causes, strict=True)]
        )
        return [
            self._score(*one)
            for one in zip(mails, parts, fits, leading, causes, spelled, strict=True)
        ]

    def _score(
        self,
        mail: Envelope,
        parts: Parts,
        fit: float,
        terms: Weights,
        causes: Causes,
        spelled: Mapping[int, str],
    ) -> Score:
        reasons = _people_reasons(mail, parts, self.preferences.me)
        share = max(parts.profile, _NOTABLE) / (fit or 1)
        reasons += term_reasons(terms, spelled, self.origins, share)
        if abs(parts.learned) >= _NOTABLE:
            reasons.append(Reason("learned", _said(causes, spelled), parts.learned))
        value = sum(parts) - self.calibration.threshold
        if ruling := self.preferences.ruling(mail):
            reasons.append(ruling)
            value += ruling.weight
        return Score(value, tuple(sorted(reasons, key=lambda one: -abs(one.weight))))


def _people_reasons(mail: Envelope, parts: Parts, me: Sequence[str]) -> list[Reason]:
    reasons = []
    if abs(parts.sender) >= _NOTABLE:
        reasons.append(Reason("sender", mail.sender, parts.sender))
    by_header = (
        ("to you" if mail.directness(me) == 1 else "you are in Cc", parts.addressed),
        ("in a thread that you wrote in", parts.thread),
        ("bulk mail", parts.bulk),
    )
    return reasons + [Reason("header", *one) for one in by_header if abs(one[1]) >= _NOTABLE]


def _said(causes: Causes, spelled: Mapping[int, str]) -> str:
    weights = {spelled[term]: weight for term, weight in causes.terms.items() if weight > 0}
    for (kind, value), weight in causes.traits:
        if weight > 0 and value and kind in _TRAIT_PREFIXES:
            weights[_TRAIT_PREFIXES[kind] + value] = weight
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:_MAX_CAUSES]
    return ", ".join(best) or "the message as a whole"
