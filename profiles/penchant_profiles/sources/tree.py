"""What the sources that read a tree of files share: walking it and noticing changes."""

import os
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.formats.files import Entry
from penchant_profiles.formats.plain import valid_unicode
from penchant_profiles.sources.base import (
    Change,
    Checkpoint,
    Expect,
    Found,
    Gone,
    Known,
    Role,
    Source,
    expanded,
)

PRIVATE_MARKER = ".penchant-skip"
"""No folder with this file in it is read. Penchant puts one in its own."""

_MAX_PROBLEMS_PER_FILE = 20


class LocalSource(Source):
    @classmethod
    def resolve(cls, target: str) -> str:
        path = expanded(target)
        if not target or not path.exists():
            raise PenchantError(f"{target!r} does not exist")
        return str(path.resolve())

    @property
    def root(self) -> Path:
        return expanded(self.settings.target)

    def require_root(self) -> None:
        if not self.root.exists():
            raise PenchantError(f"{self.root} is not there; what was learned from it is kept")


class TreeSource(LocalSource):
    """A container is a file, named by its path below the root; a lone file is named "."."""

    @abstractmethod
    def wants(self, name: str) -> bool:
        """Whether to read the file at this path below the root."""

    @abstractmethod
    def enters(self, name: str) -> bool:
        """Whether to look into a folder with this name."""

    @abstractmethod
    def entries(self, path: Path) -> Iterable[Entry]: ...

    def found(self, name: str, item: str, document: Document, known: Known) -> Found:
        return Found(name, item, document, Role.ARCHIVE if document.kind is Kind.MAIL else Role.OWN)

    def stamp(self, name: str) -> str:
        status = (self.root / name).stat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

    def changes(self, known: Known) -> Iterator[Change]:
        return self.changes_below(known, [""])

    def changes_below(self, known: Known, names: Collection[str]) -> Iterator[Change]:
        """The changes at and below some paths, given relative to the root."""
        self.require_root()
        if os.path.lexists(self.root / PRIVATE_MARKER):
            raise PenchantError(f"{self.root} is not read, since it holds {PRIVATE_MARKER}")
        cursors: dict[str, str] = {}
        for name in names:
            cursors |= known.cursors(valid_unicode(name))
        unlisted: dict[str, str] = {}
        files = {valid_unicode(file): file for name in names for file in self.walk(name, unlisted)}
        gone = [
            name
            for name in cursors.keys() - files.keys()
            if not name.startswith("/")  # not a file: a source's own note
            and not any(name == folder or name.startswith(f"{folder}/") for folder in unlisted)
        ]
        if len(gone) > 1 and not files and not any(self.root.glob("[!.]*")):
            raise PenchantError(
                f"{self.root} is suddenly empty, as if unplugged; what was learned from it is "
                "kept. Remove the source to forget it"
            )
        stamps = {name: self._stamp_if_there(file) for name, file in files.items()}
        stale = [name for name, stamp in stamps.items() if stamp and stamp != cursors.get(name)]
        yield Expect(len(stale))
        for name in stale:
            yield from self._read(files[name], stamps[name], known)
        yield from map(Gone, gone)
        for folder, cause in unlisted.items():
            yield Checkpoint(folder, "", [cause])

    def walk(self, name: str, unlisted: dict[str, str]) -> Iterator[str]:
        """The wanted files at or below a path. Folders that cannot be listed go in `unlisted`."""
        path = self.root / name
        parts = Path(name).parts
        folders = parts if path.is_dir() else parts[:-1]
        for depth, part in enumerate(folders, 1):
            if not self._may_enter(part, self.root.joinpath(*folders[:depth])):
                return
        if path.is_dir():
            yield from self._walk_folder(name, unlisted)
        elif path.is_file() and (not name or self.wants(name)):
            yield name or "."

    def _walk_folder(self, top: str, unlisted: dict[str, str]) -> Iterator[str]:
        folders = [top]
        while folders:
            folder = folders.pop()
            prefix = f"{folder}/" if folder else ""
            try:
                with os.scandir(self.root / folder) as listing:
                    children = sorted(listing, key=lambda child: child.name)
            except OSError as error:
                if not folder:
                    raise PenchantError(f"{self.root}: {describe(error)}") from None
                unlisted[valid_unicode(folder)] = describe(error)
                continue
            for child in children:
                if child.is_dir(follow_symlinks=False):
                    if self._may_enter(child.name, Path(child.path)):
                        folders.append(prefix + child.name)
                elif self.wants(prefix + child.name) and _is_file(child):
                    yield prefix + child.name

    def _may_enter(self, name: str, path: Path) -> bool:
        # Links to folders are not followed: they can loop, or lead where the user did not point.
        is_private = os.path.lexists(path / PRIVATE_MARKER)
        return self.enters(name) and not path.is_symlink() and not is_private

    def _stamp_if_there(self, name: str) -> str:
        try:
            return self.stamp(name)
        except OSError:
            return ""

    def _read(self, name: str, stamp: str, known: Known) -> Iterator[Change]:
        container = valid_unicode(name)
        stored = known.items(container)
        current, problems = set(), []
        try:
            for entry in self.entries(self.root / name):
                if entry.item not in stored and entry.item not in current:
                    try:
                        document = entry.read()
                    except Exception as error:
                        problems.append(f"{entry.label} {describe(error)}".strip())
                        continue
                    yield self.found(container, entry.item, document, known)
                current.add(entry.item)
        except Exception as error:  # a parser may raise anything, and must cost one file only
            if name == ".":
                raise PenchantError(f"{self.root}: {describe(error)}") from None
            is_passing = isinstance(error, OSError)  # a failure of the disk is tried again
            if stored and not current and not is_passing:
                yield Gone(container, stored)  # the file no longer says what it said
            yield Checkpoint(container, "" if is_passing else stamp, [describe(error)])
            return
        if name == "." and not current and (stored or problems):
            cause = problems[0] if problems else "is suddenly empty; what was learned is kept"
            raise PenchantError(f"{self.root}: {cause}")
        if stored:
            yield Gone(container, stored - current)
        yield Checkpoint(container, stamp, problems[:_MAX_PROBLEMS_PER_FILE])


def _is_file(child: os.DirEntry[str]) -> bool:
    try:
        return child.is_file()
    except OSError:  # a link that loops
        return False
