"""Where this user's settings and data are."""

import os
from pathlib import Path

import platformdirs

PRIVATE_MARKER = ".penchant-skip"
"""No folder with this file in it is read. Penchant puts one in its own."""


def config_folder() -> Path:
    return _chosen() or platformdirs.user_config_path("penchant", appauthor=False)


def data_folder() -> Path:
    return _chosen() or platformdirs.user_data_path("penchant", appauthor=False)


def _chosen() -> Path | None:
    folder = os.environ.get("PENCHANT_HOME")
    return Path(folder).expanduser().absolute() if folder else None
