"""An IMAP account's mail. A container is a folder, and an item is `UIDVALIDITY/UID`."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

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
from penchant_profiles.sources.imap.folders import (
    Folder,
    Selected,
    fetch_identities,
    fetch_messages,
    list_folders,
    select,
    since,
    uids_from,
)

BASELINE = "\n"
"""No folder's name. Its cursor tells how far each folder went when the account was added."""

_RECENT_DAYS = 3
_MAX_RECENT = 2000
_BATCH = 100
_ORDER = {Role.SENT: 0, Role.INBOX: 1, Role.ARCHIVE: 2}  # the profile first, then what is new


@dataclass(frozen=True, slots=True)
class _Listing:
    folder: Folder
    state: Selected
    new: list[int]
    gone: set[str]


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
        with self.account.connect() as client:
            for folder in list_folders(client):
                with suppress(UnreadableError):
                    state = select(client, folder.name)
                    ends[folder.name] = state.validity, state.next_uid
                    changes.append(_recent_mail(client, state))
        return [*changes, Checkpoint(BASELINE, json.dumps(ends))]

    def changes(self, known: Known) -> Iterator[Change]:
        cursors = known.cursors()
        with self.account.connect() as client:
            folders = list_folders(client)
            listings = []
            # The inbox is listed last and read early. Mail that shows in two folders, as on
            # Gmail, is then first met in the inbox.
            for folder in reversed(folders):
                try:
                    state = select(client, folder.name)
                except UnreadableError as error:
                    yield Checkpoint(folder.name, "", [describe(error)])
                    continue
                if cursors.get(folder.name) == _cursor(state):
                    continue
                if folder.role is None:
                    yield _recent_mail(client, state)
                    yield Gone(folder.name)
                    yield Checkpoint(folder.name, _cursor(state))
                else:
                    listings.append(_list(client, folder, state, known))
            yield Expect(sum(len(listing.new) for listing in listings))
            for listing in sorted(
                listings, key=lambda one: _ORDER[one.folder.role or Role.ARCHIVE]
            ):
                yield from _read(client, listing, known)
        yield from map(Gone, cursors.keys() - {BASELINE, *(folder.name for folder in folders)})


class NewMail:
    """What has come into one folder since the account was added, and then since the last look."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._last: Selected | None = None

    def look(self, client: IMAPClient, known: Known) -> Iterator[Found]:
        state = select(client, self.folder.name)
        last = self._last
        if last and last.validity == state.validity:
            uids = uids_from(client, last.next_uid) if state.next_uid > last.next_uid else []
        else:
            stored = known.items(self.folder.name)
            first = _first_fresh_uid(known, self.folder, state)
            newest = uids_from(client, first)[-_MAX_RECENT:] if state.count else []
            uids = [uid for uid in reversed(newest) if state.item(uid) not in stored]
        yield from _messages(client, self.folder, state, uids, known, [])
        self._last = state


def _cursor(state: Selected) -> str:
    """Unchanged exactly when no message has come or gone."""
    return f"{state.validity} {state.next_uid} {state.count}"


def _recent_mail(client: IMAPClient, state: Selected) -> Sighted:
    uids = sorted(client.search(since(_RECENT_DAYS)))[-_MAX_RECENT:] if state.count else []
    return Sighted([identity for identity, _ in fetch_identities(client, uids)])


def _first_fresh_uid(known: Known, folder: Folder, state: Selected) -> int:
    validity, next_uid = json.loads(known.cursor(BASELINE) or "{}").get(folder.name, (0, 0))
    return int(next_uid) if validity == state.validity else 1


def _list(client: IMAPClient, folder: Folder, state: Selected, known: Known) -> _Listing:
    stored = known.items(folder.name)  # before the search, or mail stored meanwhile looks gone
    present = {state.item(uid): uid for uid in (client.search("ALL") if state.count else [])}
    new = sorted((uid for item, uid in present.items() if item not in stored), reverse=True)
    return _Listing(folder, state, new, stored - present.keys())


def _read(client: IMAPClient, listing: _Listing, known: Known) -> Iterator[Change]:
    name = listing.folder.name
    problems: list[str] = []
    try:
        if select(client, name).validity != listing.state.validity:
            return
    except UnreadableError:
        return  # deleted since it was listed; the next pass settles it
    yield from _messages(client, listing.folder, listing.state, listing.new, known, problems)
    yield Gone(name, listing.gone)
    yield Checkpoint(name, "" if problems else _cursor(listing.state), problems[:20])


def _messages(
    client: IMAPClient,
    folder: Folder,
    state: Selected,
    uids: list[int],
    known: Known,
    problems: list[str],
) -> Iterator[Found]:
    first_fresh = _first_fresh_uid(known, folder, state) if uids else 0
    batches: list[Collection[int]] = [uids[at : at + _BATCH] for at in range(0, len(uids), _BATCH)]
    while batches:
        batch = batches.pop(0)
        try:
            messages = list(fetch_messages(client, batch))
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            # One message that the server cannot serve fails its whole batch.
            if len(batch) > 1:
                batches[:0] = [[uid] for uid in batch]
            else:
                problems.append(f"UID {min(batch)}: {describe(error)}")
            continue
        for message in messages:
            try:
                document = read_mail(message.raw)
            except Exception as error:  # no message may stop the rest
                problems.append(f"UID {message.uid}: {describe(error)}")
                continue
            yield Found(
                folder.name,
                state.item(message.uid),
                document,
                folder.role or Role.ARCHIVE,
                is_fresh=message.uid >= first_fresh,
                received=message.received,
                flags=message.flags,
            )
