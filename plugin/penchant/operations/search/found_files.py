"""The document in a file that another program found, which may be any kind of file."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from penchant.home import Home
from penchant.operations.search.reranking import MAX_CHARACTERS
from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import UnreadableError, describe
from penchant_profiles.formats.files import FOLDER_SUFFIXES, entries
from penchant_profiles.formats.plain import decode, unix_lines, valid_unicode
from penchant_profiles.sources.disk.folder import FolderSource
from penchant_profiles.sources.disk.mailbox import MailboxSource
from penchant_profiles.sources.disk.skipping import is_placeholder
from penchant_profiles.sources.disk.tree import TreeSource

_MAY_BE_MAIL = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From |[\w-]+:)")
_TREES: dict[str, type[TreeSource]] = {"folder": FolderSource, "mail": MailboxSource}
_STRAY_NULS = 3
_OPENING_BYTES = 4 * MAX_CHARACTERS


class FoundFiles:
    def __init__(self, home: Home) -> None:
        self._store = home.store
        self._trees = [
            (name, tree := _TREES[source.kind](source), f"{tree.root.as_posix()}/")
            for name, source in home.config.sources.items()
            if source.kind in _TREES
        ]

    def document(self, path: Path) -> Document:
        """Its opening. Raises UnreadableError and nothing else."""
        try:
            found = self._stored(path) or list(islice(documents_in(path), 2))
        except Exception as error:  # a parser may raise anything
            raise UnreadableError(describe(error)) from None
        if len(found) != 1:
            raise UnreadableError("holds many messages" if found else "is empty")
        # With its identity, it is still known for the one that was scored or opened before.
        whole = found[0]
        return replace(whole, text=whole.text[:MAX_CHARACTERS], fingerprint=whole.identity)

    def _stored(self, path: Path) -> list[Document]:
        """What a sync took from it, unless it has changed since."""
        whole = path.resolve().as_posix()
        for source, tree, root in self._trees:
            if whole.startswith(root):
                container = valid_unicode(name := whole.removeprefix(root))
                cursor = self._store.source(source).cursor(container)
                if cursor and cursor.startswith(f"{tree.stamp(name)} "):
                    keys = self._store.documents.within(source, container, 2)
                    return [document for _, document in self._store.documents.read(keys)]
        return []


def documents_in(path: Path) -> Iterator[Document]:
    """A file of no kind that Penchant knows is mail if it has a sender, or else plain text."""
    if not path.is_file():  # opening a pipe would wait for ever
        path.stat()
        raise UnreadableError("is a folder" if path.is_dir() else "is not a file")
    if is_placeholder(path):
        raise UnreadableError("is online only, and is not downloaded")
    if path.suffix.lower() in FOLDER_SUFFIXES:
        return _read(path)
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if _MAY_BE_MAIL.match(opening):
        with suppress(UnreadableError):
            first = next(rest := _read(path), None)
            if first and "@" in first.author.address:
                return chain([first], rest)
    if not opening.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        if opening.count(0) > _STRAY_NULS:
            raise UnreadableError("is not text")
        if len(opening) == _OPENING_BYTES:  # half a character would pass for another encoding
            opening = opening.rstrip(bytes(range(128, 256))) or opening
    return iter([Document(Kind.FILE, valid_unicode(str(path)), "", unix_lines(decode(opening)))])


def _read(path: Path) -> Iterator[Document]:
    return (entry.read() for entry in entries(path.absolute()))
