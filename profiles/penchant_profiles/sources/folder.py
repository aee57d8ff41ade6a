"""A folder of the user's documents."""

from collections.abc import Iterable
from pathlib import Path

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.files import FOLDER_SUFFIXES, Entry, entries
from penchant_profiles.sources.mail_folders import has_unwanted_label, is_unwanted
from penchant_profiles.sources.tree import TreeSource

_NOT_WRITTEN_BY_HAND = frozenset({"node_modules", "site-packages", "__pycache__", "__MACOSX"})
_HIDDEN_OR_LOCK = (".", "~$")


class FolderSource(TreeSource):
    @classmethod
    def resolve(cls, target: str) -> str:
        path = Path(super().resolve(target))
        if path.is_file() and path.suffix.lower() not in FOLDER_SUFFIXES:
            raise PenchantError(
                f"{target} is neither a folder nor one of {' '.join(FOLDER_SUFFIXES)}"
            )
        return str(path)

    def wants(self, name: str) -> bool:
        base = name.rpartition("/")[2]
        return base.lower().endswith(FOLDER_SUFFIXES) and not base.startswith(_HIDDEN_OR_LOCK)

    def enters(self, name: str) -> bool:
        return not name.startswith(".") and name not in _NOT_WRITTEN_BY_HAND

    def entries(self, path: Path) -> Iterable[Entry]:
        in_junk = any(map(is_unwanted, path.with_suffix("").parts[len(self.root.parts) :]))
        return entries(path, skip_mail=lambda raw: in_junk or has_unwanted_label(raw))
