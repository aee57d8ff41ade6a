"""The terms that rose or fell in the user's writing."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.models.corrections import Corrections
from penchant.operations.models.periods import date_of
from penchant.operations.models.profiling import spelled_by
from penchant.operations.models.tallies import Tally
from penchant.store.holdings import held
from penchant_profiles.text.terms import Floats, Indices, Mask, TermIds, look_up

_MOVERS = 40
_STRETCHES = 10, 4  # into how many parts a chart divides the writing before, and lately
_LEAST_DOCUMENTS = 3  # on either side of a comparison
_LEAST_RATIO = 2
_NOTABLE, _CLEAR = 3.84, 10.83  # log-likelihood ratios that chance gives 1 term in 20, and in 1,000


class Mover(NamedTuple):
    text: str
    id: int
    example: int
    before: float
    lately: float
    """Its share of the words, each of which counts once in a document."""
    is_clear: bool
    """Unlikely to be chance."""
    by_period: list[int]


class Period(NamedTuple):
    name: str
    documents: int
    words: int


class Change(NamedTuple):
    since: str
    before: int
    lately: int
    """How many dated documents there are."""
    rose: list[Mover]
    fell: list[Mover]
    periods: list[Period]
    """Stretches of equally many documents, so that none is empty."""
    earlier: int
    """How many of them lie before."""


def change_over(
    home: Home, snapshot: Snapshot, terms: TermIds, tally: Tally, times: Floats, span: float
) -> Change | None:
    """The span counts back from the newest document, so that an old archive works too."""
    since = float(np.nanmax(times)) - span
    sides: list[Mask] = [times <= since, times > since]
    before, lately = (int(side.sum()) for side in sides)
    # Against words, not documents, or every term would fall when someone turns from papers to mail.
    totals = np.array([[tally.sizes[side].sum()] for side in sides], np.int64)
    if min(before, lately) < _LEAST_DOCUMENTS or not totals.all():
        return None
    counts = np.array(
        [np.bincount(tally.terms[side[tally.documents]], minlength=len(terms)) for side in sides]
    )
    rates, surprise = counts / totals, log_likelihood_ratios(counts, totals)
    blend = snapshot.model(BLEND)
    examples = look_up(blend.ids, blend.examples.astype(np.float64), terms, -1).astype(np.int64)

    earlier, later = (
        np.array_split(np.flatnonzero(side)[np.argsort(times[side])], min(count, int(side.sum())))
        for side, count in zip(sides, _STRETCHES, strict=True)
    )
    periods = [
        Period(f"from {date_of(times[some[0]])}", len(some), int(tally.sizes[some].sum()))
        for some in earlier + later
    ]

    def by_period(row: int) -> list[int]:
        documents = tally.documents[tally.rows_of(row)]
        return [int(np.isin(some, documents).sum()) for some in earlier + later]

    def movers(more: int) -> list[Mover]:
        is_moved = (rates[more] >= _LEAST_RATIO * rates[1 - more]) & (counts[more] > 1)
        rows = np.flatnonzero(is_moved & (surprise >= _NOTABLE))
        # Of terms that always come together, the one that says most.
        weights = look_up(blend.ids, blend.salience, terms[rows])
        rows = rows[np.lexsort((-weights, -surprise[rows]))[:_MOVERS]]
        found = list(zip(terms[rows].tolist(), examples[rows].tolist(), strict=True))
        spelled = spelled_by(home, found) | snapshot.summary.pins
        return [
            Mover(
                spelled[term],
                term,
                example,
                rates[0, row],
                rates[1, row],
                surprise[row] >= _CLEAR,
                by_period(row),
            )
            for row, (term, example) in zip(rows.tolist(), found, strict=True)
            if term in spelled
        ]

    return Change(date_of(since), before, lately, movers(1), movers(0), periods, len(earlier))


def log_likelihood_ratios(counts: Indices, totals: Indices) -> Floats:
    """Dunning's G² for each column: whether the rows' shares of their totals differ."""
    rate = counts.sum(axis=0) / totals.sum()
    observed = np.concatenate([counts, totals - counts])
    expected = np.concatenate([totals * rate, totals * (1 - rate)])
    ratios = np.divide(observed, expected, out=np.ones(expected.shape), where=observed > 0)
    result: Floats = 2 * (observed * np.log(ratios)).sum(axis=0)
    return result


def standing(home: Home, languages: Collection[str], change: Change, count: int) -> Change:
    """Less what has been banned or deleted since, and terms that only repeat another."""
    corrections = Corrections(home, languages)
    examples = [one.example for one in change.rose + change.fell]
    present = held(home.store.database, examples, home.config.feeding("profile"))

    def is_there(one: Mover) -> bool:
        is_pinned = corrections.pin_of(one.text) is not None
        return is_pinned or (one.example in present and not corrections.is_banned(one.text))

    def shown(movers: Iterable[Mover]) -> list[Mover]:
        kept: list[Mover] = []
        for one in movers:
            words = set(one.text.split())
            is_new = not any(
                words <= others or words >= others
                for others in (set(other.text.split()) for other in kept)
            )
            if is_new and is_there(one):
                kept.append(one)
        return kept[:count]

    return change._replace(rose=shown(change.rose), fell=shown(change.fell))
