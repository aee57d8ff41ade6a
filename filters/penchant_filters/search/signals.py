"""The signals by which matches are reordered, and how much each may count."""

from enum import StrEnum
from typing import NamedTuple


class Signal(StrEnum):
    QUERY = "query"
    PROFILE = "profile"
    LIKE_OPENED = "like opened"
    RECENCY = "recency"
    OPENED = "opened"
    OPENED_FOR_QUERY = "opened for query"


type Weights = dict[Signal, float]

RANGES = {  # least, default, most
    Signal.QUERY: (1.0, 1.0, 1.0),
    Signal.PROFILE: (0.3, 1.2, 2.0),
    Signal.LIKE_OPENED: (0.0, 0.8, 1.2),
    Signal.RECENCY: (-0.5, 0.0, 1.5),
    Signal.OPENED: (0.0, 0.5, 2.0),
    Signal.OPENED_FOR_QUERY: (3.0, 4.0, 6.0),
}
DEFAULT_WEIGHTS: Weights = {signal: default for signal, (_, default, _) in RANGES.items()}


class Page(NamedTuple):
    """The hits that the user chose among, the opened one first."""

    ranks: list[int]
    signals: dict[Signal, list[float]]
