"""Stored documents as vectors, and as bags of terms."""

from collections.abc import Collection, Iterator
from itertools import islice

from penchant.home import Home
from penchant_profiles.text.analyser import Vector, vectors_of
from penchant_profiles.text.bags import Bags, Run, bags_among
from penchant_profiles.text.terms import TermIds

_BATCH = 200
_KEPT_ROWS = 2_000_000  # 80 MB


def vectors_for(home: Home, keys: Collection[int]) -> dict[int, Vector]:
    """From the cache, or from the text for those that the indexer has yet to reach."""
    vectors = home.vectors.read(keys)
    missing = home.store.documents.read([key for key in keys if key not in vectors])
    while some := dict(islice(missing, _BATCH)):
        vectors |= zip(some, vectors_of(some.values()), strict=True)
    return {key: vectors[key] for key in keys if key in vectors}


class Bagged:
    """Analysed documents' bags, with some terms only. A fit goes through them twice."""

    def __init__(self, home: Home, terms: TermIds, *, is_worth_keeping: bool) -> None:
        self._home, self.terms = home, terms
        self._kept: dict[tuple[int, ...], Bags] = {}
        self._room = _KEPT_ROWS * is_worth_keeping

    def batches(self, keys: list[int]) -> Iterator[tuple[tuple[int, ...], Bags]]:
        for batch in self._home.vectors.batches(keys):
            if (bags := self._kept.get(its_keys := tuple(batch))) is None:
                bags = bags_among(Run.of(list(batch.values())), self.terms)
                if len(bags.ids) <= self._room:
                    self._kept[its_keys], self._room = bags, self._room - len(bags.ids)
            yield its_keys, bags
