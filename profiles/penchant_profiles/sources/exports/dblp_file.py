"""The user's page on DBLP, saved as XML. It names co-authors but not their other papers."""

from collections.abc import Iterator
from pathlib import Path

from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError, UnreadableError, describe
from penchant_profiles.formats.dblp import ROOT, is_bot_check, person_papers
from penchant_profiles.formats.papers import own_documents
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, decode, read_bytes
from penchant_profiles.sources.base import Change, Known, expanded
from penchant_profiles.sources.disk.tree import LocalSource
from penchant_profiles.sources.sections import Section, section_changes

_GLANCE = 4096


class DblpFileSource(LocalSource):
    @classmethod
    def recognises(cls, target: str) -> bool:
        """A bot check saved in the page's place counts, so that the user is told what it is."""
        try:
            if not (path := expanded(target)).is_file():
                return False
            with path.open("rb") as file:
                start = decode(file.read(_GLANCE))
        except OSError:
            return False
        is_xml = path.suffix.lower() == ".xml"
        return (ROOT in start and (is_xml or start.lstrip().startswith(("<?xml", ROOT)))) or (
            is_xml and is_bot_check(start)
        )

    @classmethod
    def resolve(cls, target: str) -> str:
        _documents(Path(path := super().resolve(target)))
        return path

    def changes(self, known: Known) -> Iterator[Change]:
        self.require_root()
        yield from section_changes(str(self.root), [Section("own", _documents(self.root))], known)


def _documents(path: Path) -> list[Document]:
    try:
        return own_documents(*person_papers(read_bytes(path, MAX_TEXT_BYTES)))
    except (UnreadableError, OSError) as error:
        raise PenchantError(f"{path}: {describe(error)}") from None
