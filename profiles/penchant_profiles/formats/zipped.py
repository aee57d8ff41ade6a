"""A document that is a zip of XML, read so that a small file cannot grow without bound."""

import posixpath
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from typing import IO, Literal, NamedTuple
from urllib.parse import unquote
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, refuse_above

MAX_MEMBERS = 50_000
MAX_UNPACKED_BYTES = 5 * MAX_TEXT_BYTES
"""For all that is read of one file. Pictures and films are never unpacked."""
ZIP_DAMAGE = (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error)

_MAX_DEPTH = 1000
_BLOCK = 1 << 18
_MEMBER_SIGNATURE = b"PK\x01\x02"


class Event(NamedTuple):
    """A step through XML. Names come without their namespace prefix, but for attributes'."""

    kind: Literal["start", "text", "end"]
    name: str
    """Of the element that starts, holds the text or ends."""
    text: str = ""
    attributes: Mapping[str, str] = {}

    def get(self, attribute: str) -> str:
        for key, value in self.attributes.items():
            if key.rpartition(":")[2] == attribute:
                return value
        return ""


class Zipped:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {member.filename.lower(): member for member in archive.infolist()}
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        return b"".join(self._blocks(name))

    def mentions(self, name: str, *words: bytes) -> bool:
        """A quick look. If it says yes, the reading that follows is not counted a second time."""
        unpacked, content = self._unpacked, self.read(name)
        if is_there := any(word in content for word in words):
            self._unpacked = unpacked
        return is_there

    def events(
        self, name: str, unseen: Collection[str] = (), only: Collection[str] | None = None
    ) -> Iterator[Event]:
        """No tree is built. Nothing is told of what lies within an element in `unseen`, nor, to
        save time, of an element that is not in `only`."""
        pending: list[Event] = []
        path: list[str] = []
        unseen_at = _MAX_DEPTH  # the depth of the unseen element that is open

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal unseen_at
            path.append(tag := tag.rpartition(":")[2])
            if len(path) == _MAX_DEPTH:
                raise UnreadableError("its XML is nested too deeply")
            if len(path) < unseen_at:
                if only is None or tag in only:
                    pending.append(Event("start", tag, "", attributes))
                if tag in unseen:
                    unseen_at = len(path)

        def text(data: str) -> None:
            if len(path) < unseen_at and (only is None or path[-1] in only):
                pending.append(Event("text", path[-1], data))

        def end(tag: str) -> None:
            nonlocal unseen_at
            if len(path) <= unseen_at:
                if only is None or path[-1] in only:
                    pending.append(Event("end", path[-1]))
                unseen_at = _MAX_DEPTH
            path.pop()

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = text, _refuse_entity
        for block in self._blocks(name):
            parser.Parse(block)
            yield from pending
            pending.clear()
        parser.Parse(b"", True)
        yield from pending

    def elements(self, name: str, *tags: str) -> Iterator[Event]:
        return (one for one in self.events(name, only=tags) if one.kind == "start")

    def _blocks(self, name: str) -> Iterator[bytes]:
        member = self._members[name.lower()]
        self._unpacked += max(member.file_size, 1000)  # or an empty one could be read for ever
        refuse_above(self._unpacked, MAX_UNPACKED_BYTES)
        with open_member(self._archive, member) as file:
            while block := file.read(_BLOCK):
                yield block


@contextmanager
def unzipped(data: bytes, what: str) -> Iterator[Zipped]:
    """Damage that shows within the block, such as a missing member, is an UnreadableError."""
    # Counted before zipfile lists them all, and not taken from a header, which can lie.
    if data.count(_MEMBER_SIGNATURE) > MAX_MEMBERS:
        raise UnreadableError(f"has more than the limit of {MAX_MEMBERS:,} parts")
    try:
        with ZipFile(BytesIO(data)) as archive:
            yield Zipped(archive)
    except (*ZIP_DAMAGE, LookupError, expat.error):
        raise UnreadableError(f"cannot be opened: it is damaged, encrypted or no {what}") from None


def open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    """With any other method, zipfile expands a whole block however little it is asked for."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
        raise UnreadableError(
            "is zipped with a password or an unusual method; unpack it, or save it again"
        )
    return archive.open(member)


def linked(member: str, link: str) -> str:
    """The name of the member that a link in this one leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(member), unquote(link))).lstrip("/")


def _refuse_entity(*declaration: object) -> None:
    raise UnreadableError("declares XML entities, which are not read")
