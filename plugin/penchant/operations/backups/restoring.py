"""Puts a backup in a home's place. Nothing there changes until all of it is known to be good."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from penchant.config.editing import editing
from penchant.home import CACHE_PREFIX, Home, Paths
from penchant.operations.backups.archive import CONFIG, DATABASE, UPLOADS, unpack
from penchant.operations.jobs import daemon_lock, try_lock, writer_lock
from penchant.store.copies import disown_flags, retarget
from penchant.store.replaced import has_synced_since, is_open_elsewhere
from penchant_profiles.errors import PenchantError, describe_with_path
from penchant_profiles.sources.base import expanded
from penchant_profiles.user_folders import PRIVATE_MARKER, write_privately


@dataclass(frozen=True, slots=True)
class Restored:
    made: float
    documents: int
    disowned: int
    """Flags that `mail undo` will no longer take back."""


def is_occupied(paths: Paths) -> bool:
    return any(one.exists() for one in (paths.config, paths.data / DATABASE, paths.data / UPLOADS))


def restore(paths: Paths, file: Path, *, replace: bool, is_latest: bool) -> Restored:
    """`is_latest`: Penchant has run nowhere since the backup. The caches are left to be rebuilt."""
    if is_occupied(paths) and not replace:
        raise PenchantError(
            f"{paths.data} is in use; add --replace to lose what Penchant has there, "
            "or set PENCHANT_HOME to a new folder"
        )
    try:
        with _workshop(paths) as workshop:
            restored = _prepare(paths, file, workshop, is_latest)
            _swap(paths, workshop, workshop / "old")
    except (OSError, sqlite3.Error) as error:
        cause = describe_with_path(error)
        raise PenchantError(f"nothing was restored to {paths.data}: {cause}") from None
    return restored


def missing_paths(home: Home) -> dict[str, str]:
    """By source, the files and folders that this machine lacks."""
    return {
        name: settings.target
        for name, settings in home.config.sources.items()
        if ((path := expanded(settings.target)).is_absolute() or PureWindowsPath(path).drive)
        and not path.exists()
    }


@contextmanager
def _workshop(paths: Paths) -> Iterator[Path]:
    """An empty private folder on the home's disk, while no one else may write there."""
    paths.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        for lock, cause in (
            (
                daemon_lock(paths),
                "the daemon is running; stop it first, with Ctrl-C or `penchant service uninstall`",
            ),
            (writer_lock(paths), "another penchant command is at work; wait for it to end"),
        ):
            if not try_lock(lock, 1):
                raise PenchantError(cause)
            stack.callback(lock.release)
        folder = paths.restoring
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        (folder / PRIVATE_MARKER).touch()
        yield folder


def _prepare(paths: Paths, file: Path, new: Path, is_latest: bool) -> Restored:
    manifest = unpack(file, new)
    if is_latest and has_synced_since(paths.data / DATABASE, manifest.home, manifest.made):
        raise PenchantError("Penchant has run here since that backup, so leave out --latest")
    try:
        with Home(Paths.within(new)) as home:
            _follow_uploads(home, manifest.data, paths.data)
            disowned = 0 if is_latest else disown_flags(home.store)
            home.store.database.scrub()
            return Restored(manifest.made, len(home.store.documents.all_keys()), disowned)
    except PenchantError as error:
        raise PenchantError(str(error).replace(str(new), str(file))) from None


def _follow_uploads(home: Home, old_data: str, data: Path) -> None:
    # Windows's paths take either slash, so they read those of any system.
    before, now = PureWindowsPath(old_data, UPLOADS), data.resolve() / UPLOADS
    moved = {
        name: str(now.joinpath(*path.relative_to(before).parts))
        for name, settings in home.config.sources.items()
        if (path := PureWindowsPath(settings.target)).is_relative_to(before)
    }
    if moved:
        with editing(home.paths.config) as document:
            sources: Any = document["sources"]
            for name, target in moved.items():
                sources[name]["target"] = target
                retarget(home.store, name, target)


def _swap(paths: Paths, new: Path, old: Path) -> None:
    """By renames, which are taken back if one fails."""
    if is_open_elsewhere(paths.data / DATABASE):
        raise PenchantError(
            "another penchant command, or a program that uses Penchant, has this home open; "
            "end it and try again"
        )
    # A restored database hands out keys that the caches know as other documents'. Under another
    # name they are stale, and the rebuilding deletes them.
    caches = sorted(paths.data.glob(f"cache/{CACHE_PREFIX}*"), reverse=True)
    moves = [(one, one.with_name(f"{one.name}-old")) for one in caches]
    leaving = (f"{DATABASE}-wal", f"{DATABASE}-shm", DATABASE, UPLOADS)
    moves += [(paths.data / name, old / name) for name in leaving]
    moves += [(new / name, paths.data / name) for name in (UPLOADS, DATABASE)]
    old.mkdir()
    with ExitStack() as undoing:
        for origin, place in moves:
            if origin.exists():
                origin.rename(place)
                undoing.callback(place.rename, origin)
        config = paths.config.resolve()  # it may be a link into someone's dotfiles
        config.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_privately(config, (new / CONFIG).read_bytes())
        undoing.pop_all()
