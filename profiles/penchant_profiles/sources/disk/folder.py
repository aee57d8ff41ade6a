"""A folder of the user's documents."""

from collections.abc import Iterable
from pathlib import Path

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.files import FOLDER_SUFFIXES, Entry, entries
from penchant_profiles.sources.disk.tree import TreeSource
from penchant_profiles.sources.mail_folders import has_unwanted_label, is_unwanted

_HIDDEN_OR_LOCK = (".", "~$")


class FolderSource(TreeSource):
    @classmethod
    def recognises(cls, target: str) -> bool:
        try:
            cls.resolve(target)
        except PenchantError, OSError, ValueError:
            return False
        return True

    @classmethod
    def resolve(cls, target: str) -> str:
        path = Path(super().resolve(target))
        if not path.is_dir() and path.suffix.lower() not in FOLDER_SUFFIXES:
            raise PenchantError(
                f"{target} is neither a folder nor one of {' '.join(FOLDER_SUFFIXES)}"
            )
        return str(path)

    def wants(self, name: str) -> bool:
        base = name.rpartition("/")[2]
        return base.lower().endswith(FOLDER_SUFFIXES) and not base.startswith(_HIDDEN_OR_LOCK)

    def enters(self, name: str) -> bool:
        return not name.startswith(".")

    def entries(self, path: Path) -> Iterable[Entry]:
        in_junk = any(map(is_unwanted, path.with_suffix("").parts[len(self.root.parts) :]))
        return entries(
            path, lambda raw: in_junk or has_unwanted_label(raw), self.attachment_megabytes
        )
