"""A backup's file: a zip of a manifest, the config, the database and the uploads."""

import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from penchant.operations.sources import uploads
from penchant_profiles.errors import PenchantError, UnreadableError
from penchant_profiles.formats.zipped import ZIP_DAMAGE, open_member

CONFIG, DATABASE, UPLOADS = "config.toml", "penchant.db", uploads.FOLDER
FORMAT = 1

_MANIFEST = "penchant-backup.json"
_MAX_MANIFEST_BYTES = 50_000_000
_FIRST_NAME_AT = 30  # in any zip
_DAMAGE = (*ZIP_DAMAGE, KeyError, OverflowError, msgspec.DecodeError)


class _Format(msgspec.Struct):
    format: int


class Manifest(_Format):
    made: float
    home: int
    """The database's identity, which a restore keeps."""
    data: str
    """The data folder that it was made of."""
    files: dict[str, float]
    """When each was last changed, which is the date of some documents."""


def pack(file: Path, home: int, data: Path, members: Mapping[str, Path]) -> None:
    changed = {name: path.stat().st_mtime for name, path in members.items()}
    manifest = Manifest(FORMAT, time.time(), home, str(data), changed)
    file.touch(0o600)
    with file.open("wb") as stream:
        with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
            zipped.writestr(_MANIFEST, msgspec.json.encode(manifest))
            for name, path in members.items():
                zipped.write(path, name)
        stream.flush()
        os.fsync(stream.fileno())


def begins_as_backup(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(100).startswith(_MANIFEST.encode(), _FIRST_NAME_AT)


def home_of(file: Path) -> int | None:
    """None if the backup is damaged."""
    try:
        with ZipFile(file) as zipped:
            return _manifest(zipped).home
    except UnreadableError as error:
        raise PenchantError(f"{file} {error}") from None
    except _DAMAGE:
        return None


def check_room(folder: Path, size: int) -> None:
    if size > shutil.disk_usage(folder).free:
        raise PenchantError(f"{folder} has no room for {size / 1e6:,.1f} MB")


def unpack(file: Path, folder: Path) -> Manifest:
    """Every member's checksum is checked on the way."""
    try:
        with ZipFile(file) as zipped:
            manifest = _manifest(zipped)
            if not zipped.getinfo(DATABASE).file_size:  # SQLite would take it for a new one
                raise UnreadableError("holds an empty database")
            size = sum(zipped.getinfo(name).file_size for name in manifest.files)
            check_room(folder.parent, size)
            for name, changed in manifest.files.items():
                _extract(zipped, name, folder / name, changed)
            return manifest
    except UnreadableError as error:
        raise PenchantError(f"{file} {error}") from None
    except _DAMAGE:
        cause = "is cut short or damaged" if begins_as_backup(file) else "is not a Penchant backup"
        raise PenchantError(f"{file} {cause}") from None


def _manifest(zipped: ZipFile) -> Manifest:
    if any(one.header_offset < 0 for one in zipped.infolist()):
        raise BadZipFile  # which zipfile would report as a failure of the disk
    with open_member(zipped, zipped.getinfo(_MANIFEST)) as member:
        text = member.read(_MAX_MANIFEST_BYTES)
    if (found := msgspec.json.decode(text, type=_Format).format) > FORMAT:
        raise UnreadableError(
            f"has format {found} and this Penchant reads up to {FORMAT}; upgrade Penchant"
        )
    manifest = msgspec.json.decode(text, type=Manifest)
    if {name for name in manifest.files if not _is_upload(name)} != {CONFIG, DATABASE}:
        raise UnreadableError("does not hold the files of a Penchant backup")
    return manifest


def _is_upload(name: str) -> bool:
    return name.startswith(f"{UPLOADS}/") and ".." not in PureWindowsPath(name).parts


def _extract(zipped: ZipFile, name: str, path: Path, changed: float) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    with open_member(zipped, zipped.getinfo(name)) as member, path.open("wb") as stream:
        shutil.copyfileobj(member, stream)
        stream.flush()
        os.fsync(stream.fileno())
    os.utime(path, (changed, changed))
