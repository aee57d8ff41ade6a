"""A bibliography file, or a folder of them."""

from collections.abc import Iterable
from pathlib import Path

from penchant_profiles.formats.bibliographies import bibliography_entries, is_bibliography
from penchant_profiles.formats.files import BIBLIOGRAPHY_SUFFIXES, Entry
from penchant_profiles.sources.base import expanded
from penchant_profiles.sources.disk.tree import TreeSource

_FILES_LOOKED_AT = 10


class BibliographySource(TreeSource):
    holds_exports = True

    @classmethod
    def recognises(cls, target: str) -> bool:
        """A folder only if it holds nothing else."""
        path = expanded(target)
        try:
            if not target or not path.is_dir():
                return path.is_file() and is_bibliography(path)
            files = sorted(path.glob("[!.]*"))
            return (
                bool(files)
                and all(one.is_file() and _has_suffix(one.name) for one in files)
                and all(map(is_bibliography, files[:_FILES_LOOKED_AT]))
            )
        except OSError:
            return False

    def wants(self, name: str) -> bool:
        return _has_suffix(name) and not name.rpartition("/")[2].startswith(".")

    def enters(self, name: str) -> bool:
        return not name.startswith(".")

    def entries(self, path: Path) -> Iterable[Entry]:
        return bibliography_entries(path)


def _has_suffix(name: str) -> bool:
    return name.lower().endswith(BIBLIOGRAPHY_SUFFIXES)
