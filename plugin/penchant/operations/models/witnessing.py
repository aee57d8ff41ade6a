"""The evidence for one term: the user's documents that use it, and how common it is elsewhere."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.store.holdings import held
from penchant_filters.search.parsing import parse_query
from penchant_filters.search.snippets import Highlighted, highlighted, snippet
from penchant_profiles.document import Document
from penchant_profiles.text.analyser import own_words
from penchant_profiles.text.terms import look_up

_SEARCHED_CHARACTERS = 200_000


class Witness(NamedTuple):
    key: int
    document: Document
    title: Highlighted
    snippet: Highlighted


class Rates(NamedTuple):
    """A term's share of all words."""

    own: float
    in_mail: float
    in_index: float


def present(home: Home, keys: Sequence[int]) -> list[int]:
    kept = held(home.store.database, keys, home.config.feeding("profile"))
    return [key for key in keys if key in kept]


def witnesses(home: Home, term: str, keys: Sequence[int]) -> list[Witness]:
    """A snippet is of the user's own words, never of what a mail quotes."""
    query = parse_query(as_phrase(term))
    return [
        Witness(
            key,
            document,
            highlighted(" ".join(document.heading[:300].split()), query),
            snippet(own_words(document)[1][:_SEARCHED_CHARACTERS], query),
        )
        for key, document in home.store.documents.read(keys)
    ]


def as_phrase(term: str) -> str:
    return '"{}"'.format(term.replace('"', " "))


def rates_of(home: Home, term: int, shares: dict[str, float]) -> Rates | None:
    """The user's is by the sources with these shares, since in the blend a pin would raise it."""
    if not (snapshot := home.snapshots.current()):
        return None
    ids, own, elsewhere = np.array([term], np.uint64), 0.0, (0.0, 0.0)
    for name in (*shares, BLEND):
        if name in snapshot.summary.arms:
            model = snapshot.model(name)
            rate, in_mail, in_index = (
                float(look_up(model.ids, column, ids)[0])
                for column in (model.probability, model.in_mail, model.in_index)
            )
            own += shares.get(name, 0) * rate
            elsewhere = (in_mail, in_index) if rate else elsewhere
    return Rates(own, *elsewhere) if own else None
