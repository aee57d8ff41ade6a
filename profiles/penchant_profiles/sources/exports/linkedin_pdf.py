"""A LinkedIn profile saved as PDF."""

import re
from collections.abc import Iterator
from pathlib import Path

from penchant_profiles.document import Document, Kind, digest
from penchant_profiles.errors import PenchantError, UnreadableError, describe
from penchant_profiles.formats.apart import parse_apart
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, read_bytes
from penchant_profiles.sources.base import Change, Known
from penchant_profiles.sources.disk.tree import LocalSource
from penchant_profiles.sources.exports.linkedin import user_named
from penchant_profiles.sources.sections import Section, section_changes
lazy from penchant_profiles.formats.linkedin_profile import profile_text

_SECTION = "profile"
_BY_LINKEDIN = re.compile(rb"/Author ?\(LinkedIn\)")


class LinkedInPdfSource(LocalSource):
    @classmethod
    def recognises(cls, target: str) -> bool:
        try:
            is_pdf = target.lower().endswith(".pdf")
            return is_pdf and bool(_BY_LINKEDIN.search(_read(super().resolve(target))))
        except PenchantError, OSError:
            return False

    @classmethod
    def resolve(cls, target: str) -> str:
        path = super().resolve(target)
        _documents(path, _read(path))
        return path

    def changes(self, known: Known) -> Iterator[Change]:
        self.require_root()
        data = _read(path := str(self.root))
        if known.cursor(_SECTION) != (stamp := digest(data)):
            section = Section(_SECTION, _documents(path, data), cursor=stamp)
            yield from section_changes(path, [section], known)


def _read(path: str) -> bytes:
    try:
        if not Path(path).is_file():
            raise UnreadableError("is not a file")
        return read_bytes(Path(path), MAX_TEXT_BYTES)
    except (UnreadableError, OSError) as error:
        raise PenchantError(f"{path}: {describe(error)}") from None


def _documents(path: str, data: bytes) -> list[Document]:
    try:
        name, items = parse_apart(profile_text, data)
    except UnreadableError as error:
        raise PenchantError(f"{path}: {error}") from None
    if not items:
        raise PenchantError(f"{path} has no text of yours; anything learned before is kept")
    return [
        Document(
            Kind.PROFILE, f"linkedin:{digest(title, text)[:12]}", title, text, user_named(name)
        )
        for title, _, text in (item.partition("\t") for item in items.split("\n"))
    ]
