"""Where this user's settings and data are."""

import os
from pathlib import Path
lazy from tempfile import mkstemp

import platformdirs

PRIVATE_MARKER = ".penchant-skip"
"""No folder with this file in it is read. Penchant puts one in its own."""


def config_folder() -> Path:
    return _chosen() or platformdirs.user_config_path("penchant", appauthor=False)


def data_folder() -> Path:
    return _chosen() or platformdirs.user_data_path("penchant", appauthor=False)


def write_privately(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    handle, draft = mkstemp(dir=path.parent)  # with mode 600
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _chosen() -> Path | None:
    folder = os.environ.get("PENCHANT_HOME")
    return Path(folder).expanduser().absolute() if folder else None
