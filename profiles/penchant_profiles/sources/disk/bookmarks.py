"""Tells that an mbox has only had mail added at its end, much sooner than reading it would."""

from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

from penchant_profiles.formats.mbox import begins_mbox

_BLOCK = 1 << 20


class Bookmark(NamedTuple):
    """A file's first so many bytes. The default stands for none of it."""

    size: int = 0
    checksum: int = 0

    def is_followed_by_mail(self, path: Path) -> bool:
        """Whether the file still begins with these bytes, and then a new message begins."""
        with path.open("rb") as file:
            file.seek(self.size - 1)
            rest = file.read(_BLOCK)
        is_at_separator = rest.lstrip(b"\r\n").startswith(b"From ") and rest.startswith(b"\n")
        return is_at_separator and begins_mbox(rest) and Bookmark().moved(path, self.size) == self

    def moved(self, path: Path, end: int) -> Self:
        size, checksum = self
        with path.open("rb") as file:
            file.seek(size)
            while block := file.read(min(_BLOCK, max(end - size, 0))):
                size, checksum = size + len(block), crc32(block, checksum)
        return type(self)(size, checksum)
