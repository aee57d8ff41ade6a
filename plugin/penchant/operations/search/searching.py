"""Personalised search."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
from msgspec import Struct

from penchant.home import Home
from penchant.operations.models.choosing import require_model
from penchant.operations.search.interleaving import Draft, interleave
from penchant.operations.search.places import keys_in
from penchant.operations.search.ranking import (
    Ranking,
    Reasons,
    note_click,
    plain_ranking,
    rank_matches,
)
from penchant.store.store import Counter
from penchant_filters.score import Reason, Score
from penchant_filters.search.engine import DamagedIndexError, require_engine
from penchant_filters.search.matching import Matches
from penchant_filters.search.parsing import Context, parse_query
from penchant_filters.search.query import Query
from penchant_filters.search.snippets import Highlighted, highlighted, snippet
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Floats, Indices, Mask, is_among
lazy from penchant.operations.jobs import Job, request

_BATCH = 25
_PAGE = 10
_PATIENCE = 200  # how many documents are read to work out a figure


class Hit(Struct, frozen=True):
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
        self._is_match, self._is_unsure = matches.is_sure.copy(), ~matches.is_sure

    @property
    def total(self) -> int | None:
        """None while it would take reading many documents to tell, as for a common phrase."""
        if np.count_nonzero(self._is_unsure) > _PATIENCE:
            return None
        self._check(np.flatnonzero(self._is_unsure))
        return int(np.count_nonzero(self._threads_of(self._is_match)))

    def hits(self, limit: int, offset: int = 0) -> list[Hit]:
        best, hits = islice(self.in_order(), offset, offset + limit), list[Hit]()
        while some := dict(islice(best, _PAGE)):
            for (place, document), why in zip(
                some.items(), self.ranking.reasons(some), strict=True
            ):
                hits.append(self._hit(offset + len(hits) + 1, place, document, why))
        return hits

    def plain_ranks(self, hits: Sequence[Hit], patience: float = _PATIENCE) -> dict[int, int]:
        """By each hit's rank, the one that its thread has without personalisation. Those are left
        out for which more documents than `patience` would have to be read."""
        matches, ranks = self.matches, {}
        threads = [np.flatnonzero(self._in_thread(hit.place)) for hit in hits]
        bests = np.array([one[matches.order(matches.scores, one)[0]] for one in threads], np.int64)
        for at in matches.order(matches.scores, bests).tolist():
            is_ahead = matches.ahead_of(matches.scores, bests[at])
            if (unsure := np.flatnonzero(is_ahead & self._is_unsure)).size:
                is_counted = self._threads_of(is_ahead & self._is_match)
                unsure = unsure[~is_counted[matches.threads[unsure]]]
                if (patience := patience - len(unsure)) < 0:
                    break
                self._check(unsure)
            ahead = self._threads_of(is_ahead & self._is_match)
            ranks[hits[at].rank] = int(np.count_nonzero(ahead)) + 1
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
            places = places[self._is_match[places] | self._is_unsure[places]]
            places = places[~is_among(matches.threads[places], shown)]
            for place, document in self._confirmed(places):
                if (thread := int(matches.threads[place])) not in shown:
                    shown.add(thread)
                    yield place, document

    def _confirmed(self, places: Indices) -> Iterator[tuple[int, Document]]:
        """Less what has been deleted, since the index can be a moment behind."""
        by_key = dict(zip(self.matches.keys[places].tolist(), places.tolist(), strict=True))
        for key, document in self._home.store.documents.read(by_key):
            if self._is_unsure[place := by_key[key]]:
                self._is_match[place] = self.matches.confirms(place, document)
                self._is_unsure[place] = False
            if self._is_match[place]:
                yield place, document

    def _check(self, unsure: Indices) -> None:
        if len(unsure):
            deque(self._confirmed(unsure), maxlen=0)

    def _in_thread(self, place: int) -> Mask:
        """Its matches."""
        in_thread: Mask = self.matches.threads == self.matches.threads[place]
        self._check(np.flatnonzero(in_thread & self._is_unsure))
        return in_thread & self._is_match

    def _threads_of(self, places: Mask) -> Mask:
        """For each thread, whether it has any of the places."""
        has = np.zeros(self.matches.threads.max(initial=0) + 1, dtype=bool)
        has[self.matches.threads.compress(places)] = True
        return has

    def _hit(self, rank: int, place: int, document: Document, reasons: Reasons) -> Hit:
        matches = self.matches
        relevance = Reason("query", " ".join(self.query.words), float(matches.scores[place]))
        locations = self._home.store.documents.locations(int(matches.keys[place]))
        return Hit(
            rank,
            place,
            document,
            Score(float(self._scores[place]), (relevance, *reasons)),
            {name: float(part[place]) for name, part in self.ranking.parts.items()},
            highlighted(" ".join(document.heading.split()), self.query),
            snippet(document.text, self.query),
            tuple(dict.fromkeys(one.source for one in locations)),
            int(np.count_nonzero(self._in_thread(place))),
        )


def search(home: Home, text: str, *, profile: str | None = None, plain: bool = False) -> Results:
    """A query of filters alone, such as `from:ann`, lists the newest first."""
    if profile:
        require_model(home, profile)
    query = parse_query(text, Context(home.config.me, partial(keys_in, home)))
    matches = asking_index(home, lambda: home.index.matches(query))
    if plain or not query.wanted:
        return Results(home, query, matches, plain_ranking(matches.scores))
    if home.store.get(Counter.MODEL) and not home.snapshots.current():
        request(home, Job.CATCH_UP)  # the models were lost, and the index was whole again first
    ranking = rank_matches(home, query, matches, profile)
    draft = None if profile else interleave(home, query, matches, ranking)
    return Results(home, query, matches, draft.ranking if draft else ranking, draft)


def asking_index[T](home: Home, ask: Callable[[], T]) -> T:
    """An index that is damaged, deleted or another engine's is rebuilt first, since half of one
    would give wrong answers."""
    require_engine(engine := home.config.search.engine)
    for tried in range(5):  # another search that met the same damage may start it again
        must_start_again = False
        try:
            born = home.index.born
            # The writer has the last word on the engine: it may have read later settings.
            if not home.store.get(Counter.REBUILDING) and (tried or home.index.name == engine):
                answer = ask()
                if home.index.born == born:
                    return answer
        except DamagedIndexError:
            must_start_again = not home.store.get(Counter.REBUILDING)
        request(home, Job.REINDEX if must_start_again else Job.CATCH_UP)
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
