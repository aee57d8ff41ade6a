"""An IMAP account's mail. A container is a folder, and an item is `UIDVALIDITY/UID`."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain
from pathlib import Path

from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.attachments import may_have_attachments
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.sources.base import (
    Change,
    Checkpoint,
    Expect,
    Flush,
    Found,
    Gone,
    Known,
    Role,
    Sighted,
    Source,
    SourceSettings,
)
from penchant_profiles.sources.imap.account import Account, Address
from penchant_profiles.sources.imap.attachments import (
    WAITING,
    attachment_changes,
)
from penchant_profiles.sources.imap.budget import GMAIL_MEGABYTES, Budget
from penchant_profiles.sources.imap.connection import Connection, Fetched, Selected
from penchant_profiles.sources.imap.fetching import fetch_each
from penchant_profiles.sources.imap.folders import Folder
from penchant_profiles.sources.imap.listing import Listing, cursor_of, list_folder, reactions_in
from penchant_profiles.sources.imap.places import (
    ATTACHMENTS,
    BASELINE,
    SPENDING,
    TROUBLE,
    about,
    folder_of,
)
from penchant_profiles.sources.kinds import uses

_RECENT_DAYS = 4  # one more than can be flagged, since the server's day may differ from ours
_MAX_RECENT = 2000
_BATCH = 100
_ORDER = {Role.SENT: 0, Role.INBOX: 1, Role.ARCHIVE: 2}  # the profile first, then what is new


class ImapSource(Source):
    def __init__(self, settings: SourceSettings, data: Path | None = None) -> None:
        super().__init__(settings)
        self.account = Account(settings, data)

    @classmethod
    def recognises(cls, target: str) -> bool:
        is_address = re.fullmatch(r"[^@/:\s]+@[^@/:\s]+", target) and not Path(target).exists()
        return bool(is_address) or target.lower().startswith(("imap://", "imaps://"))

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
                    if folder.role is not None:
                        reacted = reactions_in(connection, state)
                        if cursors.get(folder.name) != cursor_of(state, reacted):
                            listings.append(list_folder(connection, folder, state, reacted, known))
                    elif cursors.get(folder.name) != cursor_of(state):
                        yield _recent_mail(connection, state)
                        yield Gone(folder.name)
                        yield Checkpoint(folder.name, cursor_of(state))
                except UnreadableError as error:
                    yield Checkpoint(folder.name, "", [describe(error)])
            yield Expect(sum(len(listing.new) for listing in listings))
            default = GMAIL_MEGABYTES if connection.is_gmail else None
            budget = Budget(self.settings.daily_megabytes or default, known)
            for listing in sorted(
                listings, key=lambda one: _ORDER[one.folder.role or Role.ARCHIVE]
            ):
                yield from _read(connection, listing, known, budget)
            names = {BASELINE, SPENDING, *(folder.name for folder in folders)}
            yield from (Gone(one) for one in cursors if folder_of(one) not in names)
            yield Flush()
            if self.settings.attachment_megabytes and "search" in uses(self.settings):
                yield from attachment_changes(
                    connection, known, self.settings.attachment_megabytes, budget
                )
            yield budget.checkpoint()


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
            uids = connection.uids_from(_first_fresh_uid(known, self.folder, state) or 1)
            wanted = [uid for uid in uids[-_MAX_RECENT:] if state.item(uid) not in stored]
            self._next_uid = 0
        yield from _messages(connection, self.folder, state, wanted, known)
        self._validity = state.validity
        self._next_uid = max(self._next_uid, state.next_uid, max(uids, default=0) + 1)


def _recent_mail(connection: Connection, state: Selected) -> Sighted:
    since = date.today() - timedelta(_RECENT_DAYS)
    uids = connection.search("SINCE", since)[-_MAX_RECENT:] if state.count else []
    return Sighted([identity for identity, _ in connection.identities(uids)])


def _first_fresh_uid(known: Known, folder: Folder, state: Selected) -> int:
    """0 if the folder has been made or renumbered since the account was added."""
    validity, next_uid = json.loads(known.cursor(BASELINE) or "{}").get(folder.name, (0, 0))
    return int(next_uid) if validity == state.validity else 0


def _read(
    connection: Connection, listing: Listing, known: Known, budget: Budget
) -> Iterator[Change]:
    folder, state = listing.folder, listing.state
    try:
        if connection.select(folder.name).validity != state.validity:
            return
    except UnreadableError:
        return  # deleted since it was listed; the next pass settles it
    # New mail is never held back by the budget. In a renumbered folder, none is known to be new.
    first_fresh = _first_fresh_uid(known, folder, state)
    expects_copies = (connection.is_gmail and folder.role is Role.ARCHIVE) or (
        not first_fresh and bool(listing.gone)
    )
    if expects_copies:
        yield Flush()
    is_whole = not listing.is_resting
    for start in range(0, len(listing.new), _BATCH):
        uids = listing.new[start : start + _BATCH]
        if not (uids[0] >= first_fresh > 0 or budget.allows()):
            is_whole = False
            break
        before = connection.bytes_read
        for change in _messages(connection, folder, state, uids, known, expects_copies):
            is_whole &= not (isinstance(change, Checkpoint) and change.problems)
            yield change
        budget.spend(connection.bytes_read - before)
        yield budget.checkpoint()
    # Until a renumbered folder has been read again, its old numbers keep its mail in the store.
    if is_whole or not expects_copies or budget.allows():
        yield Gone(folder.name, listing.gone)
        yield from map(Gone, listing.obsolete)
    yield listing.reacted
    yield Checkpoint(folder.name, cursor_of(state, listing.reacted) if is_whole else "")


def _messages(
    connection: Connection,
    folder: Folder,
    state: Selected,
    uids: list[int],
    known: Known,
    expects_copies: bool = False,
) -> Iterator[Found | Checkpoint]:
    """With `expects_copies`, a message that is stored already has only its headers fetched."""
    first_fresh = _first_fresh_uid(known, folder, state) if uids else 0
    copies: dict[int, Fetched] = {}
    if expects_copies:
        with suppress(UnreadableError):
            copies = {
                one.uid: one
                for identity, one in connection.identities(uids)
                if known.holds(identity)
            }
    others = fetch_each(connection, state, [uid for uid in uids if uid not in copies])
    for uid, message in chain(copies.items(), others):
        item = state.item(uid)
        try:
            if isinstance(message, Exception):
                raise message
            document = read_mail(message.raw)
        except Exception as error:  # no message may stop the rest
            yield Checkpoint(about(folder.name, TROUBLE, item), str(time.time()), [describe(error)])
            continue
        attachments = about(folder.name, ATTACHMENTS, item)
        # On Gmail, All Mail has every message, so attachments are fetched from there alone.
        is_their_place = folder.is_all_mail or not connection.is_gmail
        if is_their_place and may_have_attachments(message.raw) and not known.cursor(attachments):
            yield Checkpoint(attachments, WAITING)
        yield Found(
            folder.name,
            item,
            document,
            folder.role or Role.ARCHIVE,
            is_fresh=uid >= first_fresh,
            received=message.received,
            flags=message.flags,
            is_copy=uid in copies,
        )
