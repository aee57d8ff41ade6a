"""Writes all that cannot be rebuilt to one file. Logins, tokens and caches stay behind."""

import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory

from penchant.home import Home
from penchant.operations.backups.archive import (
    CONFIG,
    DATABASE,
    UPLOADS,
    begins_as_backup,
    check_room,
    home_of,
    pack,
)
from penchant.store.copies import copy_database
from penchant.store.store import Counter
from penchant_profiles.errors import PenchantError, describe_with_path


def back_up(home: Home, file: Path, *, replace: bool = False) -> None:
    """The file appears whole or not at all."""
    _check_place(home, file := file.resolve(), replace)
    try:
        # Beside the file, so that what a crash leaves is no copy of deleted text inside the home.
        with TemporaryDirectory(prefix=".penchant-backup-", dir=file.parent) as folder:
            draft = _draft(home, Path(folder))
            _check_place(home, file, replace)
            draft.replace(file)
    except (OSError, sqlite3.Error) as error:
        raise PenchantError(f"{file} was not written: {describe_with_path(error)}") from None


def _draft(home: Home, folder: Path) -> Path:
    data = home.paths.data
    config, database, draft = (folder / name for name in (CONFIG, DATABASE, "draft"))
    uploads = sorted(filter(Path.is_file, (data / UPLOADS).rglob("*")))
    # At least this much. It may be the daemon's disk too, which is better not filled.
    check_room(folder.parent, sum(one.stat().st_size for one in (data / DATABASE, *uploads)))
    copy_database(data / DATABASE, database)
    config.write_bytes(home.paths.config.read_bytes())
    members = {CONFIG: config, DATABASE: database}
    members |= {path.relative_to(data).as_posix(): path for path in uploads}
    pack(draft, home.store.get(Counter.IDENTITY), data.resolve(), members)
    return draft


def _check_place(home: Home, file: Path, replace: bool) -> None:
    if not file.parent.is_dir():
        raise PenchantError(f"there is no folder {file.parent}")
    if not file.exists():
        return
    # Merely opening one of the database's files would drop this process's locks on it.
    is_database = file.parent == home.paths.data.resolve() and file.name.startswith(DATABASE)
    if is_database or not (file.is_file() and begins_as_backup(file)):
        raise PenchantError(f"{file} is there already, and is no backup; choose another name")
    if home_of(file) not in (None, home.store.get(Counter.IDENTITY)):
        raise PenchantError(
            f"{file} is a backup of another home, or of this one before its database was lost; "
            "`penchant restore` brings it back. To back up, choose another name"
        )
    if not replace:
        raise PenchantError(f"{file} is there already; choose another name, or add --replace")
