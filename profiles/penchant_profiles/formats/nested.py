"""Values deep in JSON where any level may be null, absent or a list."""

from collections.abc import Iterator
from typing import Any

from penchant_profiles.formats.csl import without_markup


def all_at(value: Any, *path: str) -> Iterator[Any]:
    """Every value at the end of the path. Lists on the way are gone through."""
    if isinstance(value, list):
        for item in value:
            yield from all_at(item, *path)
    elif path and isinstance(value, dict):
        yield from all_at(value.get(path[0]), *path[1:])
    elif not path and value is not None:
        yield value


def text_at(value: Any, *path: str) -> str:
    """The first, as plain text; empty if there is none."""
    return without_markup(next((one for one in all_at(value, *path) if type(one) is not dict), ""))
