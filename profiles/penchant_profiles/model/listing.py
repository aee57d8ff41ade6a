"""A paper as one source lists it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from penchant_profiles.document import Person


class Listing(NamedTuple):
    source: str
    key: int
    title: str
    size: int
    written: float | None
    is_paper: bool
    """An entry of a profile counts as one only if a paper has its title."""
    people: Callable[[], Sequence[Person]] = tuple
    """Asked for only if another listing has the title."""
