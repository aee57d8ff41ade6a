"""An IMAP account's mail. A container is a folder, and an item is `UIDVALIDITY/UID`."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.sources.base import (
    Change,
    Checkpoint,
    Expect,
    Found,
    Gone,
    Known,
    Role,
    Sighted,
    Source,
    SourceSettings,
)
from penchant_profiles.sources.imap.account import Account, Address
from penchant_profiles.sources.imap.connection import Connection, Selected
from penchant_profiles.sources.imap.fetching import fetch_each
from penchant_profiles.sources.imap.folders import Folder

BASELINE = "\n"
"""No folder's name. Its cursor tells how far each folder went when the account was added."""

_RECENT_DAYS = 4  # one more than can be flagged, since the server's day may differ from ours
_MAX_RECENT = 2000
_REST_SECONDS = 3600
_ORDER = {Role.SENT: 0, Role.INBOX: 1, Role.ARCHIVE: 2}  # the profile first, then what is new


@dataclass(frozen=True, slots=True)
class _Listing:
    folder: Folder
    state: Selected
    new: list[int]
    gone: set[str]
    mended: set[str]
    """Records of trouble with messages that have since been read or deleted."""
    is_resting: bool
    """Whether a message that failed a short while ago is passed over."""


class ImapSource(Source):
    def __init__(self, settings: SourceSettings) -> None:
        super().__init__(settings)
        self.account = Account(settings)

    @classmethod
    def resolve(cls, target: str) -> str:
        return str(Address.parse(target))

    def baseline(self, known: Known) -> list[Change]:
        """Notes what the account holds now, so that none of it is new, wherever it is moved."""
        if known.cursor(BASELINE) is not None:
            return []
        changes: list[Change] = []
        ends = {}
        with self.account.connect() as connection:
            for folder in connection.folders():
                with suppress(UnreadableError):
                    state = connection.select(folder.name)
                    ends[folder.name] = state.validity, state.next_uid
                    changes.append(_recent_mail(connection, state))
        return [*changes, Checkpoint(BASELINE, json.dumps(ends))]

    def changes(self, known: Known) -> Iterator[Change]:
        cursors = known.cursors()
        with self.account.connect() as connection:
            folders = connection.folders()
            listings = []
            # The inbox is listed last and read early. Mail that shows in two folders, as on
            # Gmail, is then first met in the inbox.
            for folder in reversed(folders):
                try:
                    state = connection.select(folder.name)
                except UnreadableError as error:
                    yield Checkpoint(folder.name, "", [describe(error)])
                    continue
                if cursors.get(folder.name) == _cursor(state):
                    continue
                if folder.role is None:
                    yield _recent_mail(connection, state)
                    yield Gone(folder.name)
                    yield Checkpoint(folder.name, _cursor(state))
                else:
                    listings.append(_list(connection, folder, state, known))
            yield Expect(sum(len(listing.new) for listing in listings))
            for listing in sorted(
                listings, key=lambda one: _ORDER[one.folder.role or Role.ARCHIVE]
            ):
                yield from _read(connection, listing, known)
        names = {BASELINE, *(folder.name for folder in folders)}
        yield from (Gone(one) for one in cursors if one.partition("/\t")[0] not in names)


class NewMail:
    """What has come into one folder since the account was added, and then since the last look."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._validity, self._next_uid = 0, 0

    def may_have_come(self, connection: Connection) -> bool:
        """Asks without leaving the folder that is selected."""
        return connection.next_uid(self.folder.name) != self._next_uid

    def look(self, connection: Connection, known: Known) -> Iterator[Found | Checkpoint]:
        state = connection.select(self.folder.name)
        connection.poll()
        if state.validity == self._validity:
            uids = wanted = connection.uids_from(self._next_uid)
        else:
            stored = known.items(self.folder.name)
            uids = connection.uids_from(_first_fresh_uid(known, self.folder, state))
            wanted = [uid for uid in uids[-_MAX_RECENT:] if state.item(uid) not in stored]
            self._next_uid = 0
        yield from _messages(connection, self.folder, state, wanted, known)
        self._validity = state.validity
        self._next_uid = max(self._next_uid, state.next_uid, max(uids, default=0) + 1)


def _cursor(state: Selected) -> str:
    """Unchanged exactly when no message has come or gone."""
    return f"{state.validity} {state.next_uid} {state.count}"


def _recent_mail(connection: Connection, state: Selected) -> Sighted:
    since = date.today() - timedelta(_RECENT_DAYS)
    uids = connection.search("SINCE", since)[-_MAX_RECENT:] if state.count else []
    return Sighted([identity for identity, _ in connection.identities(uids)])


def _first_fresh_uid(known: Known, folder: Folder, state: Selected) -> int:
    validity, next_uid = json.loads(known.cursor(BASELINE) or "{}").get(folder.name, (0, 0))
    return int(next_uid) if validity == state.validity else 1


def _list(connection: Connection, folder: Folder, state: Selected, known: Known) -> _Listing:
    stored = known.items(folder.name)  # before the search, or mail stored meanwhile looks gone
    present = {state.item(uid): uid for uid in (connection.search("ALL") if state.count else [])}
    unread = {_trouble(folder, item): uid for item, uid in present.items() if item not in stored}
    prefix = _trouble(folder, "")
    failed = {
        n: float(when) for n, when in known.cursors(folder.name).items() if n.startswith(prefix)
    }
    resting = {
        name for name in failed.keys() & unread if failed[name] > time.time() - _REST_SECONDS
    }
    new = sorted((uid for name, uid in unread.items() if name not in resting), reverse=True)
    return _Listing(
        folder, state, new, stored - present.keys(), failed.keys() - unread, bool(resting)
    )


def _read(connection: Connection, listing: _Listing, known: Known) -> Iterator[Change]:
    name, state = listing.folder.name, listing.state
    try:
        if connection.select(name).validity != state.validity:
            return
    except UnreadableError:
        return  # deleted since it was listed; the next pass settles it
    is_whole = not listing.is_resting
    for change in _messages(connection, listing.folder, state, listing.new, known):
        is_whole &= isinstance(change, Found)
        yield change
    yield Gone(name, listing.gone)
    yield from map(Gone, listing.mended)
    yield Checkpoint(name, _cursor(state) if is_whole else "")


def _messages(
    connection: Connection, folder: Folder, state: Selected, uids: list[int], known: Known
) -> Iterator[Found | Checkpoint]:
    first_fresh = _first_fresh_uid(known, folder, state) if uids else 0
    for uid, message in fetch_each(connection, state, uids):
        try:
            if isinstance(message, Exception):
                raise message
            document = read_mail(message.raw)
        except Exception as error:  # no message may stop the rest
            yield Checkpoint(_trouble(folder, state.item(uid)), str(time.time()), [describe(error)])
            continue
        yield Found(
            folder.name,
            state.item(uid),
            document,
            folder.role or Role.ARCHIVE,
            is_fresh=uid >= first_fresh,
            received=message.received,
            flags=message.flags,
        )


def _trouble(folder: Folder, item: str) -> str:
    """The container that records when a message could not be read, and why."""
    return f"{folder.name}/\t{item}"
