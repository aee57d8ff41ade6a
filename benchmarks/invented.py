"""Any amount of seeded mail and notes, whose vocabulary grows as real text's does.

Each thread retells one from the public mailboxes, with invented people, new dates and some words
exchanged. Words are coined or held back so as to follow Heaps' law; `growth` checks the result.
"""

import random
import re
import sys
import time
from collections import defaultdict
from email.utils import formatdate
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from benchmarks import data
from penchant_profiles.text.languages import STOP_WORDS

ME = "ann@example.org"
WORD = re.compile(r"(\w+)")
# Among n running words there are K * n ** BETA different ones. Fitted by `growth`.
K, BETA = 4.89, 0.646

_EXCHANGED = 0.07  # of the words: this makes new phrases
_STRANGERS = 0.15  # of those who join a thread
_OPEN_THREADS = 20
_SECONDS_APART = 1500  # 200,000 messages in ten years
_QUOTED_CHARACTERS = 3000
_QUOTE = re.compile(r"(?m)^>.*\n?")


class Mail(NamedTuple):
    raw: bytes
    when: float
    is_own: bool


class _Post(NamedTuple):
    sender: str
    subject: str
    text: str  # without its quotes
    list_id: str


def post_of(raw):
    """Only for this plain kind of mail, and many times quicker than the product's reader."""
    head, _, body = raw.decode(errors="replace").partition("\n\n")
    headers = dict(re.findall(r"(?m)^(From|Subject|List-Id): (.*)", head))
    subject = re.sub(r"(?i)^(re: *)+", "", headers.get("Subject", ""))
    return _Post(headers["From"], subject, _QUOTE.sub("", body), headers["List-Id"].strip("<>"))


@cache
def real_posts(mailbox):
    """One of the regulars stands for the user, who so has real interests."""
    posts = list(map(post_of, data.messages(mailbox)))
    for number in data.labels(mailbox)["people"][0]["own"]:
        posts[number] = posts[number]._replace(sender=ME)
    return posts


@cache
def _real_threads():
    threads = defaultdict(list)
    for mailbox in data.MAILBOXES:
        for post in real_posts(mailbox):
            threads[mailbox, post.subject].append(post)
    return list(threads.values())


@cache
def _pieces(text):
    """Words are at the odd places. Also gives the places of those that may be exchanged."""
    pieces, stop = tuple(map(sys.intern, WORD.split(text))), STOP_WORDS["en"]
    return pieces, tuple(at for at in range(1, len(pieces), 2) if pieces[at].lower() not in stop)


def queries(texts, count):
    """One to three words of one text, so that common words are asked for often and most match."""
    chance, found = random.Random(0), []
    while len(found) < count:
        text = chance.choice(texts).lower()
        words = [
            word for word in re.findall(r"\b[a-z]{2,}\b", text) if word not in STOP_WORDS["en"]
        ]
        if len(words) >= 3:
            found.append(" ".join(chance.sample(words, chance.randint(1, 3))))
    return found


def harder_queries(texts, count):
    """By kind: two words that stand side by side, how a word begins, and a word with filters."""
    chance = random.Random(1)
    pairs = [
        pair
        for text in chance.sample(texts, 10 * count)
        for pair in pairwise(re.findall(r"\b[a-z]{2,}\b", text.lower()))
        if STOP_WORDS["en"].isdisjoint(pair)
    ]
    forms = {"a phrase": '"{} {}"', "a prefix": "{:.4}*", "filters": "{} after:1y -from:me in:mail"}
    return {
        kind: [form.format(*pair) for pair in chance.sample(pairs, count)]
        for kind, form in forms.items()
    }


