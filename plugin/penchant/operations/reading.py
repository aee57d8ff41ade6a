"""The documents in files that the user names."""

import stat
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from penchant_profiles.document import Document
from penchant_profiles.errors import describe
from penchant_profiles.formats.files import FOLDER_SUFFIXES, Entry, entries
from penchant_profiles.formats.plain import MEGABYTE
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.disk.folder import FolderSource
from penchant_profiles.sources.disk.mailbox import MailboxSource
from penchant_profiles.sources.disk.skipping import is_placeholder
from penchant_profiles.sources.disk.walking import ONLINE_ONLY

type Complain = Callable[[str], None]
type _Reader = Callable[[Path], Iterable[Entry]]


class Piece(NamedTuple):
    """A small file, or one document of a large one. Any process can read it."""

    size: int
    read: Callable[[], Iterable[Document | str]]
    """A string says what could not be read."""


def read_paths(paths: Iterable[Path], complain: Complain) -> Iterator[Document]:
    """In input order. What cannot be read is complained of, and the rest goes on."""
    return read_pieces(pieces_of(paths), complain)


def read_pieces(pieces: Iterable[Piece], complain: Complain) -> Iterator[Document]:
    for piece in pieces:
        for found in piece.read():
            if isinstance(found, str):
                complain(found)
            else:
                yield found


def pieces_of(paths: Iterable[Path]) -> Iterator[Piece]:
    for path in paths:
        complaints: list[str] = []
        files = _files(path, complaints.append)
        yield from map(_ready, complaints)
        for file, reader in files:
            if size := _size_if_small(file):
                yield Piece(size, partial(_read_file, file, reader))
            else:
                yield from _split(file, reader)


def _size_if_small(file: Path) -> int:
    """0 for a link too: /dev/stdin is another file to another process."""
    try:
        status = file.lstat()
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) and status.st_size < MEGABYTE else 0


def _split(file: Path, reader: _Reader) -> Iterator[Piece]:
    try:
        for entry in reader(file.absolute()):
            read = partial(_read_entry, file, entry.label, entry.read)
            yield Piece(entry.mail_size, read) if entry.mail_size else _ready(*read())
    except Exception as error:
        yield _ready(f"{file}: {describe(error)}")


def _ready(found: Document | str) -> Piece:
    return Piece(len(found if isinstance(found, str) else found.text), partial(list, [found]))


def _read_file(file: Path, reader: _Reader) -> Iterator[Document | str]:
    return (found for piece in _split(file, reader) for found in piece.read())


def _read_entry(file: Path, label: str, read: Callable[[], Document]) -> list[Document | str]:
    try:
        return [read()]
    except Exception as error:
        return [f"{file}: {label} {describe(error)}".replace("  ", " ")]


def _files(path: Path, complain: Complain) -> Iterable[tuple[Path, _Reader]]:
    if not path.is_dir():
        return [(path, entries)]
    settings = SourceSettings(kind="", target=str(path))
    mailbox = MailboxSource(settings)
    surveys = FolderSource(settings).survey([""]), mailbox.survey([""])
    names = {name for survey in surveys for name in survey.files}
    unreachable = surveys[0].unreachable | surveys[1].unreachable
    unreachable |= {name: ONLINE_ONLY for name in names if is_placeholder(path / name)}
    for name, cause in unreachable.items():
        complain(f"{path / name}: {cause}")
    return [
        (path / name, entries if name.lower().endswith(FOLDER_SUFFIXES) else mailbox.entries)
        for name in sorted(names - unreachable.keys())
    ]
