"""What a message's headers say, and what the user's own mail says about its sender."""

import math
import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from msgspec import Struct

from penchant_filters.mail.policy import DAY
from penchant_profiles.document import Document, Part, digest
from penchant_profiles.text.analyser import bare_subject

type Trait = tuple[str, str]
"""A kind and a value."""

_CLOSENESS_HALF_LIFE = 365 * DAY
_HALF_CLOSE = 1.5  # messages written to someone
_UNANSWERED_SHARE = 0.5
_CC_SHARE = 0.4
_FEW_RECIPIENTS = 3
_ANSWER = re.compile(r"\b(?:re|aw|antw|sv)\s?:", re.I)
_AROUND_HOUR = [
    {("hour", str((hour + offset) % 24)): 0.07 * (3 - abs(offset)) for offset in range(-2, 3)}
    for hour in range(24)
]


class Envelope(Struct, frozen=True):
    """A message without its text."""

    id: str
    parent: str
    thread: str
    subject: str
    is_answer: bool
    sender: str
    to: tuple[str, ...]
    cc: tuple[str, ...]
    mailing_list: str
    is_bulk: bool
    written: float | None
    has_question: bool

    @classmethod
    def of(cls, mail: Document) -> Envelope:
        return cls(
            mail.id,
            mail.parent,
            mail.thread,
            " ".join(bare_subject(mail.title).lower().split()),
            bool(mail.parent or _ANSWER.search(mail.title)),
            mail.author.address,
            tuple([one.address for one in mail.people if one.part is Part.TO]),
            tuple([one.address for one in mail.people if one.part is Part.CC]),
            mail.venue,
            mail.is_bulk,
            mail.written,
            "?" in mail.text,
        )

    def directness(self, me: Collection[str]) -> float:
        """1 if it is to the user, less if they are in Cc, and 0 if they are in neither."""
        if any(map(self.to.__contains__, me)):
            return 1
        return _CC_SHARE * any(map(self.cc.__contains__, me))

    def intimacy(self) -> float:
        """1 for a message to a few people, down to 0 for a list or a mass mailing."""
        if self.is_bulk or self.mailing_list:
            return 0
        return min(1, _FEW_RECIPIENTS / max(len(self.to) + len(self.cc), 1))


class Relation(Struct, frozen=True):
    """Between the user and a message."""

    closeness: float = 0
    """From 0 to 1: how much the user has lately written to the sender."""
    is_in_own_thread: bool = False


class Correspondence:
    """Who the user exchanges mail with, built up in order of time."""

    def __init__(self) -> None:
        self._written_to, self._heard_from = _Fading(), _Fading()
        self.threads: set[str] = set()

    def add_own(self, own: Envelope, answered: str, time: float) -> None:
        """`answered`: the sender of the message that this answers, who on a list is not in To."""
        weights = dict.fromkeys(own.cc, _CC_SHARE) | dict.fromkeys([*own.to, answered], 1.0)
        spread = min(1, 2 * _FEW_RECIPIENTS / len(weights))
        for address in filter(None, weights):
            self._written_to.add(address, weights[address] * spread, time)
        self.threads.update((own.id, own.thread))

    def add_incoming(self, mail: Envelope, time: float) -> None:
        self._heard_from.add(mail.sender, mail.intimacy(), time)

    def has_joined(self, mail: Envelope) -> bool:
        return mail.parent in self.threads or mail.thread in self.threads

    def closeness(self, address: str, time: float) -> float:
        """One answer to someone's fifty messages does not make them close."""
        written = self._written_to.at(address, time)
        unanswered = max(self._heard_from.at(address, time) - written, 0)
        return written / (written + _HALF_CLOSE + _UNANSWERED_SHARE * unanswered)

    def addresses(self) -> Iterable[str]:
        return self._written_to.counts


class _Fading:
    """Counts by address that halve as they age."""

    def __init__(self) -> None:
        self.counts: dict[str, tuple[float, float]] = {}

    def add(self, address: str, amount: float, time: float) -> None:
        self.counts[address] = self.at(address, time) + amount, time

    def at(self, address: str, time: float) -> float:
        count, then = self.counts.get(address, (0, time))
        return count * math.pow(0.5, (time - then) / _CLOSENESS_HALF_LIFE)


def traits(mail: Envelope, words: float) -> dict[Trait, float]:
    """What the learner may weigh beside the terms: how strongly each holds."""
    found = {
        ("sender", mail.sender): 0.3,
        ("list", mail.mailing_list): 0.3,
        ("habit", "an answer" if mail.parent else "a new thread"): 0.2,
        ("habit", "a question" if mail.has_question else "no question"): 0.15,
        ("habit", f"about {2 ** int(math.log2(words + 1))} words"): 0.15,
        ("habit", "bulk mail" if mail.is_bulk else "not bulk mail"): 0.2,
    }
    recipients = mail.to + mail.cc
    found |= {("recipient", one): 0.3 / math.sqrt(len(recipients)) for one in recipients[:50]}
    if mail.written is not None:
        is_weekend = (mail.written // DAY + 3) % 7 > 4
        found["habit", "sent at the weekend" if is_weekend else "sent on a weekday"] = 0.15
        found |= _AROUND_HOUR[int(mail.written % DAY // 3600)]
    return found


@lru_cache(maxsize=20_000)
def signal_id(*parts: str) -> int:
    """What a model keeps of an address or a Message-ID."""
    return int(digest(*parts)[:16], 16)