class Writer:
    def __init__(self, seed=0):
        self._chance = random.Random(seed)
        self._unused, self._open = [], []
        self._vocabulary, self._length = set(), 0
        # With repeats, so that what has been common stays common.
        self._words, self._people = ["archive", "letter"], []
        self._ids = (f"<{number}.{seed}@example.org>" for number in range(sys.maxsize))

    def history(self, size):
        """So many messages, oldest first, up to the start of yesterday."""
        end = (time.time() // 86_400 - 1) * 86_400
        for left in range(size, 0, -1):
            yield self.message(end - left * _SECONDS_APART)

    def message(self, when):
        """The next in one of the open threads."""
        while True:
            while len(self._open) < _OPEN_THREADS:
                self._open.append(self._thread(self._next_thread()))
            if compose := next(thread := self._chance.choice(self._open), None):
                return compose(when)
            self._open.remove(thread)

    def note(self):
        posts = self._next_thread()
        return self._retold("\n".join([posts[0].subject, *(post.text for post in posts)]))

    def _next_thread(self):
        if not self._unused:
            self._unused = self._chance.sample(_real_threads(), len(_real_threads()))
        return self._unused.pop()

    def _thread(self, posts):
        """Yields for each post a function from its time to the mail."""
        cast = defaultdict(self._person, {ME: f"Ann Lee <{ME}>"})
        subject, ids, to, quote = None, [], "", ""
        for post in posts:
            text, sender, own_id = self._retold(post.text), cast[post.sender], next(self._ids)
            subject = subject or self._retold(post.subject)
            head = (
                f"From: {sender}\nTo: {to}{post.list_id.replace('.', '@', 1)}\n"
                f"Subject: {'Re: ' if ids else ''}{subject}\nMessage-ID: {own_id}\n"
                f"List-Id: <{post.list_id}>\nMIME-Version: 1.0\n"
                "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n"
            )
            if ids:
                head += f"In-Reply-To: {ids[-1]}\nReferences: {' '.join(ids[:1] + ids[1:][-9:])}\n"
            body = f"{text.rstrip()}\n{quote}"
            yield lambda when, rest=f"{head}\n{body}", is_own=post.sender == ME: Mail(
                f"Date: {formatdate(when)}\n{rest}".encode(), when, is_own
            )
            ids.append(own_id)
            to = f"{sender}, "
            quote = "\n> ".join(["", *body[:_QUOTED_CHARACTERS].split("\n")[:-1]]) + "\n"

    def _person(self):
        if not self._people or self._chance.random() < _STRANGERS:
            first, last = self._coined(), self._coined()
            person = f"{first.title()} {last.title()} <{first}.{last}@example.org>"
        else:
            person = self._chance.choice(self._people)
        self._people.append(person)
        return person

    def _retold(self, text):
        original, places = _pieces(text)
        pieces, chance = list(original), self._chance
        self._length += len(pieces) // 2
        count = min(len(places), round(_EXCHANGED * len(pieces) / 2))
        exchanged = chance.sample(places, count)
        for at, word in zip(exchanged, chance.choices(self._words, k=count), strict=True):
            pieces[at] = word
        self._words += [original[at] for at in exchanged]
        room = max(0, int(K * self._length**BETA) - len(self._vocabulary))
        new = sorted(set(map(str.lower, pieces[1::2])) - self._vocabulary)
        chance.shuffle(new)
        self._vocabulary.update(new[:room])
        if surplus := set(new[room:]):
            known = [word for word in pieces[1::2] if word.lower() not in surplus] or ["the"]
            for at in range(1, len(pieces), 2):
                if pieces[at].lower() in surplus:
                    pieces[at] = chance.choice(known)
        for at in exchanged[: max(0, room - len(new))]:
            pieces[at] = self._coined()
            self._words.append(pieces[at])
            self._vocabulary.add(pieces[at])
        return "".join(pieces)

    def _coined(self):
        while True:
            start, end = self._chance.choices(self._words, k=2)
            word = (start[:4] + self._chance.choice("aeiou") + end[-4:]).lower()
            if word.isascii() and word.isalpha() and word not in self._vocabulary:
                return word
