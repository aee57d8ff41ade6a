"""Where a draft would fit: its nearest papers vote for their venues, and calls add to that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from penchant_filters.experts.calls import Call
from penchant_filters.experts.library import Library, best
from penchant_filters.experts.relevance import bm25, leading_words
from penchant_filters.experts.venue_names import series, series_keys
from penchant_profiles.document import Document, Kind
from penchant_profiles.text.analyser import Vector, vector_of
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats, Indices, WordIds

_WORDS = 80
_NEIGHBOURS = 800
_SHARPNESS = 2
_HALF_LIFE_YEARS = 4
_CALL_WEIGHT = 0.5
_IMPACT_POWER = 0.25


@dataclass(frozen=True, slots=True)
class Fit:
    name: str
    score: float
    rows: Indices
    """Of its papers among the nearest, best first."""
    call: Call | None
    call_words: list[int]
    """The draft's words that the call has, weightiest first."""
    impact: float | None


def fits(
    library: Library, draft: Vector, calls: Sequence[Call], now: float, limit: int
) -> tuple[list[Fit], int]:
    """Also tells how many papers were the nearest."""
    catalogue = library.catalogue
    written = [*catalogue.venues, *(call.venue for call in calls)]
    keys, venues = np.unique(series_keys(written), return_inverse=True)
    has_venue = (keys != "")[venues[catalogue.venue_places]]
    similarity = bm25(library, *leading_words(library, [draft], np.ones(1), _WORDS)) * has_venue
    rows = best(similarity, _NEIGHBOURS)
    votes = similarity[rows] ** _SHARPNESS * 0.5 ** (catalogue.ages(rows) / _HALF_LIFE_YEARS)
    voted = venues[catalogue.venue_places[rows]]
    scores = sum_by(voted, votes / votes.sum(), len(keys))
    announced = list(zip(venues[len(catalogue.venues) :].tolist(), calls, strict=True))
    chosen = _best_calls(library, draft, announced, now)
    for venue, (likeness, _, _) in chosen.items():
        scores[venue] += _CALL_WEIGHT * likeness
    impacts = {venue: call.impact for venue, call in announced if call.impact is not None}
    scores *= _impact_factors(impacts, len(keys))
    found = []
    for venue in best(scores, limit).tolist():
        theirs, (_, call, words) = rows[voted == venue], chosen.get(venue, (0, None, []))
        name = call.venue if call else series(written[catalogue.venue_places[theirs[0]]])
        found.append(Fit(name, float(scores[venue]), theirs, call, words, impacts.get(venue)))
    return found, len(rows)


def _best_calls(
    library: Library, draft: Vector, calls: Sequence[tuple[int, Call]], now: float
) -> dict[int, tuple[float, Call, list[int]]]:
    """For each venue: the cosine of its likest open call, that call, and the words in common."""
    words, weights = _unit(library, draft)
    chosen: dict[int, tuple[float, Call, list[int]]] = {}
    for venue, call in sorted(calls, key=lambda pair: pair[1].deadline or np.inf):
        likeness, common = 0.0, []
        if call.text and call.is_open(now):
            theirs, their_weights = _unit(
                library, vector_of(Document(Kind.FILE, "", "", call.text))
            )
            both, mine, its = np.intersect1d(words, theirs, return_indices=True)
            products = weights[mine] * their_weights[its]
            likeness, common = float(products.sum()), both[np.argsort(-products)].tolist()
        if venue not in chosen or likeness >= chosen[venue][0]:
            chosen[venue] = likeness, call, common
    return chosen


def _unit(library: Library, vector: Vector) -> tuple[WordIds, Floats]:
    return leading_words(library, [vector], np.ones(1), len(vector.words))


def _impact_factors(impacts: Mapping[int, float], size: int) -> Floats:
    """Gentle, since fit comes first. A venue without a figure counts as a middling one."""
    factors = np.ones(size)
    if impacts:
        figures = np.array(list(impacts.values()))
        factors[list(impacts)] = ((1 + figures) / (1 + median(impacts.values()))) ** _IMPACT_POWER
    return factors
