"""An account's folders, and reading them without changing anything."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.mail import IDENTIFYING_HEADERS, read_mail
from penchant_profiles.sources.base import Role
from penchant_profiles.sources.mail_folders import is_unwanted, role_by_name

INBOX = "INBOX"
MAX_MESSAGE_BYTES = 128 * 1024
"""Of each message. The text comes before the attachments."""

_UNWANTED = {b"\\junk", b"\\trash", b"\\drafts"}
_NOT_A_PLACE = {b"\\noselect", b"\\nonexistent", b"\\flagged", b"\\important"}
_IDENTIFYING = f"BODY.PEEK[HEADER.FIELDS ({' '.join(IDENTIFYING_HEADERS)})]"


@dataclass(frozen=True, slots=True)
class Folder:
    name: str
    role: Role | None
    """None for Junk, Trash and Drafts."""


@dataclass(frozen=True, slots=True)
class Selected:
    validity: int
    next_uid: int
    count: int
    keeps_keywords: bool

    def item(self, uid: int) -> str:
        return f"{self.validity}/{uid}"

    def uid(self, item: str) -> int | None:
        """None if the item is from before the folder was renumbered."""
        validity, uid = map(int, item.split("/"))
        return uid if validity == self.validity else None


@dataclass(frozen=True, slots=True)
class Fetched:
    uid: int
    flags: frozenset[str]
    received: float | None
    raw: bytes


def list_folders(client: IMAPClient) -> list[Folder]:
    listed = [
        (str(name), {flag.lower() for flag in flags}, (delimiter or b"\0").decode())
        for flags, delimiter, name in client.list_folders()
    ]
    unwanted = [name + delimiter for name, flags, delimiter in listed if flags & _UNWANTED]
    folders = [Folder(INBOX, Role.INBOX)]
    for name, flags, delimiter in listed:
        if flags & _NOT_A_PLACE or name.upper() == INBOX:
            continue
        path = name.split(delimiter)
        if (name + delimiter).startswith(tuple(unwanted)) or any(map(is_unwanted, path)):
            folders.append(Folder(name, None))
        else:
            is_sent = b"\\sent" in flags or Role.SENT in map(role_by_name, path)
            folders.append(Folder(name, Role.SENT if is_sent else Role.ARCHIVE))
    return folders


def select(client: IMAPClient, name: str, *, writable: bool = False) -> Selected:
    """Raises UnreadableError if the server refuses this folder but is otherwise well."""
    try:
        reply = client.select_folder(name, readonly=not writable)
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        raise UnreadableError(str(error)) from None
    count = reply[b"EXISTS"]
    return Selected(
        reply[b"UIDVALIDITY"],
        reply.get(b"UIDNEXT") or max(client.search("*") if count else [], default=0) + 1,
        count,
        b"\\*" in reply.get(b"PERMANENTFLAGS", ()),
    )


def uids_from(client: IMAPClient, first: int) -> list[int]:
    # A range that ends in * includes the last message even if it is below the range.
    return sorted(uid for uid in client.search(["UID", f"{first}:*"]) if uid >= first)


def since(days: int) -> list[object]:
    """Search criteria. The server's day may differ from ours, so one more is included."""
    return ["SINCE", date.today() - timedelta(days + 1)]


def fetch_messages(client: IMAPClient, uids: Collection[int]) -> Iterator[Fetched]:
    return _fetch(client, uids, ["INTERNALDATE", f"BODY.PEEK[]<0.{MAX_MESSAGE_BYTES}>"], 100)


def fetch_flags(client: IMAPClient, uids: Collection[int]) -> dict[int, frozenset[str]]:
    return {message.uid: message.flags for message in _fetch(client, uids, [], 1000)}


def fetch_identities(client: IMAPClient, uids: Collection[int]) -> Iterator[tuple[str, Fetched]]:
    for message in _fetch(client, uids, [_IDENTIFYING], 500):
        try:
            yield read_mail(message.raw).identity, message
        except UnreadableError:
            continue


def flag_set(flags: Iterable[bytes | int]) -> frozenset[str]:
    names = (flag.decode(errors="replace") if isinstance(flag, bytes) else flag for flag in flags)
    return frozenset(str(name).lower() for name in names)


def _fetch(
    client: IMAPClient, uids: Collection[int], parts: list[str], batch: int
) -> Iterator[Fetched]:
    wanted = list(uids)
    for start in range(0, len(wanted), batch):
        some = wanted[start : start + batch]
        reply: dict[int, dict[bytes, Any]] = client.fetch(some, ["FLAGS", *parts])
        for uid in filter(reply.__contains__, some):
            data = reply[uid]
            # The reply's key is not spelled as the request's.
            raw = next((value for key, value in data.items() if key.startswith(b"BODY[")), None)
            received = data.get(b"INTERNALDATE")
            if b"FLAGS" in data and (raw is not None or not parts):
                yield Fetched(
                    uid, flag_set(data[b"FLAGS"]), received and received.timestamp(), raw or b""
                )
