"""Makes Mara's mail from its topics."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache
from itertools import islice
from random import Random

from penchant.demo.person import ADDRESS, NAME
from penchant.demo.topics import TOPICS, Topic

_HISTORY = 300
_HOURS_APART = 5
_CLOSE = 0.5  # on a topic that she answers more often than that, both sides write more
_TURNS = timedelta(90), timedelta(31)  # the ages at which the topics' shares change


class Post:
    def __init__(self, chance: Random) -> None:
        self._chance = chance
        self._topics = [
            self._dealt([topic for topic in TOPICS for _ in range(topic.shares[era])])
            for era in range(len(_TURNS) + 1)
        ]
        self._deck = cache(lambda choices: self._dealt(choices.split("|")))

    def history(self) -> Iterator[tuple[datetime, EmailMessage, EmailMessage | None]]:
        """Each message with her reply, if any. The older, the sparser: it spans nine months."""
        for place in range(_HISTORY, 0, -1):
            age = timedelta(hours=_HOURS_APART * place + place**3 / 5000)
            when = datetime.now(UTC) - age
            topic = next(self._topics[sum(age < turn for turn in _TURNS)])
            message = self._incoming(topic, when)
            is_answered = self._chance.random() < topic.reply_rate
            yield when, message, self._reply(topic, message, when) if is_answered else None

    def arrival(self) -> EmailMessage:
        return self._incoming(next(self._topics[-1]), datetime.now(UTC))

    def _incoming(self, topic: Topic, when: datetime) -> EmailMessage:
        name = self._pick(topic.senders)
        sender = f"{name} <{name.split()[0].lower()}@polar.example>"
        subject, text = self._pick(topic.subjects), self._pick(topic.sentences, 2)
        if topic.reply_rate > _CLOSE:
            text = f"Hi Mara,\n\n{text}\n\n{self._pick(topic.sentences)}\n\n{name.split()[0]}"
        return self._message(sender, ADDRESS, subject, text, when)

    def _reply(self, topic: Topic, original: EmailMessage, when: datetime) -> EmailMessage:
        subject, text = (
            f"Re: {original['Subject']}",
            self._pick(topic.answers, 3 if topic.reply_rate > _CLOSE else 1),
        )
        message = self._message(f"{NAME} <{ADDRESS}>", original["From"], subject, text, when)
        message["In-Reply-To"] = original["Message-ID"]
        return message

    def _message(
        self, sender: str, to: str, subject: str, text: str, when: datetime
    ) -> EmailMessage:
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = sender, to, subject
        message["Date"] = format_datetime(when)
        message["Message-ID"] = f"<{self._chance.getrandbits(64):x}@polar.example>"
        message.set_content(text)
        return message

    def _pick(self, choices: str, count: int = 1) -> str:
        return " ".join(" ".join(dict.fromkeys(islice(self._deck(choices), count))).split())

    def _dealt[T](self, deck: Sequence[T]) -> Iterator[T]:
        """So that even a short run has each one's share, and repeats itself little."""
        while True:
            yield from self._chance.sample(deck, len(deck))
