"""A source's `include` and `exclude`: patterns as in .gitignore, in any letter case."""

import re
import unicodedata
from collections.abc import Iterable

lazy from pathspec import GitIgnoreSpec

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings, expanded


class Patterns:
    """Raises PenchantError for a pattern that cannot mean what its writer did."""

    def __init__(self, settings: SourceSettings) -> None:
        root = expanded(settings.target).as_posix()
        self._include = _compiled("include", settings.include, root) if settings.include else None
        self._exclude = _compiled("exclude", settings.exclude, root) if settings.exclude else None
        self._has_exceptions = any(one.startswith("!") for one in settings.exclude)

    def admits(self, file: str) -> bool:
        if self._exclude and self._exclude.match_file(_folded(file)):
            return False
        return not self._include or self._include.match_file(_folded(file))

    def excludes_all_of(self, folder: str) -> bool:
        if not self._exclude or self._has_exceptions:
            return False
        return self._exclude.match_file(f"{_folded(folder)}/")


def _compiled(setting: str, patterns: Iterable[str], root: str) -> GitIgnoreSpec:
    lines = []
    for pattern in patterns:
        line = _folded(_from_root(pattern.strip(), root))
        try:
            is_valid = any(
                one.include is not None for one in GitIgnoreSpec.from_lines([line]).patterns
            )
        except ValueError, re.error:
            is_valid = False
        if not is_valid or re.search(r"\\\w|(?:^|/)\.\.(?:/|$)|^~/|\{.*,.*\}", line):
            raise PenchantError(
                f"{setting} has a pattern that cannot be used: {pattern!r}. Write one at a time, "
                "for a path inside the source and as in .gitignore, such as '*.md' or 'old/drafts/'"
            )
        lines.append(line)
    return GitIgnoreSpec.from_lines(lines)


def _from_root(pattern: str, root: str) -> str:
    """A shell completes a path as "./old" or in full, and git would match neither."""
    if pattern.startswith("!"):
        return "!" + _from_root(pattern.lstrip("!"), root)
    if pattern.startswith("./"):
        return pattern[1:]
    whole = expanded("~").as_posix() + pattern[1:] if pattern.startswith("~/") else pattern
    return whole.removeprefix(root) if whole.startswith(f"{root}/") else pattern


def _folded(text: str) -> str:
    """macOS stores "é" as two characters."""
    return unicodedata.normalize("NFC", text).lower()
