"""Mail on disk: an mbox, a Maildir, or a folder with any of those or of .eml files. Read only."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from penchant_profiles.document import Document
from penchant_profiles.formats.files import Entry, mail_entries
from penchant_profiles.formats.mbox import is_mbox
from penchant_profiles.sources.base import Change, Checkpoint, Found, Known, Role
from penchant_profiles.sources.mail_folders import has_unwanted_label, is_unwanted
from penchant_profiles.sources.tree import TreeSource

_COMPLETED = "/completed"  # no file's name: it marks that the first pass reached its end
_IN_MAILDIR = re.compile(r"(?:^|/)(?:cur|new)/[^/.][^/]*?(?:[:;!]2,([A-Za-z]*))?$")
_MAILDIR_FLAGS = {"S": "\\seen", "R": "\\answered", "F": "\\flagged"}


class MailboxSource(TreeSource):
    def changes(self, known: Known) -> Iterator[Change]:
        yield from super().changes(known)
        yield Checkpoint(_COMPLETED, "")

    def wants(self, name: str) -> bool:
        if maildir := _IN_MAILDIR.search(name):
            return "T" not in (maildir[1] or "")
        path = Path(name)
        is_message = path.suffix.lower() == ".eml"
        return not path.name.startswith(".") and (is_message or not is_unwanted(path.stem))

    def enters(self, name: str) -> bool:
        # Maildir++ spells Trash/2020 as ".Trash.2020", and Thunderbird as "Trash.sbd".
        return name not in ("tmp", ".notmuch", ".git") and not any(
            map(is_unwanted, name.split("."))
        )

    def stamp(self, name: str) -> str:
        """A Maildir's files never change, only their names do."""
        return "read" if _IN_MAILDIR.search(name) else super().stamp(name)

    def entries(self, path: Path) -> Iterable[Entry]:
        is_named = path == self.root or path.suffix.lower() in (".eml", ".mbox")
        if is_named or _IN_MAILDIR.search(path.as_posix()) or is_mbox(path):
            return mail_entries(path, skip=has_unwanted_label)
        return ()

    def found(self, name: str, item: str, document: Document, known: Known) -> Found:
        letters = maildir[1] or "" if (maildir := _IN_MAILDIR.search(name)) else ""
        return Found(
            name,
            item,
            document,
            Role.ARCHIVE,
            is_fresh=known.cursor(_COMPLETED) is not None,
            flags=frozenset(flag for letter, flag in _MAILDIR_FLAGS.items() if letter in letters),
        )
