"""Changes the settings file and keeps its comments."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomlkit
from filelock import FileLock

from penchant.config.settings import parse_config, read_config, with_plain_keys
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.plain import read_text, valid_unicode

_NEW = """\
# Penchant's settings. The project's config.example.toml explains each one.

# The addresses that you write from.
me = []
"""


@contextmanager
def editing(path: Path, *, create: bool = False) -> Iterator[tomlkit.TOMLDocument]:
    """Saves the changed document if it is valid, so that no reader ever sees half a file."""
    path = path.resolve()  # it may be a link into someone's dotfiles
    if create:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    else:
        read_config(path)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if path.exists():
            read_config(path)
        document = tomlkit.parse(with_plain_keys(read_text(path)) if path.exists() else _NEW)
        yield document
        text = tomlkit.dumps(document)
        if (escaped := valid_unicode(text)) != text:
            line = next(one for one in escaped.splitlines() if "\\ud" in one)
            raise PenchantError(f"the config can hold UTF-8 only, which this is not: {line}")
        parse_config(text)
        draft = path.with_name(f".{path.name}.new")
        with open(draft, "w", encoding="utf-8", opener=_owner_only) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
