"""Which of the user's documents use which terms."""

from typing import NamedTuple

import numpy as np

from penchant.home import Home
from penchant.operations.models.corrections import Corrections
from penchant_profiles.model.cleaning import without_phrases, without_signatures
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.terms import Floats, Indices, TermIds, find


class Tally(NamedTuple):
    """One row for each term of each document, both as places in their lists."""

    terms: Indices
    documents: Indices
    counts: Floats
    sizes: Floats
    """For each document, how many different words it has."""

    def rows_of(self, term: int) -> slice:
        return slice(*np.searchsorted(self.terms, [term, term + 1]))


def tally_of(home: Home, terms: TermIds, keys: Indices, corrections: Corrections) -> Tally:
    """Ordered by term."""
    mail = np.array(home.store.documents.mail(), np.int64)
    parts, sizes = (
        [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))],
        np.zeros(len(keys)),
    )
    for batch in home.vectors.batches(keys.tolist()):
        run = without_phrases(Run.of(list(batch.values())), corrections.banned)
        bags = bags_of(without_signatures(run, np.isin(list(batch), mail)))
        is_wanted, rows = find(terms, bags.ids)
        places = np.searchsorted(keys, list(batch))
        parts.append((rows, places[bags.documents[is_wanted]], bags.counts[is_wanted]))
        sizes[places] = np.bincount(bags.documents[bags.lengths == 1], minlength=len(batch))
    rows, documents, counts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(rows, kind="stable")
    return Tally(rows[order], documents[order], counts[order], sizes)
