"""Where and when the user wrote their terms, and which of them rose or fell."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.models.corrections import Corrections, languages_of
from penchant.operations.models.modelling import listed_frequencies
from penchant.operations.models.periods import periods_of
from penchant.operations.models.portrait import listed_rows
from penchant.operations.models.profiling import best_rows, spelled_by
from penchant.store.holdings import held
from penchant_filters.mail.policy import DAY
from penchant_profiles.model.cleaning import without_phrases, without_signatures
from penchant_profiles.text.background import background_for
from penchant_profiles.text.bags import Run, bags_of
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import Floats, Indices, Mask, TermIds, find, look_up

SPANS = {"month": 30 * DAY, "quarter": 91 * DAY, "year": 365 * DAY, "3 years": 1096 * DAY}
EXAMPLES = 30
"""How many documents are kept to show for a term."""

_CANDIDATES = 5000
_MOVERS = 40
_LEAST_DOCUMENTS = 3  # on either side of a comparison
_LEAST_RATIO = 2
_NOTABLE, _CLEAR = 3.84, 10.83  # log-likelihood ratios that chance gives 1 term in 20, and in 1,000


@dataclass(frozen=True, slots=True)
class Use:
    """One term in the user's own documents."""

    count: int
    by_source: dict[str, int]
    by_period: list[int]
    keys: Indices
    """Those that use it most, and of equals the newest."""
    general: float | None
    """Its probability in general language, which is known for listed words only."""


class Mover(NamedTuple):
    text: str
    id: int
    example: int
    before: float
    lately: float
    """Its share of the words, each of which counts once in a document."""
    is_clear: bool
    """Unlikely to be chance."""


class Period(NamedTuple):
    name: str
    documents: int
    words: int


class Change(NamedTuple):
    since: float
    before: int
    lately: int
    """How many dated documents there are."""
    rose: list[Mover]
    fell: list[Mover]


@dataclass(frozen=True, slots=True)
class History:
    uses: dict[int, Use]
    """Of the terms of the portrait, and of the movers."""
    changes: dict[str, Change]
    """By those of the spans that have documents enough on both sides."""
    documents: int
    undated: int
    unit: str
    periods: list[Period]
    languages: set[str]

    def mover(self, text: str) -> Mover | None:
        movers = (one for change in self.changes.values() for one in change.rose + change.fell)
        return next((one for one in movers if one.text == text), None)


class _Hits(NamedTuple):
    """One row for each term of each document, both as places in their lists."""

    terms: Indices
    documents: Indices
    counts: Floats
    sizes: Floats
    """For each document, how many different words it has."""


def trace(home: Home) -> History | None:
    """Goes through all of the user's own writing."""
    snapshot = home.snapshots.current()
    if not snapshot or not snapshot.has_profile:
        return None
    members = {name: snapshot.taste(name).keys for name in snapshot.summary.sources}
    keys = np.unique(np.concatenate([np.zeros(0, np.int64), *members.values()]))
    dates = home.store.documents.dates(keys.tolist(), time.time())
    times = np.array([dates.get(key, np.nan) for key in keys.tolist()])
    is_dated, languages = ~np.isnan(times), {FALLBACK, *languages_of(home, keys.tolist())}
    listed = [snapshot.model(arm).ids[rows] for arm, rows in listed_rows(snapshot).items()]
    blend = snapshot.model(BLEND)
    terms = np.unique(np.concatenate([blend.ids[best_rows(blend, _CANDIDATES)], *listed]))
    hits = _hits(home, terms, keys, Corrections(home, languages))

    changes = {
        name: change
        for name, span in SPANS.items()
        if dates and (change := _change(home, snapshot, terms, hits, times, span))
    }
    moved = [one.id for change in changes.values() for one in change.rose + change.fell]
    wanted = np.unique(np.concatenate([np.array(moved, np.uint64), *listed]))
    periods, places = periods_of(times[is_dated]), np.full(len(keys), -1)
    places[is_dated] = periods.places
    background = background_for(languages, listed_frequencies(home.config))
    general = look_up(background.ids, background.probabilities, wanted).tolist()
    is_member = {name: np.isin(keys, some) for name, some in members.items()}

    def by_period(documents: Indices, values: Floats | None = None) -> list[int]:
        sums = np.bincount(np.maximum(places[documents] + 1, 0), values, len(periods.names) + 1)
        return list(map(int, sums[1:]))

    def use(row: int, probability: float) -> Use:
        rows = slice(*np.searchsorted(hits.terms, [row, row + 1]))
        documents = hits.documents[rows]
        best = documents[np.lexsort((-times[documents], -hits.counts[rows]))[:EXAMPLES]]
        sources = {
            name: n for name, is_in in is_member.items() if (n := int(is_in[documents].sum()))
        }
        return Use(len(documents), sources, by_period(documents), keys[best], probability or None)

    everything = np.arange(len(keys))
    return History(
        dict(zip(wanted.tolist(), map(use, find(terms, wanted)[1], general), strict=True)),
        changes,
        len(keys),
        len(keys) - len(dates),
        periods.unit,
        list(map(Period, periods.names, by_period(everything), by_period(everything, hits.sizes))),
        languages,
    )


def standing(home: Home, history: History, change: Change, count: int) -> Change:
    """Less what has been banned or deleted since, and terms that only repeat another."""
    corrections = Corrections(home, history.languages)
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


def _hits(home: Home, terms: TermIds, keys: Indices, corrections: Corrections) -> _Hits:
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
    return _Hits(rows[order], documents[order], counts[order], sizes)


def _change(
    home: Home, snapshot: Snapshot, terms: TermIds, hits: _Hits, times: Floats, span: float
) -> Change | None:
    """The span counts back from the newest document, so that an old archive works too."""
    since = float(np.nanmax(times)) - span
    sides: list[Mask] = [times <= since, times > since]
    before, lately = (int(side.sum()) for side in sides)
    # Against words, not documents, or every term would fall when someone turns from papers to mail.
    totals = np.array([[hits.sizes[side].sum()] for side in sides], np.int64)
    if min(before, lately) < _LEAST_DOCUMENTS or not totals.all():
        return None
    counts = np.array(
        [np.bincount(hits.terms[side[hits.documents]], minlength=len(terms)) for side in sides]
    )
    rates, surprise = counts / totals, log_likelihood_ratios(counts, totals)
    blend = snapshot.model(BLEND)
    examples = look_up(blend.ids, blend.examples.astype(np.float64), terms, -1).astype(np.int64)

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
                spelled[term], term, example, rates[0, row], rates[1, row], surprise[row] >= _CLEAR
            )
            for row, (term, example) in zip(rows, found, strict=True)
            if term in spelled
        ]

    return Change(since, before, lately, movers(1), movers(0))


def log_likelihood_ratios(counts: Indices, totals: Indices) -> Floats:
    """Dunning's G² for each column: whether the rows' shares of their totals differ."""
    rate = counts.sum(axis=0) / totals.sum()
    observed = np.concatenate([counts, totals - counts])
    expected = np.concatenate([totals * rate, totals * (1 - rate)])
    ratios = np.divide(observed, expected, out=np.ones(expected.shape), where=observed > 0)
    result: Floats = 2 * (observed * np.log(ratios)).sum(axis=0)
    return result
