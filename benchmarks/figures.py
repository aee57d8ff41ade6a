"""What was measured at each size, and whether it grows faster than it may."""

import math
import traceback
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

# Allowances for noise: a cost per item may rise by this factor from one size to the next ...
PER_ITEM = 1.5
# ... and a cost that should be level by this factor and so many seconds, over all the sizes.
LEVEL, LEVEL_SECONDS = 2, 0.25
_GROWING = {"value": "cost", "megabytes": "memory", "first": "cost of the first"}


class Figure(NamedTuple):
    name: str
    value: float
    unit: str = "s"
    megabytes: float = 0
    first: float = 0  # the seconds of a first try, where the value is that of later ones
    bound: float = math.inf
    is_level: bool = False  # or else it may grow with the number of items


def failure(name):
    """For an exception's handler: a long run goes on, and fails at its end."""
    traceback.print_exc()
    return Figure(name, math.nan)


def faults(by_size):
    """Of one figure, given for each size in rising order."""
    for size, figure in by_size.items():
        if math.isnan(figure.value):
            yield f"failed at {size:,}"
        if figure.value > figure.bound:
            yield f"above {figure.bound:g} {figure.unit} at {size:,}"
    (_, first), *_ = pairs = list(by_size.items())
    for (small, before), (large, after) in pairwise(pairs):
        if after.is_level and after.value > LEVEL * first.value + LEVEL_SECONDS:
            yield f"not level at {large:,}"
        for part, what in _GROWING.items():
            was, now = getattr(before, part), getattr(after, part)
            if (
                was
                and after.unit != "%"
                and now / large > PER_ITEM * was / small
                and not after.is_level
            ):
                yield f"more {what} per item at {large:,}"


def report(measured):
    """Prints the figures of each size as one table, and returns the names of those at fault."""
    rows, failed = defaultdict(dict), []
    for size, figures in sorted(measured.items()):
        for figure in figures:
            rows[figure.name][size] = figure
    print("Beside a time is its peak private memory or, in brackets, the first try's seconds.")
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
    beside = f"({figure.first:.2f})" if figure.first else memory
    return f"{figure.value:8.{3 if figure.unit == 's' else 1}f} {figure.unit:2} {beside:>7}"
