"""Files that were dropped on the page. Each has its own folder, and goes with its source."""

import re
import secrets
import shutil
from pathlib import Path, PurePath

from filelock import BaseFileLock, FileLock

from penchant.config.settings import read_config
from penchant.home import Paths
from penchant_profiles.sources.base import SourceSettings

MAX_BYTES = 4 * 2**30
FOLDER = "uploads"

_OWN_FOLDER = re.compile(r"[0-9a-f]{16}")
# What a service or a browser adds to each download: a date, a time or hash after it, or " (2)".
_EDITION = re.compile(
    r"[ _-]?(?:\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}|\d{8}T\d{6}Z)(?:-[0-9a-f]{32,})?| ?\(\d+\)"
)
_MAX_STEM = 50


def safe_name(given: str) -> str:
    """The same for each edition of an export."""
    name = PurePath(re.split(r"[/\\]", given[-255:])[-1] or "upload")
    stem = re.sub(r"[^\w-]+", "-", _EDITION.sub("", name.stem)).strip("-_")[:_MAX_STEM]
    suffix = name.suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,10}", name.suffix) else ""
    return (stem or "upload") + suffix


def is_upload(paths: Paths, settings: SourceSettings) -> bool:
    folder = PurePath(settings.target).parent
    return folder.parent == _root(paths) and bool(_OWN_FOLDER.fullmatch(folder.name))


def lock(paths: Paths) -> BaseFileLock:
    """Held from `place` until the config names the file, so that no `sweep` comes between."""
    return FileLock(paths.data / "uploads.lock")


def place(paths: Paths, file: Path) -> Path:
    _root(paths).mkdir(mode=0o700, exist_ok=True)
    (folder := _root(paths) / secrets.token_hex(8)).mkdir(mode=0o700)
    return file.replace(folder / file.name)


def sweep(paths: Paths) -> None:
    """Deletes those that no source reads. Their folder's name tells, even if the home has moved."""
    if not _root(paths).is_dir():
        return
    with lock(paths):
        sources = read_config(paths.config).sources.values()
        used = {part for one in sources for part in PurePath(one.target).parts}
        for folder in _root(paths).iterdir():
            if _OWN_FOLDER.fullmatch(folder.name) and folder.name not in used:
                shutil.rmtree(folder)


def _root(paths: Paths) -> Path:
    return paths.data.resolve() / FOLDER
