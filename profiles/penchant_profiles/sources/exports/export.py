"""A service's export: a zip or a folder, perhaps wrapped in another, or one file of it.

A source names the members that it wants, and is given no way to open any other.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import ClassVar, NamedTuple
from zipfile import ZipFile, ZipInfo

from penchant_profiles.document import Document, digest
from penchant_profiles.errors import PenchantError, UnreadableError, describe
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, MEGABYTE, decode, refuse_above
from penchant_profiles.formats.zipped import ZIP_DAMAGE, open_member
from penchant_profiles.sources.base import Change, Checkpoint, Gone, Known
from penchant_profiles.sources.disk.tree import LocalSource
from penchant_profiles.sources.sections import Section, section_changes

MAX_EXPANSION = 200
"""Of a zipped member above a megabyte."""
MAX_INNER_ZIP_BYTES = 100 * MEGABYTE
MAX_EXPORT_BYTES = 2000 * MEGABYTE
"""For the wanted members together. Pictures and films do not count."""

_MAX_WRAPPERS = 5
_STAMP = "/read"  # the container whose cursor says which export was last read to its end
_CLUTTER = re.compile(r"\..*|__MACOSX|thumbs\.db|desktop\.ini|", re.I)


class _File(NamedTuple):
    size: int
    version: str
    read: Callable[[], bytes]


type _Listing = Callable[[str], dict[str, _File | None]]
"""What lies at a path that is empty or ends in a slash, by name. A folder is None."""


@dataclass(frozen=True, slots=True)
class Export:
    _files: dict[str, _File]
    _limit: int
    is_alone: bool
    """Nothing that is foreign to such an export lies beside it."""
    disk_failures: list[OSError]

    @property
    def members(self) -> Collection[str]:
        return self._files.keys()

    @property
    def stamp(self) -> str:
        return digest(*(f"{key} {file.size} {file.version}" for key, file in self._files.items()))

    def text(self, member: str) -> str:
        file = self._files[member]
        refuse_above(file.size, self._limit)
        try:
            return decode(file.read())
        except OSError as error:
            self.disk_failures.append(error)
            raise UnreadableError(describe(error)) from None


class ExportSource(LocalSource):
    is_not: ClassVar[str]
    """Completes "PATH is not ...", for something with no wanted member."""
    belongings: ClassVar[re.Pattern[str]]
    """Matches the name of any file in such an export, and of any folder on the way to them."""
    inner_folder: ClassVar[str] = ""
    max_member_bytes: ClassVar[int] = MAX_TEXT_BYTES

    @classmethod
    @abstractmethod
    def member_for(cls, file_name: str) -> str | None:
        """What this source calls the file, or None if it must not be opened."""

    @classmethod
    @abstractmethod
    def is_typical(cls, members: Collection[str]) -> bool:
        """Whether nothing but such an export would have these."""

    @abstractmethod
    def sections(self, export: Export) -> Iterator[Section]: ...

    @classmethod
    def recognises(cls, target: str) -> bool:
        try:
            with cls._opened(Path(super().resolve(target))) as export:
                return export.is_alone and cls.is_typical(export.members)
        except PenchantError, OSError:
            return False

    @classmethod
    def resolve(cls, target: str) -> str:
        path = super().resolve(target)
        with cls._opened(Path(path)):
            return path

    def changes(self, known: Known) -> Iterator[Change]:
        self.require_root()
        with self._opened(self.root) as export:
            if known.cursor(_STAMP) == export.stamp:
                return
            earlier = known.cursors().keys() - {_STAMP}
            # Those that only held a problem are written again if it is still there.
            yield from (Gone(name) for name in earlier if not known.items(name))
            yield Checkpoint(_STAMP, "")
            sections = list(self.sections(export))
            lost = sorted(filter(known.items, earlier - {one.name for one in sections}))
            sections += [failed(name, "is missing; what was learned is kept") for name in lost]
            yield from section_changes(str(self.root), sections, known)
            if not export.disk_failures:
                yield Checkpoint(_STAMP, export.stamp)

    @classmethod
    @contextmanager
    def _opened(cls, path: Path) -> Iterator[Export]:
        with ExitStack() as stack:
            try:
                export = cls._find(path, stack)
            except (UnreadableError, OSError) as error:
                raise PenchantError(f"{path}: {describe(error)}") from None
            if not export:
                raise PenchantError(f"{path} is not {cls.is_not}")
            yield export

    @classmethod
    def _find(cls, path: Path, stack: ExitStack) -> Export | None:
        if path.is_dir():
            return cls._descend(partial(_in_folder, path), stack)
        if not path.is_file():
            return None
        if cls.member_for(path.name):
            return cls._export({path.name: _on_disk(path)}, is_alone=True)
        return cls._descend(_zip_listing(path, stack), stack)

    @classmethod
    def _descend(cls, listing: _Listing, stack: ExitStack) -> Export | None:
        """It goes down only where there is no choice, so two exports are never mixed."""
        place, is_alone = "", True
        for _ in range(_MAX_WRAPPERS + 1):
            here = {n: one for n, one in listing(place).items() if not _CLUTTER.fullmatch(n)}
            files = {name: one for name, one in here.items() if one}
            if any(map(cls.member_for, files)):
                return cls._export(files, is_alone and all(map(cls.belongings.fullmatch, files)))
            is_alone &= len(here) == 1 or all(map(cls.belongings.fullmatch, here))
            folders = here.keys() - files.keys()
            ways = [name for name in folders if name.lower() == cls.inner_folder] or [*folders]
            if len(ways) == 1:
                place += f"{ways[0]}/"
            elif len(here) == 1 and (name := min(files)).lower().endswith(".zip"):
                if files[name].size > MAX_INNER_ZIP_BYTES:
                    raise UnreadableError(f"it only holds {name!r}; add that file itself")
                place, listing = "", _zip_listing(BytesIO(files[name].read()), stack)
            else:
                break
        return None

    @classmethod
    def _export(cls, files: dict[str, _File], is_alone: bool) -> Export:
        wanted = {key: files[name] for name in sorted(files) if (key := cls.member_for(name))}
        readable = (file.size for file in wanted.values() if file.size <= cls.max_member_bytes)
        refuse_above(sum(readable), MAX_EXPORT_BYTES)
        return Export(wanted, cls.max_member_bytes, is_alone, [])


def failed(name: str, cause: str) -> Section:
    """A section that keeps what it had, and shows the cause in `status`."""

    def documents() -> Iterator[Document]:
        yield from ()
        raise UnreadableError(cause)

    return Section(name, documents())


def _in_folder(root: Path, place: str) -> dict[str, _File | None]:
    children = (one for one in (root / place).iterdir() if one.is_dir() or one.is_file())
    return {one.name: None if one.is_dir() else _on_disk(one) for one in children}


def _on_disk(path: Path) -> _File:
    status = path.stat()
    return _File(status.st_size, f"{status.st_mtime_ns} {status.st_ctime_ns}", path.read_bytes)


def _zip_listing(file: Path | BytesIO, stack: ExitStack) -> _Listing:
    try:
        archive = stack.enter_context(ZipFile(file))
    except ZIP_DAMAGE:
        raise UnreadableError("is neither a folder nor a whole zip file") from None

    def listing(place: str) -> dict[str, _File | None]:
        here: dict[str, _File | None] = {}
        for member in archive.infolist():
            path = member.filename.replace("\\", "/").removeprefix("./")  # as some tools write it
            if path.startswith(place):
                name, slash, _ = path.removeprefix(place).partition("/")
                read = partial(_unzip, archive, member)
                here[name] = None if slash else _File(member.file_size, str(member.CRC), read)
        return here

    return listing


def _unzip(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.file_size > max(MEGABYTE, MAX_EXPANSION * member.compress_size):
        raise UnreadableError(f"expands past the limit of {MAX_EXPANSION} times its zipped size")
    try:
        with open_member(archive, member) as file:
            return file.read(member.file_size + 1)  # one that is longer than it says fails its CRC
    except ZIP_DAMAGE:
        raise UnreadableError("is damaged in the zip file") from None
