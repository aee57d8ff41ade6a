"""The one record that every source yields."""

from enum import StrEnum
from hashlib import blake2b
from pathlib import PurePath

from msgspec import Struct


class Kind(StrEnum):
    FILE = "file"
    MAIL = "mail"
    ATTACHMENT = "attachment"
    PAPER = "paper"
    PROFILE = "profile"


class Part(StrEnum):
    """What a person has to do with a document."""

    AUTHOR = "author"
    TO = "to"
    CC = "cc"
    USER = "user"  # an author whom the source knows to be the user
    ALIAS = "alias"  # what the user calls themselves on a site, which may be a topic too


class Person(Struct, frozen=True, array_like=True, omit_defaults=True):
    """The store keeps these fields in this order."""

    name: str
    address: str = ""
    part: Part = Part.AUTHOR
    orcid: str = ""
    id: str = ""
    """What a scholarly database tells them from their namesakes by."""
    affiliation: str = ""


class Document(Struct, frozen=True):
    kind: Kind
    id: str
    """Public: a Message-ID, a path, or a bibliography entry's own id."""
    title: str
    """Empty if the document gives itself none; see `heading`."""
    text: str
    people: tuple[Person, ...] = ()
    venue: str = ""
    """A journal, conference or mailing list."""
    thread: str = ""
    """The Message-ID of the mail that began the conversation."""
    parent: str = ""
    """The Message-ID of the mail that this one answers."""
    written: float | None = None
    is_bulk: bool = False
    """A newsletter or a machine's notice, by its headers. A discussion list's mail is not."""
    fingerprint: str = ""
    """What makes a mail the same mail wherever it lies; see `identity`."""

    @property
    def identity(self) -> str:
        """Equal for two copies of one document, and different once a file is edited."""
        return self.fingerprint or digest(
            self.kind, self.id, self.title, self.text, self.venue, repr(self.people)
        )

    @property
    def heading(self) -> str:
        """What to call it in a list."""
        return self.title or self.file_name

    @property
    def file_name(self) -> str:
        return PurePath(self.id).name if self.kind in (Kind.FILE, Kind.ATTACHMENT) else ""

    @property
    def author(self) -> Person:
        for person in self.people:
            if person.part is Part.AUTHOR:
                return person
        return Person("")


def digest(*parts: str | bytes) -> str:
    state = blake2b(digest_size=16)
    for part in parts:
        state.update(part if isinstance(part, bytes) else part.encode(errors="surrogatepass"))
        state.update(b"\0")
    return state.hexdigest()
