"""Where and when the user wrote their terms."""

import time
from dataclasses import dataclass

import numpy as np

from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.models.backgrounds import background_for
from penchant.operations.models.corrections import Corrections, languages_of
from penchant.operations.models.movers import Change, Mover, Period, change_over
from penchant.operations.models.periods import periods_of
from penchant.operations.models.portrait import listed_rows
from penchant.operations.models.profiling import best_rows
from penchant.operations.models.tallies import tally_of
from penchant_filters.mail.policy import DAY
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import Floats, Indices, find, look_up

SPANS = {"month": 30 * DAY, "quarter": 91 * DAY, "year": 365 * DAY, "3 years": 1096 * DAY}
EXAMPLES = 30
"""How many documents are kept to show for a term."""

_CANDIDATES = 5000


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
    tally = tally_of(home, terms, keys, Corrections(home, languages))

    changes = {
        name: change
        for name, span in SPANS.items()
        if dates and (change := change_over(home, snapshot, terms, tally, times, span))
    }
    moved = [one.id for change in changes.values() for one in change.rose + change.fell]
    wanted = np.unique(np.concatenate([np.array(moved, np.uint64), *listed]))
    periods, places = periods_of(times[is_dated]), np.full(len(keys), -1)
    places[is_dated] = periods.places
    background = background_for(home, home.config, languages)
    general = look_up(background.ids, background.probabilities, wanted).tolist()
    is_member = {name: np.isin(keys, some) for name, some in members.items()}

    def by_period(documents: Indices, values: Floats | None = None) -> list[int]:
        sums = np.bincount(np.maximum(places[documents] + 1, 0), values, len(periods.names) + 1)
        return list(map(int, sums[1:]))

    def use(row: int, probability: float) -> Use:
        rows = tally.rows_of(row)
        documents = tally.documents[rows]
        best = documents[np.lexsort((-times[documents], -tally.counts[rows]))[:EXAMPLES]]
        sources = {
            name: n for name, is_in in is_member.items() if (n := int(is_in[documents].sum()))
        }
        return Use(len(documents), sources, by_period(documents), keys[best], probability or None)

    everything = np.arange(len(keys))
    uses = map(use, find(terms, wanted)[1], general, strict=True)
    amounts = by_period(everything), by_period(everything, tally.sizes)
    return History(
        dict(zip(wanted.tolist(), uses, strict=True)),
        changes,
        len(keys),
        len(keys) - len(dates),
        periods.unit,
        list(map(Period, periods.names, *amounts, strict=True)),
        languages,
    )
