"""One person's topics over time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penchant.operations.expertise.panorama import Panorama
from penchant_profiles.text.terms import Indices

_TOPICS = 8
_MOST_BARS = 40
_LEAST_BARS = 6


@dataclass(frozen=True, slots=True)
class Strand:
    id: int
    label: str
    documents: int
    counts: list[int]
    """For each period. An undated document is in none."""


@dataclass(frozen=True, slots=True)
class Timeline:
    periods: list[str]
    """Months for a short career, or else years. The first takes in all that is earlier."""
    totals: list[int]
    strands: list[Strand]


def timeline(view: Panorama, person: int) -> Timeline:
    """Of their leading topics, as `penchant topics --person` has them."""
    rows, catalogue = view.people.rows_of(person), view.catalogue
    dated = rows[~np.isnan(catalogue.written[rows])]
    months = catalogue.written[dated].astype("datetime64[s]").astype("datetime64[M]")
    periods, places = _periods(months, bool(catalogue.is_mail[rows].all()))
    keys, strands = catalogue.keys[rows], []
    if mined := view.mined:
        leading = mined.topics.profile(keys).topics[:_TOPICS].tolist()
        for topic, spellings in mined.spellings(leading).items():
            theirs = mined.topics.documents(topic, keys)
            counts = np.bincount(places[np.isin(catalogue.keys[dated], theirs)], None, len(periods))
            topic_id = int(mined.topics.ids[topic])
            strands.append(Strand(topic_id, spellings[0], len(theirs), counts.tolist()))
    return Timeline(periods, np.bincount(places, None, len(periods)).tolist(), strands)


def writings(view: Panorama, person: int, strand: str = "") -> Indices:
    """All of their documents or those of one strand, the newest first."""
    rows = view.people.rows_of(person)
    if strand:
        if not (mined := view.mined) or (topic := mined.topics.find(strand)) is None:
            return rows[:0]
        rows = rows[np.isin(view.catalogue.keys[rows], mined.topics.uses(topic)[0])]
    return rows[np.argsort(-view.catalogue.written[rows], kind="stable")]


def _periods(months: NDArray[np.datetime64], has_months: bool) -> tuple[list[str], Indices]:
    """With the place of each date among them. Many a paper has only a year."""
    if not len(months):
        return [], np.zeros(0, np.int64)
    is_short = has_months and np.ptp(months).astype(int) < _MOST_BARS
    dates = months if is_short else months.astype("datetime64[Y]")
    count = np.clip(np.ptp(dates).astype(int) + 1, _LEAST_BARS, _MOST_BARS)
    periods = dates.max() - np.arange(count)[::-1].astype(np.ptp(dates).dtype)
    labels = list(map(str, periods))
    if dates.min() < periods[0]:
        labels[0] = f"to {labels[0]}"
    return labels, np.searchsorted(periods, dates)
