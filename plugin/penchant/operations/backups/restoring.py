"""Puts a backup in a home's place. Nothing there changes until all of it is known to be good."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from penchant.config.editing import editing
from penchant.home import CACHE_PREFIX, Home, Paths
from penchant.operations.backups.archive import CONFIG, DATABASE, UPLOADS, unpack
from penchant.operations.jobs import daemon_lock, try_lock, writer_lock
from penchant.store.copies import disown_flags, retarget
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import expanded
from penchant_profiles.sources.imap.login_files import write_privately
from penchant_profiles.user_folders import PRIVATE_MARKER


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
    with _workshop(paths) as workshop:
        (new := workshop / "new").mkdir()
        manifest = unpack(file, new)
        try:
            with Home(Paths.within(new)) as home:
                _follow_uploads(home, manifest.data, paths.data)
                disowned = 0 if is_latest else disown_flags(home.store)
                documents = len(home.store.documents.all_keys())
                home.store.database.scrub()
        except PenchantError as error:
            raise PenchantError(str(error).replace(str(new), str(file))) from None
        _swap(paths, new, workshop / "old")
    return Restored(manifest.made, documents, disowned)


def missing_paths(home: Home) -> dict[str, str]:
    """By source, the files and folders that this machine lacks."""
    return {
        name: settings.target
        for name, settings in home.config.sources.items()
        if (path := expanded(settings.target)).is_absolute() and not path.exists()
    }


@contextmanager
def _workshop(paths: Paths) -> Iterator[Path]:
    """An empty private folder on the home's disk, while no one else may write there."""
    paths.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        for lock, cause in (
            (daemon_lock(paths), "the daemon is running; stop it first"),
            (writer_lock(paths), "another penchant command is at work; wait for it to end"),
        ):
            if not try_lock(lock, 1):
                raise PenchantError(cause)
            stack.callback(lock.release)
        folder = paths.data / ".restoring"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        (folder / PRIVATE_MARKER).touch()
        yield folder


def _follow_uploads(home: Home, old_data: str, data: Path) -> None:
    before, now = PurePath(old_data, UPLOADS), data.resolve() / UPLOADS
    moved = {
        name: str(now / PurePath(settings.target).relative_to(before))
        for name, settings in home.config.sources.items()
        if PurePath(settings.target).is_relative_to(before)
    }
    if moved:
        with editing(home.paths.config) as document:
            sources: Any = document["sources"]
            for name, target in moved.items():
                sources[name]["target"] = target
                retarget(home.store, name, target)


def _swap(paths: Paths, new: Path, old: Path) -> None:
    """By renames, which are taken back if one fails."""
    # A restored database hands out keys that the caches know as other documents'.
    for cache in paths.data.glob(f"cache/{CACHE_PREFIX}*"):
        shutil.rmtree(cache)
    leaving = (f"{DATABASE}-wal", f"{DATABASE}-shm", DATABASE, UPLOADS)
    moves = [(paths.data / name, old / name) for name in leaving]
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
