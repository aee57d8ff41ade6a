"""A home that stays open for long, while other processes change it."""

import threading
from pathlib import Path

from penchant.home import Home, Paths


class LiveHome:
    """Thread-safe."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._lock = threading.Lock()
        self._settings = _content(paths.config)
        self._home = Home(paths)
        self._database = _inode(paths)

    def current(self) -> Home:
        """With the latest config."""
        with self._lock:
            settings = _content(self._paths.config)
            if _inode(self._paths) != self._database:  # the home was wiped and made anew
                self._home = Home(self._paths)
                self._database = _inode(self._paths)
            elif settings != self._settings:
                self._home.reload()
            self._settings = settings
            return self._home

    def close(self) -> None:
        with self._lock:
            self._home.__exit__()


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _inode(paths: Paths) -> int | None:
    database = paths.data / "penchant.db"
    return database.stat().st_ino if database.exists() else None
