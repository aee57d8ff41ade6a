"""Mail on disk: an mbox, a Maildir, or a folder with any of those or of .eml files. Read only."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.files import Entry, mail_entries
from penchant_profiles.formats.mbox import is_mbox
from penchant_profiles.formats.readers import READERS
from penchant_profiles.sources.base import Change, Checkpoint, Found, Known, Role
from penchant_profiles.sources.disk.skipping import is_placeholder
from penchant_profiles.sources.disk.tree import TreeSource
from penchant_profiles.sources.mail_folders import has_unwanted_label, is_unwanted
from penchant_profiles.user_folders import PRIVATE_MARKER

_COMPLETED = "/completed"  # no file's name: it marks that the first pass reached its end
_LETTERS = re.compile(r"[:;!]2,([A-Za-z]*)$")
_MAILDIR_FLAGS = {"S": "\\seen", "R": "\\answered", "F": "\\flagged"}
_SAMPLE = 200  # of a folder's files, and of its folders


class MailboxSource(TreeSource):
    @classmethod
    def recognises(cls, target: str) -> bool:
        try:
            path = Path(cls.resolve(target))
            return _is_mail_store(path) if path.is_dir() else _is_mail(path)
        except PenchantError, OSError, ValueError:
            return False

    def changes(self, known: Known) -> Iterator[Change]:
        yield from super().changes(known)
        yield Checkpoint(_COMPLETED, "")

    def wants(self, name: str) -> bool:
        if _is_in_maildir(name):
            return "T" not in _letters(name)
        path = Path(name)
        is_message = path.suffix.lower() == ".eml"
        return not path.name.startswith(".") and (is_message or not is_unwanted(path.stem))

    def enters(self, name: str) -> bool:
        # Maildir++ spells Trash/2020 as ".Trash.2020", and Thunderbird as "Trash.sbd".
        return name not in ("tmp", ".notmuch") and not any(map(is_unwanted, name.split(".")))

    def stamp(self, name: str) -> str:
        """A Maildir's files never change, only their names do."""
        return "read" if _is_in_maildir(name) else super().stamp(name)

    def entries(self, path: Path) -> Iterable[Entry]:
        if (
            _is_in_maildir(path.as_posix())
            or path == self.root
            or path.suffix.lower() in (".eml", ".mbox")
            or is_mbox(path)
        ):
            return self.entries_from(path, 0)
        return ()

    def entries_from(self, path: Path, start: int) -> Iterable[Entry]:
        return mail_entries(path, has_unwanted_label, self.attachment_megabytes, start)

    def is_fresh(self, known: Known) -> bool:
        return known.cursor(_COMPLETED) is not None

    def found(self, name: str, item: str, document: Document, *, is_fresh: bool) -> Found:
        flags = _flags(_letters(name) if _is_in_maildir(name) else "")
        return Found(name, item, document, Role.ARCHIVE, is_fresh, flags=flags)


def _is_in_maildir(name: str) -> bool:
    folder, _, base = name.rpartition("/")
    return folder[-4:] in ("cur", "new", "/cur", "/new") and base[0] != "."


def _letters(name: str) -> str:
    return found[1] if (found := _LETTERS.search(name)) else ""


@lru_cache(maxsize=64)
def _flags(letters: str) -> frozenset[str]:
    return frozenset(_MAILDIR_FLAGS[one] for one in letters if one in _MAILDIR_FLAGS)


def _is_mail(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() in (".eml", ".mbox"):
        return True
    return not is_placeholder(path) and is_mbox(path)


def _is_mail_store(root: Path) -> bool:
    """It has mail, and no documents that taking it for a mailbox would leave unread."""
    if (root / "cur").is_dir() and (root / "new").is_dir():
        return True
    has_mail = False
    for folder, below, names in islice(os.walk(root), _SAMPLE):
        if PRIVATE_MARKER in names:
            below.clear()
            continue
        if {"cur", "new"} <= set(below):
            has_mail, below[:] = True, []
            continue
        below[:] = sorted(name for name in below if not name.startswith("."))
        for name in sorted(names)[:_SAMPLE]:
            if name.lower().endswith(tuple(READERS)) and name != "filterlog.html":  # Thunderbird's
                return False
            has_mail = has_mail or _is_mail(Path(folder, name))
    return has_mail
