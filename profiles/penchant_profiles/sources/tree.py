"""What the sources that read a tree of files share: walking it and noticing changes."""

import json
import os
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.formats.files import Entry
from penchant_profiles.formats.plain import valid_unicode
from penchant_profiles.sources import skipping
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
from penchant_profiles.sources.patterns import Patterns
from penchant_profiles.sources.skipping import PRIVATE_MARKER as PRIVATE_MARKER

ONLINE_ONLY = "is online only, and is not downloaded; anything learned from it is kept"

_UNPLUGGED = "is not plugged in; what was learned from it is kept, unless you exclude it"
_MOUNTS = "/mount"  # no file's name: below it are the folders that were seen to be drives
_MAX_PROBLEMS_PER_FILE = 20


@dataclass(slots=True)
class Survey:
    """What a walk found, by path below the root."""

    files: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """With why, if a user might wonder."""
    unreachable: dict[str, str] = field(default_factory=dict)
    """With why. What is known of these is kept."""
    mounts: set[str] = field(default_factory=set)


class LocalSource(Source):
    @classmethod
    def resolve(cls, target: str) -> str:
        path = expanded(target)
        if not target or not path.exists():
            raise PenchantError(f"{target!r} does not exist")
        return str(path.resolve())

    @cached_property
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

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.settings)

    @cached_property
    def attachment_megabytes(self) -> float:
        """Attachments serve search alone."""
        use = self.settings.use
        return self.settings.attachment_megabytes if use is None or "search" in use else 0

    def found(self, name: str, item: str, document: Document, known: Known) -> Found:
        return Found(name, item, document, Role.ARCHIVE if document.kind is Kind.MAIL else Role.OWN)

    def stamp(self, name: str) -> str:
        """One line, which changes when the file must be read again."""
        status = (self.root / name).stat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

    def check_settings(self) -> None:
        Patterns(self.settings)

    def changes(self, known: Known) -> Iterator[Change]:
        return self.changes_below(known, [""])

    def changes_below(self, known: Known, names: Collection[str]) -> Iterator[Change]:
        """The changes at and below some paths, given relative to the root."""
        self.require_root()
        if os.path.lexists(self.root / PRIVATE_MARKER):
            raise PenchantError(f"{self.root} is not read, since it holds {PRIVATE_MARKER}")
        names = set(map(_affected_by, names))
        cursors: dict[str, str] = {}
        for name in names:
            cursors |= known.cursors(valid_unicode(name))
        survey = self.survey(names)
        yield from self._note_drives(survey, known)
        files = {valid_unicode(file): file for file in survey.files}
        gone = self._missing(cursors.keys() - files.keys(), survey)
        if len(gone) > 1 and not files and not any(self.root.glob("[!.]*")):
            raise PenchantError(
                f"{self.root} is suddenly empty, as if unplugged; what was learned from it is "
                "kept. Remove the source to forget it"
            )
        stale = {
            name: stamp
            for name, file in files.items()
            if (stamp := self._stamp_if_there(file))
            and stamp != cursors.get(name, "").partition("\n")[0]
        }
        for name in [name for name in stale if skipping.is_placeholder(self.root / files[name])]:
            survey.unreachable[name] = ONLINE_ONLY
            del stale[name]
        yield Expect(len(stale))
        for name, stamp in stale.items():
            yield from self._read(files[name], stamp, known)
        # Reading takes time, and a file that was in the middle of being saved is back by now.
        yield from (Gone(name) for name in gone if not self._is_back(name))
        for name, cause in (survey.skipped | survey.unreachable).items():
            if cause and cursors.get(name) != cause:
                if name in survey.skipped:
                    yield Gone(name)
                yield Checkpoint(name, cause, [cause])

    def survey(self, names: Iterable[str]) -> Survey:
        """Of all that is at or below some paths."""
        survey = Survey()
        for name in names:
            path, parts = self.root / name, Path(name).parts
            is_folder = os.path.isdir(path)  # noqa: PTH112 (never raises)
            depths = range(1, len(parts) + is_folder)
            if not all(self._may_enter("/".join(parts[:depth]), survey) for depth in depths):
                continue
            if is_folder:
                self._walk(name, survey)
            elif path.is_file() and not name:
                survey.files.append(".")
            elif os.path.isfile(path):  # noqa: PTH113
                self._consider(name, survey)
        return survey

    def _walk(self, top: str, survey: Survey) -> None:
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
                survey.unreachable[valid_unicode(folder)] = describe(error)
                continue
            if os.path.ismount(self.root / folder):
                survey.mounts.add(valid_unicode(folder))
            for child in children:
                with suppress(OSError):  # a link that loops
                    if child.is_dir():
                        if self._may_enter(prefix + child.name, survey):
                            folders.append(prefix + child.name)
                    elif child.is_file():
                        self._consider(prefix + child.name, survey)

    def _consider(self, file: str, survey: Survey) -> None:
        if self.wants(file) and self.patterns.admits(file):
            if cause := skipping.why_not_file(self.root, file):
                survey.skipped[valid_unicode(file)] = cause
            else:
                survey.files.append(file)

    def _may_enter(self, folder: str, survey: Survey) -> bool:
        path, name = self.root / folder, valid_unicode(folder)
        if not self.enters(path.name) or self.patterns.excludes_all_of(folder):
            survey.skipped[name] = ""
        elif skipping.is_placeholder(path):
            survey.unreachable[name] = ONLINE_ONLY
        elif (cause := skipping.why_not_folder(self.root, path)) is not None:
            survey.skipped[name] = cause
        else:
            return True
        return False

    def _note_drives(self, survey: Survey, known: Known) -> Iterator[Change]:
        """A drive that is gone leaves an empty folder or none, just as deleting its files would.
        Only having seen it mounted tells the two apart."""
        noted = {note.removeprefix(f"{_MOUNTS}/") for note in known.cursors(_MOUNTS)}
        for folder in survey.mounts - noted:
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
                survey.unreachable[folder] = _UNPLUGGED

    def _missing(self, names: Iterable[str], survey: Survey) -> list[str]:
        """Of these, which the walk did not find, those that are not merely out of reach."""
        gone = []
        for name in names:
            if name.startswith("/") or name in survey.unreachable or survey.skipped.get(name):
                continue  # the first is not a file, but a source's own note
            path, above = self.root / name, list(map(Path.as_posix, Path(name).parents))
            if not self.patterns.admits(name) or any(one in survey.skipped for one in above):
                gone.append(name)
            elif any(one in survey.unreachable for one in above):
                pass
            elif os.path.lexists(skipping.icloud_stub(path)):
                survey.unreachable[name] = ONLINE_ONLY
            elif os.path.lexists(path) and not os.path.exists(path):  # noqa: PTH110
                survey.unreachable[name] = "leads to a file that is not there; what it said is kept"
            else:
                gone.append(name)
        return gone

    def _is_back(self, name: str) -> bool:
        return os.path.lexists(self.root / name) and name in self.survey([name]).files

    def _stamp_if_there(self, name: str) -> str:
        try:
            return f"{self.stamp(name)} {self.attachment_megabytes:g}"
        except OSError:
            return ""

    def _read(self, name: str, stamp: str, known: Known) -> Iterator[Change]:
        container = valid_unicode(name)
        stored = known.items(container)
        # A message that is known is not read again, so its problems are carried in the cursor.
        earlier = json.loads((known.cursor(container) or "").partition("\n")[2] or "{}")
        if stamp in earlier:  # a lone file that failed, and has not changed since
            raise PenchantError(f"{self.root}: {earlier[stamp]}")
        current, problems = set[str](), dict[str, list[str]]()
        try:
            for entry in self.entries(self.root / name):
                if entry.item in stored:
                    if entry.item in earlier:
                        problems[entry.item] = earlier[entry.item]
                elif entry.item not in current:
                    try:
                        document = entry.read()
                    except Exception as error:
                        problems[entry.item] = [f"{entry.label} {describe(error)}".strip()]
                        continue
                    # These come first: once the mail is stored, they are taken to be.
                    for one in entry.attached():
                        if isinstance(one, Document):
                            item = f"{entry.item}/{one.identity}"
                            yield Found(container, item, one, Role.ATTACHMENT)
                        else:
                            problems.setdefault(entry.item, []).append(
                                f"{entry.label} {one}".strip()
                            )
                    yield self.found(container, entry.item, document, known)
                current.add(entry.item)
        except Exception as error:  # a parser may raise anything, and must cost one file only
            is_passing = isinstance(error, OSError)  # a failure of the disk is tried again
            if name == ".":
                if not is_passing:
                    yield Checkpoint(name, "\n" + json.dumps({stamp: describe(error)}))
                raise PenchantError(f"{self.root}: {describe(error)}") from None
            if stored and not current and not is_passing:
                yield Gone(container, stored)  # the file no longer says what it said
            yield Checkpoint(container, "" if is_passing else stamp, [describe(error)])
            return
        problems = dict(islice(problems.items(), _MAX_PROBLEMS_PER_FILE))
        causes = [cause for some in problems.values() for cause in some]
        if name == "." and not current and (stored or causes):
            cause = causes[0] if causes else "is suddenly empty; what was learned is kept"
            raise PenchantError(f"{self.root}: {cause}")
        if stored:
            yield Gone(
                container, {one for one in stored - current if one.partition("/")[0] not in current}
            )
        yield Checkpoint(container, f"{stamp}\n{json.dumps(problems)}" if causes else stamp, causes)


def _affected_by(name: str) -> str:
    """A marker that comes or goes changes what is read of its whole folder."""
    folder, _, base = name.rpartition("/")
    return folder if base in skipping.MARKERS else name
