"""Sets, follows and takes back Penchant's marks on one account."""

import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial

from penchant.home import Home
from penchant.operations.mail.triage import is_flagging
from penchant.store.journal import Mark, MarkState
from penchant.store.log import Followed
from penchant.store.store import Counter
from penchant_filters.mail.marks import has_keyword, remove_mark, set_mark, state_of
from penchant_filters.mail.outcomes import Outcome, outcomes_of
from penchant_filters.mail.policy import MAX_AGE
from penchant_profiles.errors import UnreadableError
from penchant_profiles.sources.imap.connection import Connection, Fetched, Selected
from penchant_profiles.sources.imap.folders import INBOX, KEYWORD


class Marker:
    def __init__(self, home: Home, name: str, lock: threading.Lock) -> None:
        self._home = home
        self._name = name
        self._account = home.config.sources[name].target
        self._journal = home.store.journal
        self._lock = lock  # the journal and the server must be seen in step

    def pending(self) -> list[Mark]:
        return self._journal.pending(self._account)

    def standing(self) -> list[Mark]:
        return self._journal.marks(self._account, MarkState.SET, MarkState.REMOVED)

    def followed(self) -> list[Followed]:
        return self._home.store.log.followed(self._name, self._account, time.time())

    def write(self, connection: Connection) -> int:
        """Sets the marks that are wanted, and tells how many."""
        with self._lock:
            if not (marks := self.pending()):
                return 0
            inbox = connection.select(INBOX, writable=True)
            connection.poll()
            return sum(self._write(connection, inbox, mark) for mark in marks)

    def observe(self, connection: Connection, *, inbox_only: bool = False) -> None:
        """Logs what the flags of recent arrivals say that the user did."""
        with self._lock:
            ours = {
                mark.item: mark
                for mark in self._journal.marks(self._account, MarkState.SET, MarkState.DOUBTFUL)
            }
            undecided = {mark.item for mark in self.pending()}
            outcomes = [
                (item, outcome)
                for item, flags in self._followed_flags(connection, ours, inbox_only).items()
                if item not in undecided
                for outcome in outcomes_of(flags, ours[item].style if item in ours else None)
            ]
            with self._home.store.database.transaction():
                if self._home.store.log.add_outcomes(outcomes, time.time()):
                    self._home.store.advance(Counter.REVISION)  # there may be something to learn
                for item, outcome in outcomes:
                    if outcome is Outcome.UNFLAGGED:
                        self._journal.move(item, MarkState.REMOVED)

    def undo(self, connection: Connection) -> int:
        """Takes the marks off, wherever the mail has been moved, and tells how many flags that was.
        Flagging must be paused first."""
        self.write(connection)  # settles any write that was cut off, and drops the rest
        with self._lock:
            marks = self.standing()
            copies = _marked_copies(connection, marks)
            removed = 0
            for mark in marks:
                for name, folder, message in _ours_among(mark, copies[mark.identity], connection):
                    if connection.select(name, writable=True).validity != folder.validity:
                        raise UnreadableError(f"{name} changed meanwhile; run the command again")
                    style = mark.style if mark.state is MarkState.SET else None
                    removed += remove_mark(connection, message.uid, style, keyword=mark.has_keyword)
                self._journal.move(mark.item, MarkState.UNDONE)
            return removed

    def _write(self, connection: Connection, inbox: Selected, mark: Mark) -> bool:
        uids = [inbox.uid(place) for place in self._inbox_places(mark)]
        uid = next(filter(None, uids), None)
        if mark.state is MarkState.WRITING and not mark.has_keyword:
            # Cut off last time. A mark found now may be ours or the user's: it is left, and
            # nothing is learned from it.
            states = state_of(connection, [uid], [mark.style]).values() if uid else ()
            if not uid or any(mark.style.sign in flags for flags in states):
                self._journal.move(mark.item, MarkState.DOUBTFUL)
                return False
        elif mark.state is MarkState.WRITING:
            # Here the keyword shows whether the command got through.
            flags = connection.flags([uid]).get(uid) if uid else None
            if flags is None:  # moved or renumbered
                got_through = bool(_marked_copies(connection, [mark])[mark.identity])
                connection.select(INBOX, writable=True)
            else:
                got_through = has_keyword(flags)
            if got_through:
                self._confirm(mark, has_keyword=True)
                return flags is not None
        if is_flagging(self._home) and time.time() - mark.time < MAX_AGE:
            if uids and uid is None:
                return False  # the inbox was renumbered, and has yet to be read again
            if uid is not None:
                place, keeps = inbox.item(uid), inbox.keeps_keywords
                journal = partial(self._journal.begin, mark.item, place, has_keyword=keeps)
                if marked := set_mark(connection, inbox, uid, mark.style, journal):
                    self._confirm(mark, has_keyword=marked.has_keyword)
                    return True
        self._journal.move(mark.item, MarkState.DROPPED)
        return False

    def _confirm(self, mark: Mark, *, has_keyword: bool) -> None:
        with self._home.store.database.transaction():
            self._journal.confirm(mark.item, has_keyword=has_keyword)
            self._home.store.log.note_flag(mark.item)

    def _inbox_places(self, mark: Mark) -> list[str]:
        stored = self._home.store.documents
        key = stored.key_of(mark.identity)
        places = stored.locations(key) if key else []
        return [one.item for one in places if (one.source, one.container) == (self._name, INBOX)]

    def _followed_flags(
        self, connection: Connection, ours: dict[int, Mark], inbox_only: bool
    ) -> dict[int, frozenset[str]]:
        """The flags of a message's copies together, or of its inbox copies if it has any."""
        by_folder = defaultdict(list)
        for followed in self.followed():
            if followed.container == INBOX or not inbox_only:
                by_folder[followed.container].append(followed)
        styles = {mark.style for mark in ours.values()}
        in_inbox: dict[int, frozenset[str]] = {}
        elsewhere: dict[int, frozenset[str]] = {}
        for name, members in by_folder.items():
            seen = in_inbox if name == INBOX else elsewhere
            with suppress(UnreadableError):
                folder = connection.select(name)
                connection.poll()
                items = {uid: one.item for one in members if (uid := folder.uid(one.place))}
                for uid, flags in state_of(connection, items, styles).items():
                    seen[items[uid]] = seen.get(items[uid], frozenset()) | flags
        for item in elsewhere.keys() & ours:
            # A copy without the keyword was never marked, so its lack of a mark means nothing.
            if ours[item].has_keyword and not has_keyword(elsewhere[item]):
                elsewhere[item] |= {ours[item].style.sign}
        return elsewhere | in_inbox


