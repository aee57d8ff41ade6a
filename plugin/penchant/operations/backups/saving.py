"""Writes all that cannot be rebuilt to one file. Logins, tokens and caches stay behind."""

from pathlib import Path
from tempfile import TemporaryDirectory

from penchant.home import Home
from penchant.operations.backups.archive import CONFIG, DATABASE, UPLOADS, begins_as_backup, pack
from penchant.store.copies import copy_database
from penchant_profiles.errors import PenchantError


def back_up(home: Home, file: Path, *, replace: bool = False) -> None:
    """The file appears whole or not at all."""
    file, data = file.resolve(), home.paths.data
    _check_place(file, replace)
    # Beside the file, so that what a crash leaves is no copy of deleted text inside the home.
    with TemporaryDirectory(prefix=".penchant-backup-", dir=file.parent) as folder:
        config, database, draft = (Path(folder, name) for name in (CONFIG, DATABASE, "draft"))
        copy_database(data / DATABASE, database)
        config.write_bytes(home.paths.config.read_bytes())
        uploads = sorted(filter(Path.is_file, (data / UPLOADS).rglob("*")))
        members = {path.relative_to(data).as_posix(): path for path in uploads}
        pack(draft, data.resolve(), {CONFIG: config, DATABASE: database, **members})
        _check_place(file, replace)
        draft.replace(file)


def _check_place(file: Path, replace: bool) -> None:
    if not file.parent.is_dir():
        raise PenchantError(f"there is no folder {file.parent}")
    if file.exists() and not (file.is_file() and begins_as_backup(file)):
        raise PenchantError(f"{file} is there already, and is no backup; choose another name")
    if file.exists() and not replace:
        raise PenchantError(f"{file} is there already; choose another name, or add --replace")
