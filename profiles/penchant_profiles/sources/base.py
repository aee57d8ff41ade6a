"""What a source is.

A source holds *containers* (a file, an IMAP folder), and a container holds *items*, each one
document. Given what is known of it, a source yields changes. Any prefix of them may be stored,
so a source that is cut off resumes where it was.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Protocol, get_args

from msgspec import Meta, Struct

from penchant_profiles.document import Document

type Use = Literal["profile", "search", "experts"]
USES: tuple[Use, ...] = get_args(Use.__value__)


class SourceSettings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: str
    target: str
    use: tuple[Use, ...] | None = None
    weight: Annotated[float, Meta(ge=0, le=1000)] = 1.0
    network: bool = False
    refresh_minutes: Annotated[float, Meta(gt=0, le=1_000_000)] | None = None
    password_command: str | None = None
    password_env: str | None = None
    token_command: str | None = None
    oauth: Literal["google", "microsoft"] | None = None
    client_id: str | None = None
    tenant: str | None = None
    ca_file: str | None = None
    mark: str = "flag"
    profile: str | None = None
    daily_megabytes: Annotated[float, Meta(gt=0)] | None = None
    attachment_megabytes: Annotated[float, Meta(ge=0, le=100)] = 10
    base_url: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    author: str | None = None


class Role(StrEnum):
    """What lying in a place says about a document. Whose a mail is depends on its sender."""

    OWN = "own"
    NETWORK = "network"
    INBOX = "inbox"
    SENT = "sent"
    ARCHIVE = "archive"
    ATTACHMENT = "attachment"


class Found(Struct, frozen=True):
    container: str
    item: str
    document: Document
    role: Role
    is_fresh: bool = False
    """A mail that came to this place after the source was added."""
    received: float | None = None
    flags: frozenset[str] = frozenset()
    """IMAP flags, in lower case."""
    is_copy: bool = False
    """The document was known, and comes without its text."""


class Sighted(Struct, frozen=True):
    """Mail that is not kept, yet must never later be taken for new."""

    identities: Collection[str]


class Reacted(Struct, frozen=True):
    """All the items of a container that are now starred by the user, and that are answered."""

    container: str
    starred: Collection[str]
    answered: Collection[str]


class Gone(Struct, frozen=True):
    container: str
    items: Collection[str] | None = None
    """None: the container itself, with all its items."""


class Checkpoint(Struct, frozen=True):
    """The container has been read up to `cursor`, with these problems, which replace the last."""

    container: str
    cursor: str
    problems: Collection[str] = ()


class Expect(Struct, frozen=True):
    """About this many more items are to come."""

    count: int


class Flush(Struct, frozen=True):
    """All that came before must be stored before the source goes on, since it will look at it."""


type Change = Found | Sighted | Reacted | Gone | Checkpoint | Expect | Flush


class Known(Protocol):
    """What has been stored of one source."""

    def cursor(self, container: str) -> str | None: ...

    def cursors(self, below: str = "") -> dict[str, str]:
        """By container: all, or `below` and those whose name continues it with a slash."""

    def holds(self, identity: str) -> bool:
        """Whether the document is stored, from any source."""

    def items(self, container: str, among: Collection[str] | None = None) -> set[str]: ...

    def count_items(self, container: str) -> int: ...


class Source(ABC):
    is_remote: ClassVar[bool] = False
    """Reading it calls on a service, which a restart of the daemon is no reason to do."""

    def __init__(self, settings: SourceSettings) -> None:
        self.settings = settings

    @classmethod
    def recognises(cls, target: str) -> bool:
        """Whether what the user typed is plainly of this kind. It asks no service."""
        return False

    @classmethod
    @abstractmethod
    def resolve(cls, target: str) -> str:
        """The target as the config should hold it. Raises PenchantError if it cannot be one."""

    def check_settings(self) -> None:  # noqa: B027
        """Raises PenchantError if they cannot work together."""

    @abstractmethod
    def changes(self, known: Known) -> Iterator[Change]:
        """Raises PenchantError if the source as a whole cannot be read."""


def expanded(path: str) -> Path:
    """`Path.expanduser` raises for a user that does not exist; this leaves the path as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