type _Copy = tuple[str, Selected, Fetched]


def _marked_copies(connection: Connection, marks: list[Mark]) -> defaultdict[str, list[_Copy]]:
    """By identity. The server is asked afresh, since the store may not know of a move yet."""
    # A server without keywords answers BAD to a search for one.
    searches = {("KEYWORD", KEYWORD) if mark.has_keyword else mark.style.criteria for mark in marks}
    copies = defaultdict(list)
    for name in [folder.name for folder in connection.folders()] if marks else []:
        with suppress(UnreadableError):
            folder = connection.select(name)
            uids = {uid for criteria in searches for uid in connection.search(*criteria)}
            for identity, message in connection.identities(sorted(uids)):
                copies[identity].append((name, folder, message))
    return copies


def _ours_among(mark: Mark, copies: list[_Copy], connection: Connection) -> list[_Copy]:
    if mark.has_keyword:
        return [copy for copy in copies if has_keyword(copy[2].flags)]
    if not copies:
        return []
    inbox = connection.select(INBOX)
    uid = inbox.uid(mark.place) if mark.place else None
    if uid and connection.flags([uid]):
        return [copy for copy in copies if copy[0] == INBOX and copy[2].uid == uid]
    # It has moved. Of several starred copies, there is no telling which is ours.
    return copies if len(copies) == 1 else []
