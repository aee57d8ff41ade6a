"""What was measured at each size, and whether it grows faster than it may."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

# Allowances for noise: a cost per item may rise by this factor from one size to the next ...
PER_ITEM = 1.5
# ... and a cost that should be level by this factor and so many seconds, over all the sizes.
LEVEL, LEVEL_SECONDS = 2, 0.25


class Figure(NamedTuple):
    name: str
    value: float
    unit: str = "s"
    megabytes: float = 0
    bound: float = math.inf
    is_level: bool = False  # or else it may grow with the number of items


def faults(by_size):
    """Of one figure, given for each size in rising order."""
    for size, figure in by_size.items():
        if figure.value > figure.bound:
            yield f"above {figure.bound:g} {figure.unit} at {size:,}"
    (_, first), *_ = pairs = list(by_size.items())
    for (small, before), (large, after) in pairwise(pairs):
        if after.is_level and after.value > LEVEL * first.value + LEVEL_SECONDS:
            yield f"not level at {large:,}"
        if after.unit != "%" and after.value / large > PER_ITEM * before.value / small:
            yield f"more time per item at {large:,}"
        if before.megabytes and after.megabytes / large > PER_ITEM * before.megabytes / small:
            yield f"more memory per item at {large:,}"


def report(measured):
    """Prints the figures of each size as one table, and returns the names of those at fault."""
    rows, failed = defaultdict(dict), []
    for size, figures in sorted(measured.items()):
        for figure in figures:
            rows[figure.name][size] = figure
    print(f"{'':56}", *(f"{size:>19,}" for size in sorted(measured)))
    for name, by_size in rows.items():
        found = "; ".join(faults(by_size))
        print(f"{name:56}", *(cell(by_size.get(size)) for size in sorted(measured)), "", found)
        if found:
            failed.append(name)
    return failed


def cell(figure):
    if not figure:
        return f"{'-':>19}"
    memory = f"{figure.megabytes:.0f} MB" if figure.megabytes else ""
    return f"{figure.value:8.{3 if figure.unit == 's' else 1}f} {figure.unit:2} {memory:>7}"
