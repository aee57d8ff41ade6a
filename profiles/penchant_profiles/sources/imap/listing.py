"""What has come to a folder and gone from it."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from penchant_profiles.document import digest
from penchant_profiles.sources.base import Known, Reacted
from penchant_profiles.sources.imap.connection import Connection, Selected
from penchant_profiles.sources.imap.folders import KEYWORD, Folder
from penchant_profiles.sources.imap.places import TROUBLE, about

_REST_SECONDS = 3600
_ROUND_NUMBER = 1000
_PAGE = 500


@dataclass(frozen=True, slots=True)
class Listing:
    folder: Folder
    state: Selected
    reacted: Reacted
    new: list[int]
    """Newest first."""
    gone: set[str]
    obsolete: list[str]
    """Containers about messages that have gone, or whose trouble is over."""
    is_resting: bool
    """Whether a message that failed a short while ago is passed over."""


class _Part(NamedTuple):
    """Of a folder, from some UID on. All below that are stored, and still there."""

    first: int
    stored: set[str]
    uids: list[int]


def cursor_of(state: Selected, reacted: Reacted | None = None) -> str:
    """Unchanged exactly when no message has come, gone, or been starred or answered."""
    return f"{state.validity} {state.next_uid} {state.count} {digest(repr(reacted))}"


def list_folder(
    connection: Connection, folder: Folder, state: Selected, reacted: Reacted, known: Known
) -> Listing:
    below = known.cursors(folder.name)
    first, stored, uids = _new_end(connection, state, known) or _whole(connection, state, known)
    present = {state.item(uid): uid for uid in uids}
    gone = stored - present.keys()
    if uids and len(uids) % _ROUND_NUMBER == 0:
        # Yahoo, and Gmail if told to, show only the newest so many thousand. What has dropped
        # off the far end has not been deleted.
        gone = {item for item in gone if (state.uid(item) or uids[0]) >= uids[0]}
    kept, obsolete, resting = present.keys() | (stored - gone), [], set()
    for container in below.keys() - {folder.name}:
        item = container.rpartition(" ")[2]
        is_trouble = container == about(folder.name, TROUBLE, item)
        if not container.startswith(about(folder.name, "").rstrip(" ")):
            continue  # a subfolder
        is_settled = (state.uid(item) or first) < first
        if not (is_settled or item in kept) or (is_trouble and (is_settled or item in stored)):
            obsolete.append(container)
        elif is_trouble and float(below[container]) > time.time() - _REST_SECONDS:
            resting.add(item)
    new = [uid for item, uid in present.items() if item not in stored and item not in resting]
    return Listing(folder, state, reacted, new[::-1], gone, obsolete, bool(resting))


def reactions_in(connection: Connection, state: Selected) -> Reacted:
    # Some servers answer BAD to a search for a keyword, so Penchant's flags are sifted out here.
    flagged = connection.flags(connection.search("FLAGGED"))
    starred = [state.item(uid) for uid, flags in flagged.items() if KEYWORD.lower() not in flags]
    return Reacted(state.name, starred, list(map(state.item, connection.search("ANSWERED"))))


def _new_end(connection: Connection, state: Selected, known: Known) -> _Part | None:
    """None unless the counts show that mail has only come. That needs no extension."""
    if not (cursor := known.cursor(state.name)):
        return None
    validity, first, count = map(int, cursor.split()[:3])
    if validity != state.validity or first > state.next_uid or not count:
        return None
    uids = connection.uids_from(first) if state.count else []
    stored = known.items(state.name, list(map(state.item, uids)))
    on_server = state.count - sum(uid < state.next_uid for uid in uids)
    in_store = known.count_items(state.name) - len(stored)
    return _Part(first, stored, uids) if on_server == in_store == count else None


def _whole(connection: Connection, state: Selected, known: Known) -> _Part:
    # What is stored is read before the search, or mail stored meanwhile would look gone.
    stored = known.items(state.name)
    uids = connection.search("ALL") if state.count else []
    if len(uids) < state.count and len(uids) % _ROUND_NUMBER == 0 and uids:
        # Yahoo cuts a search short and still says OK.
        pages = (
            f"{first}:{min(first + _PAGE - 1, state.count)}"
            for first in range(1, state.count + 1, _PAGE)
        )
        uids = sorted({uid for page in pages for uid in connection.search(page)}.union(uids))
    return _Part(0, stored, uids)
