"""A walk through a tree: which files are to be read, which are skipped, which are out of reach."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.formats.plain import valid_unicode
from penchant_profiles.sources.base import Change, Checkpoint, Gone, Known
from penchant_profiles.sources.disk import skipping
from penchant_profiles.sources.disk.patterns import Patterns

ONLINE_ONLY = "is online only, and is not downloaded; anything learned from it is kept"

_UNPLUGGED = "is not plugged in; what was learned from it is kept, unless you exclude it"
_MOUNTS = "/mount"  # no file's name: below it are the folders that were seen to be drives


@dataclass(slots=True)
class Survey:
    """All that it finds goes by its path below the root."""

    root: Path
    patterns: Patterns
    wants: Callable[[str], bool]
    enters: Callable[[str], bool]
    is_unchanged: Callable[[str], bool]
    files: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    """Read before and the same since, and so not among the `files`."""
    skipped: dict[str, str] = field(default_factory=dict)
    """With why, if a user might wonder."""
    unreachable: dict[str, str] = field(default_factory=dict)
    """With why. What is known of these is kept."""
    mounts: set[str] = field(default_factory=set)

    def look_at(self, names: Iterable[str]) -> None:
        """And at all that is below them."""
        for name in names:
            path, parts = self.root / name, Path(name).parts
            is_folder = os.path.isdir(path)  # noqa: PTH112 (never raises)
            depths = range(1, len(parts) + is_folder)
            if not all(self._may_enter("/".join(parts[:depth])) for depth in depths):
                continue
            if is_folder:
                self._walk(name)
            elif path.is_file() and not name:
                self.files.append(".")
            elif os.path.isfile(path):  # noqa: PTH113
                self._consider(name)

    def _walk(self, top: str) -> None:
        folders = [top]
        while folders:
            folder = folders.pop()
            prefix = f"{folder}/" if folder else ""
            try:
                with os.scandir(self.root / folder) as listing:
                    children = sorted(listing, key=attrgetter("name"))
            except OSError as error:
                if not folder:
                    raise PenchantError(f"{self.root}: {describe(error)}") from None
                self.unreachable[valid_unicode(folder)] = describe(error)
                continue
            if os.path.ismount(self.root / folder):
                self.mounts.add(valid_unicode(folder))
            for child in children:
                try:
                    if child.is_file():
                        self._consider(prefix + child.name)
                    elif child.is_dir() and self._may_enter(prefix + child.name):
                        folders.append(prefix + child.name)
                except OSError:  # a link that loops
                    pass

    def _consider(self, file: str) -> None:
        # A name that has passed need not be judged again, unless what lies beside it counts.
        if self.is_unchanged(file) and not skipping.may_be_boilerplate(file):
            if self.patterns.admits(file):
                self.unchanged.append(file)
        elif self.wants(file) and self.patterns.admits(file):
            if cause := skipping.why_not_file(self.root, file):
                self.skipped[valid_unicode(file)] = cause
            else:
                self.files.append(file)

    def _may_enter(self, folder: str) -> bool:
        path, name = self.root / folder, valid_unicode(folder)
        if not self.enters(path.name) or self.patterns.excludes_all_of(folder):
            self.skipped[name] = ""
        elif skipping.is_placeholder(path):
            self.unreachable[name] = ONLINE_ONLY
        elif (cause := skipping.why_not_folder(self.root, path)) is not None:
            self.skipped[name] = cause
        else:
            return True
        return False

    def note_drives(self, known: Known) -> Iterator[Change]:
        """A drive that is gone leaves an empty folder or none, just as deleting its files would.
        Only having seen it mounted tells the two apart."""
        noted = {note.removeprefix(f"{_MOUNTS}/") for note in known.cursors(_MOUNTS)}
        for folder in self.mounts - noted:
            yield Checkpoint(f"{_MOUNTS}/{folder}", "")
        for folder in noted:
            if os.path.ismount(self.root / folder):
                continue
            held = [
                name
                for name in known.cursors(folder)
                if name != folder and not name.startswith("/") and self.patterns.admits(name)
            ]
            if not held or any(os.path.lexists(self.root / name) for name in held):
                yield Gone(f"{_MOUNTS}/{folder}")  # its files now lie on the disk itself
            elif not folder:
                raise PenchantError(f"{self.root} is not plugged in; what was learned is kept")
            else:
                self.unreachable[folder] = _UNPLUGGED

    def missing(self, names: Iterable[str]) -> list[str]:
        """Of these, which the walk did not find, those that are not merely out of reach."""
        gone = []
        for name in names:
            if name.startswith("/") or name in self.unreachable or self.skipped.get(name):
                continue  # the first is not a file, but a source's own note
            path, above = self.root / name, list(map(Path.as_posix, Path(name).parents))
            if not self.patterns.admits(name) or any(one in self.skipped for one in above):
                gone.append(name)
            elif any(one in self.unreachable for one in above):
                pass
            elif os.path.lexists(skipping.icloud_stub(path)):
                self.unreachable[name] = ONLINE_ONLY
            elif os.path.lexists(path) and not os.path.exists(path):  # noqa: PTH110
                self.unreachable[name] = "leads to a file that is not there; what it said is kept"
            else:
                gone.append(name)
        return gone
