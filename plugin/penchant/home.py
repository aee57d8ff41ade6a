"""One user's Penchant: where its files are, and the open handles on them."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Self

from penchant.config.settings import Config, read_config
from penchant.store.store import Counter, Store
from penchant_profiles.text.version import analyser_version
from penchant_profiles.user_folders import PRIVATE_MARKER, config_folder, data_folder
lazy from penchant.caches.snapshot import Snapshots
lazy from penchant.caches.vectors import Vectors
lazy from penchant_filters.search.engine import Engine
lazy from penchant_filters.search.index import Index

CACHE_PREFIX = "penchant-analyser-"


@dataclass(frozen=True, slots=True)
class Paths:
    config: Path
    data: Path

    @classmethod
    def within(cls, folder: Path) -> Self:
        folder = folder.expanduser().absolute()
        return cls(folder / "config.toml", folder)

    @classmethod
    def default(cls) -> Self:
        return cls(config_folder() / "config.toml", data_folder())

    @property
    def restoring(self) -> Path:
        """Where a backup is unpacked. What a crash leaves there is private text."""
        return self.data / ".restoring"


class Home:
    """Safe to share between threads. The caches need numpy, so they are imported on first use."""

    def __init__(self, paths: Paths, config: Config | None = None) -> None:
        self.paths = paths
        self.config = config or read_config(paths.config)
        if not (marker := paths.data / PRIVATE_MARKER).exists():
            paths.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            paths.data.chmod(0o700)
            marker.touch()
        self.store = Store(paths.data / "penchant.db")
        # Another analyser, or another database with the same keys, gets caches of its own.
        name = f"{CACHE_PREFIX}{analyser_version()}-{self.store.get(Counter.IDENTITY):x}"
        self.cache = paths.data / "cache" / name
        self._vectors: Vectors | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close_caches()
        self.store.database.close()

    def reload(self) -> None:
        self.config = read_config(self.paths.config)

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.cache / "models")

    @property
    def vectors(self) -> Vectors:
        with self._opening:
            if not self._vectors or self._vectors.is_deleted():
                self.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._vectors = Vectors(self.cache / "vectors.db")
            return self._vectors

    @cached_property
    def index(self) -> Engine:
        return Index(self.cache / "index")

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder from which files can be renamed into the caches."""
        (self.cache / "staging").mkdir(parents=True, exist_ok=True)
        folder = Path(mkdtemp(dir=self.cache / "staging"))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def close_caches(self) -> None:
        if index := vars(self).pop("index", None):
            index.close()
        vectors, self._vectors = self._vectors, None
        if vectors:
            vectors.database.close()
