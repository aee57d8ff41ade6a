"""One logged-in connection, with the reading that Penchant does. None of it changes any mail."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.mail import IDENTIFYING_HEADERS, read_mail
from penchant_profiles.sources.imap.folders import Folder, classify

MAX_MESSAGE_BYTES = 128 * 1024
"""Of each message. The text comes before the attachments."""

# Microsoft gives these answers, which are about the account, to any command.
NOT_CONNECTED = "authenticated but not connected"
BACK_OFF = re.compile(r"Backoff Time: (\d+) milliseconds", re.I)

_OVERHEAD_BYTES = 100  # of the reply around each message
_IDENTIFYING = f"BODY.PEEK[HEADER.FIELDS ({' '.join(IDENTIFYING_HEADERS)} content-type)]"


@dataclass(frozen=True, slots=True)
class Selected:
    """A folder as it was when it was selected."""

    name: str
    is_writable: bool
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


class Connection:
    """A command that the server refuses raises UnreadableError, and the connection stays good."""

    def __init__(self, log_in: Callable[[], IMAPClient]) -> None:
        self._log_in = log_in
        self.client = log_in()
        self._selected: Selected | None = None
        self.bytes_read = 0

    def reconnect(self) -> None:
        self.close()
        self.client, self._selected = self._log_in(), None

    def close(self) -> None:
        """Never the CLOSE command, which expunges."""
        with suppress(OSError):
            self.client.shutdown()

    @property
    def is_gmail(self) -> bool:
        return bool(self.client.has_capability("X-GM-EXT-1"))

    def folders(self) -> list[Folder]:
        return classify(self.client.list_folders())

    def select(self, name: str, *, writable: bool = False) -> Selected:
        """Stays in the folder if it is there: selecting a large one again can take seconds."""
        now = self._selected
        if now and now.name == name and now.is_writable >= writable:
            return now
        self._selected = None
        with _refusals():
            reply = self.client.select_folder(name, readonly=not writable)
        count = reply[b"EXISTS"]
        self._selected = Selected(
            name,
            writable,
            reply[b"UIDVALIDITY"],
            reply.get(b"UIDNEXT") or max(self.search("*") if count else [], default=0) + 1,
            count,
            b"\\*" in reply.get(b"PERMANENTFLAGS", ()),
        )
        return self._selected

    def poll(self) -> None:
        """Lets the server bring the selected folder up to date."""
        self.client.noop()
        # Unasked-for replies would pile up, and be taken for part of the next fetch.
        self.client._imap.untagged_responses.clear()

    def next_uid(self, name: str) -> int:
        """Of a folder that is not selected."""
        with _refusals():
            return int(self.client.folder_status(name, ["UIDNEXT"])[b"UIDNEXT"])

    def search(self, *criteria: object) -> list[int]:
        with _refusals():
            return sorted(self.client.search(list(criteria)))

    def uids_from(self, first: int) -> list[int]:
        # A range that ends in * includes the last message even if it is below the range.
        return [uid for uid in self.search("UID", f"{first}:*") if uid >= first]

    def messages(self, uids: Collection[int], limit: int = MAX_MESSAGE_BYTES) -> Iterator[Fetched]:
        return self._fetch(uids, ["INTERNALDATE", f"BODY.PEEK[]<0.{limit}>"], 100)

    def flags(self, uids: Collection[int]) -> dict[int, frozenset[str]]:
        return {message.uid: message.flags for message in self._fetch(uids, [], 1000)}

    def version(self, uid: int) -> int | None:
        """Rises whenever the message's flags change. None where the server does not keep it."""
        if self.client.has_capability("CONDSTORE"):
            with suppress(UnreadableError, KeyError), _refusals():
                return int(self.client.fetch([uid], ["MODSEQ"])[uid][b"MODSEQ"][0])
        return None

    def labels(self, uids: Collection[int]) -> dict[int, list[str]]:
        wanted = list(uids)
        batches = (wanted[start : start + 1000] for start in range(0, len(wanted), 1000))
        return {
            uid: labels
            for some in batches
            for uid, labels in self.client.get_gmail_labels(some).items()
        }

    def structures(self, uids: list[int]) -> Iterator[tuple[int, int, str]]:
        """Each message's size, and the server's description of its parts as one text."""
        for start in range(0, len(uids), 100):
            some = uids[start : start + 100]
            with _refusals():
                reply = self.client.fetch(some, ["RFC822.SIZE", "BODYSTRUCTURE"])
            for uid in some:
                if b"RFC822.SIZE" in (data := reply.get(uid, {})):
                    yield uid, data[b"RFC822.SIZE"], repr(data.get(b"BODYSTRUCTURE"))

    def identities(self, uids: Collection[int]) -> Iterator[tuple[str, Fetched]]:
        for message in self._fetch(uids, ["INTERNALDATE", _IDENTIFYING], 500):
            try:
                identity = read_mail(message.raw).identity
            except Exception:  # what cannot be read is never stored or marked
                continue
            yield identity, message

    def _fetch(self, uids: Collection[int], parts: list[str], batch: int) -> Iterator[Fetched]:
        wanted = list(uids)
        for start in range(0, len(wanted), batch):
            some = wanted[start : start + batch]
            with _refusals():
                reply: dict[int, dict[bytes, Any]] = self.client.fetch(some, ["FLAGS", *parts])
            for uid in filter(reply.__contains__, some):
                data = reply[uid]
                # The reply's key is not spelled as the request's.
                raw = next((data[key] for key in data if key.startswith(b"BODY[")), None)
                self.bytes_read += len(raw or b"") + _OVERHEAD_BYTES
                received = data.get(b"INTERNALDATE")
                if b"FLAGS" in data and (raw is not None or not parts):
                    flags = flag_set(data[b"FLAGS"])
                    yield Fetched(uid, flags, received and received.timestamp(), raw or b"")


def flag_set(flags: Iterable[bytes | int]) -> frozenset[str]:
    names = (flag.decode(errors="replace") if isinstance(flag, bytes) else flag for flag in flags)
    return frozenset(str(name).lower() for name in names)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        if BACK_OFF.search(str(error)) or NOT_CONNECTED in str(error):
            raise
        raise UnreadableError(str(error)) from None
