"""Mixes two arms' rankings of a search, and credits the one whose result is opened."""

import time
from dataclasses import replace
from random import Random

import numpy as np
from msgspec import Struct

from penchant.config.settings import UNPERSONALISED
from penchant.experiments.team_draft import team_draft
from penchant.home import Home
from penchant.operations.models.choosing import arm_named
from penchant.operations.search.ranking import Ranking, plain_ranking, rank_matches
from penchant.store.store import Counter
from penchant_filters.search.matching import Matches
from penchant_filters.search.query import Query
from penchant_filters.search.signals import Signal
from penchant_profiles.document import digest

_DEPTH = 500
_ARM_SIGNALS = Signal.QUERY, Signal.PROFILE


class Draft(Struct, frozen=True):
    ranking: Ranking
    arms: tuple[str, ...]
    query: str
    teams: dict[int, int | None]
    """By thread."""

    def credit(self, home: Home, thread: int) -> None:
        if thread in self.teams:
            team = self.teams[thread]
            winner = None if team is None else self.arms[team]
            home.store.duels.add(self.arms, self.query, winner, time.time())


def can_rank(home: Home, arm: str) -> bool:
    snapshot = home.snapshots.current()
    return arm == UNPERSONALISED or bool(snapshot and arm in snapshot.summary.arms)


def interleave(home: Home, query: Query, matches: Matches, usual: Ranking) -> Draft | None:
    """A query always gets the same draft, so that `--open N` opens the hit that was shown.
    The reasons stay the usual ones, and so do not give the teams away."""
    arms = tuple(arm_named(home.config, one) for one in home.config.experiment.interleave)
    if not arms or not all(can_rank(home, arm) for arm in arms):
        return None
    seed = digest(str(home.store.get(Counter.IDENTITY)), *query.words)
    bests = [_best_by_thread(matches, arm_ranking(home, query, matches, arm)) for arm in arms]
    teams = team_draft(list(bests[0]), list(bests[1]), Random(seed))
    scores = usual.scores
    lift = np.zeros(len(scores))
    for rank, (thread, team) in enumerate(teams.items(), 1):
        place = bests[team or 0][thread]
        lift[place] = scores.max() + 1 / rank - scores[place]
    return Draft(replace(usual, parts=usual.parts | {"interleaving": lift}), arms, seed, teams)


def arm_ranking(home: Home, query: Query, matches: Matches, arm: str) -> Ranking:
    """Without what was opened before, for which the profile would get the credit."""
    if arm == UNPERSONALISED:
        return plain_ranking(matches.scores)
    ranking = rank_matches(home, query, matches, arm)
    parts = {one: part for one, part in ranking.parts.items() if one in _ARM_SIGNALS}
    return replace(ranking, parts=parts)


def _best_by_thread(matches: Matches, ranking: Ranking) -> dict[int, int]:
    """The place of each leading thread's best match, best first."""
    best: dict[int, int] = {}
    for place in matches.order(ranking.scores)[:_DEPTH].tolist():
        best.setdefault(int(matches.threads[place]), place)
    return best
