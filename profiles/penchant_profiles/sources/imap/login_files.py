"""Small owner-only files about an account's login, shared by all of Penchant's processes."""

from pathlib import Path

from penchant_profiles.document import digest


def login_file(data: Path, target: str, suffix: str) -> Path:
    """`data` is the data folder of the home that has the account."""
    return data / "logins" / f"{digest(target)}.{suffix}"
