"""One score from the profile, what was learned, who wrote, and the user's rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from penchant_filters.mail.learned import Learned, learner_bags, term_cells, trait_table
from penchant_filters.mail.rules import matching_rule
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_filters.mail.signals import Envelope, Relation
from penchant_filters.score import Reason, Score
from penchant_profiles.document import Document
from penchant_profiles.model.term_model import Origins, TermModel
from penchant_profiles.text.analyser import spellings, vector_of
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats, look_up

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


class Scale(NamedTuple):
    mean: float
    spread: float

    @classmethod
    def of(cls, values: Floats, least_spread: float) -> "Scale":
        if not len(values):
            return cls(0, 1)
        return cls(float(values.mean()), max(float(values.std()), least_spread))

    def standardised(self, value: float) -> float:
        return (value - self.mean) / self.spread


@dataclass(frozen=True, slots=True)
class Preferences:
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
    def of(cls, profile: Floats, learner: Floats, evidence: float) -> "Calibration":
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


@dataclass(frozen=True, slots=True)
class Judge:
    model: TermModel
    origins: Origins
    learned: Learned
    calibration: Calibration
    preferences: Preferences

    def scores(self, documents: Sequence[Document]) -> list[Score]:
        """Above 0 is above the threshold."""
        learned, mails = self.learned, [Envelope.of(one) for one in documents]
        vectors = [vector_of(one) for one in documents]
        topics = mail_evidence(mail_bags(vectors), self.model)
        bags = learner_bags(vectors)
        cells = term_cells(bags, learned.terms, learned.term_rarity)
        by_term = cells.values * learned.term_weights[cells.columns]
        names, ids, rows, strengths = trait_table(mails, bags.sizes)
        by_trait = strengths * look_up(learned.traits, learned.trait_weights, ids)
        totals = sum_by(cells.rows, by_term, len(mails)) + sum_by(rows, by_trait, len(mails))
        scores = []
        for place, relation in enumerate(learned.relations(mails)):
            document, mail = documents[place], mails[place]
            parts = weigh_up(
                self.calibration,
                self.preferences.me,
                mail,
                relation,
                topics.totals[place],
                totals[place],
            )
            reasons = _people_reasons(mail, parts, self.preferences.me)
            share = max(parts.profile, _NOTABLE) / (topics.totals[place] or 1)
            reasons += [
                replace(reason, weight=float(reason.weight * share))
                for reason in topics.reasons(place, document, self.origins)
            ]
            if abs(parts.learned) >= _NOTABLE:
                sign = math.copysign(1, parts.learned)
                mine, theirs = np.flatnonzero(cells.rows == place), np.flatnonzero(rows == place)
                leading = mine[np.argsort(-sign * by_term[mine])[:3]]
                weights = dict(
                    zip(
                        learned.terms[cells.columns[leading]].tolist(),
                        by_term[leading],
                        strict=True,
                    )
                )
                causes = {
                    text: weights[term] for term, text in spellings(document, weights).items()
                }
                causes |= {_phrase(*names[row]): by_trait[row] for row in theirs.tolist()}
                best = sorted(filter(None, causes), key=lambda cause: -sign * causes[cause])[:3]
                said = ", ".join(cause for cause in best if sign * causes[cause] > 0)
                reasons.append(
                    Reason("learned", said or "the message as a whole", float(parts.learned))
                )
            value = float(sum(parts)) - self.calibration.threshold
            if ruling := self.preferences.ruling(mail):
                reasons.append(ruling)
                value += ruling.weight
            scores.append(Score(value, tuple(sorted(reasons, key=lambda one: -abs(one.weight)))))
        return scores


def _people_reasons(mail: Envelope, parts: Parts, me: Sequence[str]) -> list[Reason]:
    reasons = [
        Reason("sender", mail.sender, float(parts.sender)),
        Reason(
            "header",
            "to you" if mail.directness(me) == 1 else "you are in Cc",
            float(parts.addressed),
        ),
        Reason("header", "in a thread that you wrote in", parts.thread),
        Reason("header", "bulk mail", parts.bulk),
    ]
    return [reason for reason in reasons if abs(reason.weight) >= _NOTABLE]


def _phrase(kind: str, value: str) -> str:
    """Empty for a trait that would tell the user nothing."""
    prefix = {"sender": "from ", "list": "on ", "recipient": "to ", "habit": ""}.get(kind)
    return prefix + value if prefix is not None and value else ""
