"""A simulated user, who remembers what they did and so can tell what Penchant did."""

from collections import defaultdict

from penchant_filters.mail.marks import KEYWORD
from penchant_profiles.formats.mail import read_mail
from tests.samples import dull, interesting

SOURCE = "mail"
# Wide enough that flags keep coming however much of the mail is interesting.
GENEROUS = "\n[mail]\nshare = 0.5\nper_day = 1000\n"

MISSED = "missed"
TWICE = "scored twice"
READ = "marked read"
TOUCHED = "user's star touched"
AGAIN = "removed flag set again"
LEFT = "mark left by undo"
HARMS = MISSED, TWICE, READ, TOUCHED, AGAIN, LEFT

_STAR, _SEEN = "\\Flagged", "\\Seen"


class User:
    """Messages go by their subjects."""

    def __init__(self, server):
        self._server = server
        self._scores = {}
        self.folders, self.identities = {}, {}
        self.stars, self.seen, self.moved = set(), set(), set()
        self.flagged = set()  # by Penchant, at any time
        self.unflagged = set()  # of those, by the user
        self.noticed = set()  # of those, the ones where Penchant has seen the flag gone
        self.harms = defaultdict(set)

    def receive(self, is_interesting):
        subject = f"m{len(self.folders):06}"
        raw = (interesting if is_interesting else dull)(subject)
        self.folders[subject], self.identities[subject] = "INBOX", read_mail(raw).identity
        self._server.drop(raw)

    def star(self, subject):
        # A flag that goes and comes back between two looks is beyond any IMAP client.
        if subject in self.unflagged - self.noticed:
            return
        with self._server.client(self.folders[subject]) as client:
            uid, flags = self._look(client, subject)
            if _STAR not in flags:
                client.add_flags([uid], [_STAR])
                # The daemon may have got in since the look, and then the flag is its own.
                if KEYWORD in flags or KEYWORD not in _flags(client, uid):
                    self.stars.add(subject)

    def unstar(self, subject):
        with self._server.client(self.folders[subject]) as client:
            uid, flags = self._look(client, subject)
            if _STAR in flags:
                client.remove_flags([uid], [_STAR])
                if subject not in self.stars:
                    self.unflagged.add(subject)
                self.stars.discard(subject)

    def read(self, subject):
        with self._server.client(self.folders[subject]) as client:
            client.add_flags([self._look(client, subject)[0]], [_SEEN])
        self.seen.add(subject)

    def move(self, subject):
        """To the archive, or back."""
        to = "Archive" if self.folders[subject] == "INBOX" else "INBOX"
        with self._server.client(self.folders[subject]) as client:
            client.move([self._look(client, subject)[0]], to)
        self.folders[subject] = to
        self.moved.add(subject)

    def inspect_server(self, *, is_undone=False):
        everything = self._server.flags("INBOX") | self._server.flags("Archive")
        for subject in self.folders:
            flags = everything[subject]
            self._judge(subject, flags)
            if is_undone and flags - {_SEEN} - ({_STAR} if subject in self.stars else set()):
                self.harms[LEFT].add(subject)

    def inspect_log(self, log, *, is_complete=False):
        entries = log.entries()
        for entry in entries:
            if self._scores.setdefault(entry.arrived, entry.scores) != entry.scores:
                self.harms[TWICE].add(f"the arrival at {entry.arrived}")
        if is_complete:
            unknown = self.unknown_to(log)
            known = len(self.folders) - len(unknown)
            # Entries do not name their messages, so the rest is known only by its number.
            self.harms[MISSED] |= unknown | {f"unscored {n}" for n in range(known - len(entries))}
            self.harms[TWICE] |= {f"surplus {n}" for n in range(log.counts()["scored"] - known)}

    def unknown_to(self, log):
        return {s for s, one in self.identities.items() if log.item_of(SOURCE, one) is None}

    def _look(self, client, subject):
        [uid] = client.search(["SUBJECT", subject])
        self._judge(subject, flags := _flags(client, uid))
        return uid, flags

    def _judge(self, subject, flags):
        if _SEEN in flags and subject not in self.seen:
            self.harms[READ].add(subject)
        if subject in self.stars:
            is_claimed = KEYWORD in flags and subject not in self.unflagged
            if _STAR not in flags or is_claimed:
                self.harms[TOUCHED].add(subject)
        elif _STAR in flags:
            (self.harms[AGAIN] if subject in self.unflagged else self.flagged).add(subject)


def _flags(client, uid):
    return {flag.decode() for flag in client.get_flags([uid])[uid]}
