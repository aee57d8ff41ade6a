"""The documents in files that the user names."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from penchant_profiles.document import Document
from penchant_profiles.errors import describe
from penchant_profiles.formats.files import FOLDER_SUFFIXES, Entry, entries
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.disk.folder import FolderSource
from penchant_profiles.sources.disk.mailbox import MailboxSource
from penchant_profiles.sources.disk.skipping import is_placeholder
from penchant_profiles.sources.disk.walking import ONLINE_ONLY


def read_paths(paths: Iterable[Path], complain: Callable[[str], None]) -> Iterator[Document]:
    """In input order. What cannot be read is complained of, and the rest goes on."""
    for path in paths:
        for file, reader in _files(path, complain):
            try:
                for entry in reader(file.absolute()):
                    try:
                        yield entry.read()
                    except Exception as error:
                        complain(f"{file}: {entry.label} {describe(error)}".replace("  ", " "))
            except Exception as error:
                complain(f"{file}: {describe(error)}")


def _files(
    path: Path, complain: Callable[[str], None]
) -> list[tuple[Path, Callable[[Path], Iterable[Entry]]]]:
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
