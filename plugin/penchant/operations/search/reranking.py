"""Reorders what another program found."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from penchant.home import Home
from penchant.operations.search.ranking import rank_documents
from penchant_filters.score import Reason
from penchant_filters.search.parsing import MAX_QUERY_LENGTH, parse_query
from penchant_filters.search.query import Query
from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.plain import valid_unicode
from penchant_profiles.text.terms import Floats

MAX_RERANKED = 50_000
"""How many files, JSON objects or matches are read."""
MAX_CHARACTERS = 20_000
"""The most of each that is scored: enough to tell what it is about. Of many, less is."""

_CHARACTERS_IN_ALL = 8_000_000
_LEAST_CHARACTERS = 2000
_DECAY = 0.1


class Reranked:
    """What has no document keeps its rank or, with no `relevance` to give it one, goes last."""

    def __init__(
        self,
        home: Home,
        documents: Sequence[Document | None],
        relevance: Floats | None,
        query: Query,
        profile: str | None,
    ) -> None:
        count = sum(one is not None for one in documents)
        share = max(_CHARACTERS_IN_ALL // max(count, 1), _LEAST_CHARACTERS)
        self._documents = {at: _thinned(one, share) for at, one in enumerate(documents) if one}
        places = np.array(list(self._documents), dtype=np.int64)
        has_text = np.isin(np.arange(len(documents)), places)
        given = has_text.astype(np.float64) if relevance is None else relevance
        self._ranking = rank_documents(
            home, query, list(self._documents.values()), given[places], profile
        )
        self._rows = {place: row for row, place in enumerate(self._documents)}
        self._scores = self._ranking.scores
        order = np.argsort(-given, kind="stable")
        order[has_text[order]] = places[np.argsort(-self._scores, kind="stable")]
        self.order: list[int] = order.tolist()
        """Every place in the input, best first."""

    def score(self, place: int) -> float | None:
        return float(self._scores[self._rows[place]]) if place in self._rows else None

    def reasons(self, place: int) -> tuple[Reason, ...]:
        document = self._documents.get(place)
        return self._ranking.reasons({self._rows[place]: document})[0] if document else ()


def by_order(count: int) -> Floats:
    """Relevance for a ranking that came without scores. It falls as BM25's scores tend to."""
    return np.arange(1, count + 1, dtype=np.float64) ** -_DECAY


def foreign_query(text: str) -> Query:
    """It was written for another program, so nothing in it is a mistake."""
    try:
        return parse_query(text)
    except PenchantError:
        return parse_query(re.sub(r"\W", " ", text[:MAX_QUERY_LENGTH]))


def text_document(title: str, text: str) -> Document:
    return Document(Kind.FILE, "", valid_unicode(title), valid_unicode(text))


def opening_of(title: str, text: str) -> Document | None:
    document = text_document(title[:MAX_CHARACTERS].strip(), text[:MAX_CHARACTERS].strip())
    return document if document.title or document.text else None


def _thinned(document: Document, size: int) -> Document:
    """Lines from all over a file, which may open with a licence. A mail's news is at its top."""
    step = 1 if document.kind is Kind.MAIL else max(len(document.text) // size, 1)
    return replace(document, text="\n".join(document.text.split("\n")[::step])[:size])
