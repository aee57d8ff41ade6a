"""A paper as one source lists it."""

from typing import NamedTuple


class Listing(NamedTuple):
    source: str
    key: int
    title: str
    size: int
    written: float | None
    is_paper: bool
    """An entry of a profile counts as one only if a paper has its title."""
