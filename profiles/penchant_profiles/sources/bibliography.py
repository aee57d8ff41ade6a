"""A bibliography file, or a folder of them."""

from collections.abc import Iterable
from pathlib import Path

from penchant_profiles.formats.files import Entry, bibliography_entries
from penchant_profiles.sources.tree import TreeSource


class BibliographySource(TreeSource):
    def wants(self, name: str) -> bool:
        return name.lower().endswith(".json")

    def enters(self, name: str) -> bool:
        return not name.startswith(".")

    def entries(self, path: Path) -> Iterable[Entry]:
        return bibliography_entries(path)
