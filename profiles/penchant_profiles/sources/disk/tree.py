"""What the sources that read a tree of files share: reading what changed."""

import json
import os
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import ClassVar

from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.formats.files import Entry
from penchant_profiles.formats.mbox import is_mbox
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
from penchant_profiles.sources.disk import skipping
from penchant_profiles.sources.disk.bookmarks import Bookmark
from penchant_profiles.sources.disk.patterns import Patterns
from penchant_profiles.sources.disk.walking import ONLINE_ONLY, Survey
from penchant_profiles.user_folders import PRIVATE_MARKER

_MAX_PROBLEMS_PER_FILE = 20
_WORTH_A_BOOKMARK = 500  # messages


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
        if skipping.is_penchants(self.root):
            raise PenchantError(f"{self.root} is one of Penchant's own files")


class TreeSource(LocalSource):
    """A container is a file, named by its path below the root; a lone file is named "."."""

    holds_exports: ClassVar[bool] = False
    """A file that breaks is then a bad newer copy, and no sign that its text was taken back."""

    @abstractmethod
    def wants(self, name: str) -> bool:
        """Whether to read the file at this path below the root."""

    @abstractmethod
    def enters(self, name: str) -> bool:
        """Whether to look into a folder with this name."""

    @abstractmethod
    def entries(self, path: Path) -> Iterable[Entry]: ...

    def entries_from(self, path: Path, start: int) -> Iterable[Entry]:
        """Of an mbox: at least those from this byte on."""
        return self.entries(path)

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.settings)

    @cached_property
    def attachment_megabytes(self) -> float:
        """Attachments serve search alone."""
        use = self.settings.use
        return self.settings.attachment_megabytes if use is None or "search" in use else 0

    def is_fresh(self, known: Known) -> bool:
        """Whether what is found from now on came after the source was added."""
        return False

    def found(self, name: str, item: str, document: Document, *, is_fresh: bool) -> Found:
        return Found(name, item, document, Role.ARCHIVE if document.kind is Kind.MAIL else Role.OWN)

    def stamp(self, name: str) -> str:
        """One line, which changes when the file must be read again."""
        status = os.stat(self._path_of(name))  # noqa: PTH116 (a Path takes longer to make)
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
        survey = self.survey(names, partial(self._is_unchanged, cursors))
        yield from survey.note_drives(known)
        files = {valid_unicode(file): file for file in survey.files}
        gone = survey.missing(cursors.keys() - survey.unchanged - files.keys())
        if len(gone) > 1 and not (files or survey.unchanged or any(self.root.glob("[!.]*"))):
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
        for name in [one for one in stale if skipping.is_placeholder(self._path_of(files[one]))]:
            survey.unreachable[name] = ONLINE_ONLY
            del stale[name]
        yield Expect(len(stale))
        # A Maildir renames a message for each flag. One with problems is read again, to list them.
        moved = _attachments_in(
            (name for name in gone if stale and "\n" not in cursors[name]), known
        )
        found = partial(self.found, is_fresh=self.is_fresh(known))
        for name, stamp in stale.items():
            yield from self._read(files[name], stamp, cursors.get(name), known, moved, found)
        # Reading takes time, and a file that was in the middle of being saved is back by now.
        yield from (Gone(name) for name in gone if not self._is_back(name))
        for name, cause in (survey.skipped | survey.unreachable).items():
            if cause and cursors.get(name) != cause:
                if name in survey.skipped:
                    yield Gone(name)
                yield Checkpoint(name, cause, [cause])

    def survey(
        self, names: Iterable[str], is_unchanged: Callable[[str], bool] = lambda name: False
    ) -> Survey:
        """Of all that is at or below some paths."""
        survey = Survey(self.root, self.patterns, self.wants, self.enters, is_unchanged)
        survey.look_at(names)
        return survey

    def _is_back(self, name: str) -> bool:
        return os.path.lexists(self.root / name) and name in self.survey([name]).files

    def _path_of(self, name: str) -> str:
        return str(self.root) if name == "." else f"{self.root!s}/{name}"

    def _is_unchanged(self, cursors: Mapping[str, str], name: str) -> bool:
        return bool(cursor := cursors.get(name)) and cursor == self._stamp_if_there(name)

    @cached_property
    def _stamp_ending(self) -> str:
        return f" {self.attachment_megabytes:g}"

    @property
    def _bookmark_key(self) -> str:
        """Under another limit on attachments, everything is read again."""
        return f"bookmark{self._stamp_ending}"

    def _stamp_if_there(self, name: str) -> str:
        try:
            return self.stamp(name) + self._stamp_ending
        except OSError:
            return ""

    def _read(
        self,
        name: str,
        stamp: str,
        cursor: str | None,
        known: Known,
        moved: Mapping[str, set[str]],
        found: Callable[[str, str, Document], Found],
    ) -> Iterator[Change]:
        container, path = valid_unicode(name), self.root / name
        stored = set() if cursor is None else known.items(container)
        # A message that is known is not read again, so its problems are carried in the cursor.
        earlier = json.loads(listed) if (listed := (cursor or "").partition("\n")[2]) else {}
        if stamp in earlier:  # a lone file that failed, and has not changed since
            raise PenchantError(f"{self.root}: {earlier[stamp]}")
        current, problems = set[str](), dict[str, list[str]]()
        last, begin, end = "", Bookmark(), None
        try:
            if kept := earlier.pop(self._bookmark_key, None):
                # Should this pass be cut off, what is stored no longer ends at the bookmark.
                yield Checkpoint(container, "\n" + json.dumps(earlier))
                if Bookmark(*kept).is_followed_by_mail(path):
                    begin, current, problems = Bookmark(*kept), set(stored), dict(earlier)
            for entry in self.entries_from(path, begin.size) if begin.size else self.entries(path):
                if (last := entry.item) in stored:
                    if entry.item in earlier:
                        problems[entry.item] = earlier[entry.item]
                elif entry.item not in current:
                    try:
                        document = entry.read()
                    except Exception as error:
                        problems[entry.item] = [f"{entry.label} {describe(error)}".strip()]
                        continue
                    # These come first: once the mail is stored, they are taken to be.
                    copies = moved.get(entry.item, ())
                    for one in map(_stored_attachment, copies) if copies else entry.attached():
                        if isinstance(one, Document):
                            item = f"{entry.item}/{one.identity}"
                            yield Found(container, item, one, Role.ATTACHMENT, is_copy=bool(copies))
                        else:
                            problems.setdefault(entry.item, []).append(
                                f"{entry.label} {one}".strip()
                            )
                    yield found(container, entry.item, document)
                current.add(entry.item)
            if len(current) >= _WORTH_A_BOOKMARK and is_mbox(path):
                end = begin.moved(path, path.stat().st_size)
        except Exception as error:  # a parser may raise anything, and must cost one file only
            is_passing = isinstance(error, OSError)  # a failure of the disk is tried again
            if name == ".":
                if not is_passing:
                    yield Checkpoint(name, "\n" + json.dumps({stamp: describe(error)}))
                raise PenchantError(f"{self.root}: {describe(error)}") from None
            if stored and not (current or is_passing or self.holds_exports):
                yield Gone(container, stored)  # the file no longer says what it said
            yield Checkpoint(container, "" if is_passing else stamp, [describe(error)])
            return
        is_cut_short = last not in current and last not in earlier
        problems = dict(islice(problems.items(), _MAX_PROBLEMS_PER_FILE))
        causes = [cause for some in problems.values() for cause in some]
        if name == "." and not current and (stored or causes):
            cause = causes[0] if causes else "is suddenly empty; what was learned is kept"
            raise PenchantError(f"{self.root}: {cause}")
        lost = {one for one in stored - current if one.partition("/")[0] not in current}
        if lost and is_cut_short and self.holds_exports:
            causes.append("seems to be cut short; what was learned is kept")
        elif lost:
            yield Gone(container, lost)
        is_as_read = end and stamp == self._stamp_if_there(name)
        notes = problems | ({self._bookmark_key: end} if is_as_read else {})
        yield Checkpoint(
            container, f"{stamp}\n{json.dumps(notes)}" if causes or notes else stamp, causes
        )


def _attachments_in(containers: Iterable[str], known: Known) -> dict[str, set[str]]:
    """Their identities, by their mail's item."""
    identities = defaultdict[str, set[str]](set)
    for container in containers:
        for mail, _, identity in (item.partition("/") for item in known.items(container)):
            if identity:
                identities[mail].add(identity)
    return identities


def _stored_attachment(identity: str) -> Document:
    return Document(Kind.ATTACHMENT, "", "", "", fingerprint=identity)


def _affected_by(name: str) -> str:
    """A marker that comes or goes changes what is read of its whole folder."""
    folder, _, base = name.rpartition("/")
    return folder if base in skipping.MARKERS else name
