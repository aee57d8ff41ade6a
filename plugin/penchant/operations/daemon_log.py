"""The file in which the daemon tells what it does: names of sources, counts and errors."""

import logging
from collections.abc import Collection
from pathlib import Path
lazy from logging.handlers import RotatingFileHandler

from penchant.home import Paths

MAX_BYTES = 1_000_000
_OLDER_FILES = 2


def log_file(paths: Paths) -> Path:
    return paths.data / "daemon.log"


def rotating_handler(paths: Paths) -> logging.Handler:
    return RotatingFileHandler(
        log_file(paths), "a", MAX_BYTES, _OLDER_FILES, "utf-8", delay=True, errors="replace"
    )


def forget_lines(paths: Paths, names: Collection[str], *, whole_log: bool = False) -> None:
    """In place, since a running daemon keeps the file open."""
    subjects = {f"{name}:".encode() for name in names}
    for file in paths.data.glob(f"{log_file(paths).name}*"):
        lines = [] if whole_log else file.read_bytes().splitlines(keepends=True)
        # A line begins with a date, a time and its subject.
        file.write_bytes(b"".join(one for one in lines if subjects.isdisjoint(one.split()[2:3])))
