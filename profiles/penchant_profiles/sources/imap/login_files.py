"""Small owner-only files about an account's login, shared by all of Penchant's processes."""

import os
from pathlib import Path
from tempfile import mkstemp

from penchant_profiles.document import digest


def login_file(data: Path, target: str, suffix: str) -> Path:
    """`data` is the data folder of the home that has the account."""
    return data / "logins" / f"{digest(target)}.{suffix}"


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
