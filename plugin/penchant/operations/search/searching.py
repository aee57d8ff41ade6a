"""Personalised search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np

from penchant.home import Home
from penchant.operations.models.choosing import require_model
from penchant.operations.search.interleaving import Draft, interleave
from penchant.operations.search.places import keys_in
from penchant.operations.search.ranking import Ranking, note_click, plain_ranking, rank_matches
from penchant.store.store import Counter
from penchant_filters.score import Reason, Score
from penchant_filters.search.engine import DamagedIndexError, require_engine
from penchant_filters.search.matching import Matches
from penchant_filters.search.parsing import Context, parse_query
from penchant_filters.search.query import Query
from penchant_filters.search.snippets import Highlighted, highlighted, snippet
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Floats, Indices

_T = TypeVar("_T")
_BATCH = 50
_PAGE = 10


@dataclass(frozen=True, slots=True)
class Hit:
    rank: int
    place: int
    """Among the matches and their ranking."""
    document: Document
    score: Score
    signals: dict[str, float]
    """What adds up to the score."""
    title: Highlighted
    snippet: Highlighted
    sources: tuple[str, ...]
    messages: int
    """How many of its thread's messages match. This is the best of them."""


class Results:
    """Every match of one query, ranked, with a thread as one hit."""

    def __init__(
        self,
        home: Home,
        query: Query,
        matches: Matches,
        ranking: Ranking,
        draft: Draft | None = None,
    ) -> None:
        self._home, self._draft = home, draft
        self.query, self.matches, self.ranking = query, matches, ranking
        self._scores = ranking.scores
        self._verdicts: dict[int, bool] = {}

    @property
    def total(self) -> int | None:
        """None while it would take reading many documents to tell, as for a common phrase."""
        unsure = np.flatnonzero(~self.matches.is_sure)
        if len(unsure) - len(self._verdicts) > 4 * _BATCH:
            return None
        threads = self.matches.threads
        confirmed = [place for place, _ in self._confirmed(unsure)]
        return len(np.unique(np.concatenate([threads[self.matches.is_sure], threads[confirmed]])))

    def hits(self, limit: int, offset: int = 0) -> list[Hit]:
        best = islice(self.in_order(), offset, offset + limit)
        return [self._hit(rank, *one) for rank, one in enumerate(best, offset + 1)]

    def plain_ranks(self, hits: Sequence[Hit]) -> dict[int, int]:
        """By each hit's rank, the one that its thread has without personalisation."""
        matches = self.matches
        order = matches.order(matches.scores)
        wanted = {int(matches.threads[hit.place]): hit.rank for hit in hits}
        ranks: dict[int, int] = {}
        passed: set[int] = set()
        for place, thread in zip(order.tolist(), matches.threads[order].tolist(), strict=True):
            if len(ranks) == len(wanted):
                break
            if matches.is_sure[place] or any(self._confirmed(np.array([place]))):
                passed.add(thread)
                if thread in wanted:
                    ranks.setdefault(wanted[thread], len(passed))
        return ranks

    def note_opened(self, hit: Hit) -> None:
        """Later searches learn that it was preferred to the hits around it."""
        around = islice(self.in_order(), max(hit.rank - _PAGE, 0), max(hit.rank, _PAGE))
        passed = [place for place, _ in around if place != hit.place]
        note_click(self._home, self.query, self.matches, self.ranking, hit.place, passed)
        if self._draft:
            self._draft.credit(self._home, int(self.matches.threads[hit.place]))

    def in_order(self) -> Iterator[tuple[int, Document]]:
        """The place and the document of each hit."""
        matches, shown = self.matches, set[int]()
        for places in _best_first(matches, self._scores):
            places = places[~np.isin(matches.threads[places], list(shown))]
            for place, document in self._confirmed(places):
                if (thread := int(matches.threads[place])) not in shown:
                    shown.add(thread)
                    yield place, document

    def _confirmed(self, places: Indices) -> Iterator[tuple[int, Document]]:
        """Less what has been deleted, since the index can be a moment behind."""
        by_key = dict(zip(self.matches.keys[places].tolist(), places.tolist(), strict=True))
        for key, document in self._home.store.documents.read(by_key):
            if not self.matches.is_sure[place := by_key[key]] and place not in self._verdicts:
                self._verdicts[place] = self.matches.confirms(place, document)
            if self._verdicts.get(place, True):
                yield place, document

    def _hit(self, rank: int, place: int, document: Document) -> Hit:
        matches = self.matches
        relevance = Reason("query", " ".join(self.query.words), float(matches.scores[place]))
        reasons = relevance, *self.ranking.reasons(place, document)
        locations = self._home.store.documents.locations(int(matches.keys[place]))
        in_thread = matches.threads == matches.threads[place]
        confirmed = self._confirmed(np.flatnonzero(in_thread & ~matches.is_sure))
        return Hit(
            rank,
            place,
            document,
            Score(float(self._scores[place]), reasons),
            {name: float(part[place]) for name, part in self.ranking.parts.items()},
            highlighted(" ".join(document.heading.split()), self.query),
            snippet(document.text, self.query),
            tuple(dict.fromkeys(one.source for one in locations)),
            int((in_thread & matches.is_sure).sum()) + sum(1 for _ in confirmed),
        )


def search(home: Home, text: str, *, profile: str | None = None, plain: bool = False) -> Results:
    """A query of filters alone, such as `from:ann`, lists the newest first."""
    if profile:
        require_model(home, profile)
    query = parse_query(text, Context(home.config.me, partial(keys_in, home)))
    matches = asking_index(home, lambda: home.index.matches(query))
    if plain or not query.wanted:
        return Results(home, query, matches, plain_ranking(matches.scores))
    ranking = rank_matches(home, query, matches, profile)
    draft = None if profile else interleave(home, query, matches, ranking)
    return Results(home, query, matches, draft.ranking if draft else ranking, draft)


def asking_index(home: Home, ask: Callable[[], _T]) -> _T:
    """An index that is damaged, deleted or another engine's is rebuilt first, since half of one
    would give wrong answers."""
    require_engine(engine := home.config.search.engine)
    for tried in range(5):  # another search that met the same damage may start it again
        job = "catch-up"
        try:
            # The writer has the last word on the engine: it may have read later settings.
            if not home.store.get(Counter.REBUILDING) and (tried or home.index.name == engine):
                answer = ask()
                if not home.store.get(Counter.REBUILDING):
                    return answer
        except DamagedIndexError:
            job = "catch-up" if home.store.get(Counter.REBUILDING) else "reindex"
        from penchant.operations.jobs import Job, request  # filelock is slow to import

        request(home, Job(job))
    raise PenchantError("the search index keeps being rebuilt; `penchant status` may tell why")


def _best_first(matches: Matches, scores: Floats) -> Iterator[Indices]:
    """Places in growing batches, so that a first page does not sort every match."""
    left, size = np.arange(len(scores)), _BATCH
    while len(left):
        bar = np.partition(scores[left], -size)[-size] if len(left) > size else -np.inf
        is_next = scores[left] >= bar
        best, left = left[is_next], left[~is_next]
        best = best[matches.order(scores, best)]
        for start in range(0, len(best), size):
            yield best[start : start + size]
        size *= 4
