"""Team-draft interleaving, after Radlinski, Kurup and Joachims (2008)."""

from collections.abc import Sequence
from random import Random


def team_draft(
    first: Sequence[int], second: Sequence[int], chance: Random
) -> dict[int, int | None]:
    """Two orders of the same items as one, each with its team: 0, 1, or None where both lists
    begin alike. In each round a coin says who picks first."""
    drafted: dict[int, int | None] = {}
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        drafted[one] = None
    lists = iter(first), iter(second)
    while True:
        for team in chance.sample((0, 1), 2):
            pick = next((item for item in lists[team] if item not in drafted), None)
            if pick is None:
                return drafted
            drafted[pick] = team
