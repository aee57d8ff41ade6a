"""Where to submit a draft."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from penchant.home import Home
from penchant.operations.expertise.collection import Evidence, evidence_of, require_documents
from penchant.operations.expertise.panorama import Panorama, panorama
from penchant_filters.experts.calls import Call, read_calls
from penchant_filters.experts.venues import Fit, fits
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.sources.base import expanded
from penchant_profiles.text.analyser import spellings, vector_of
from penchant_profiles.text.terms import Indices

_EVIDENCE = 3
_CALL_WORDS = 6

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Venue:
    name: str
    score: float
    reasons: list[str]
    evidence: list[Evidence]


class Suggestion(NamedTuple):
    name: str
    score: float
    reasons: list[str]
    keys: Indices
    """Of its papers among the nearest, best first."""


def venues(
    home: Home, draft: Document, limit: int, table: Path | None = None, *, is_exact: bool = False
) -> list[Venue]:
    """`table` holds calls for papers and impact figures, in place of the config's.
    For `is_exact`, see `panorama`."""
    view = panorama(home, is_exact=is_exact)
    if not table and not home.config.people.venues:
        require_documents(home, view.catalogue)
    return [
        Venue(one.name, one.score, one.reasons, evidence_of(home, one.keys, _EVIDENCE))
        for one in suggestions(view, draft, limit, table)
    ]


def suggestions(
    view: Panorama, draft: Document, limit: int, table: Path | None = None
) -> list[Suggestion]:
    texts, calls = view.texts, _calls_in(table or view.home.config.people.venues)
    if not calls and not any(texts.catalogue.venues):
        raise PenchantError(
            "no document of the collection names its venue; add a bibliography that does, "
            "or give calls for papers with --calls"
        )
    if not (vector := vector_of(draft)).word_count:
        raise PenchantError("the draft has no words to go by")
    found, nearest = fits(texts, vector, calls, now := time.time(), limit)
    keys, stored = texts.catalogue.keys, view.home.store.documents
    return [
        Suggestion(fit.name, fit.score, list(_reasons(fit, draft, nearest, now)), keys[fit.rows])
        for fit in found
        if fit.call or stored.sizes(keys[fit.rows].tolist())  # or it was deleted since the census
    ]


def _calls_in(table: Path | str | None) -> list[Call]:
    if not table:
        return []
    path = expanded(str(table))
    try:
        return read_calls(path, lambda complaint: log.warning("%s: %s", path, complaint))
    except (OSError, PenchantError) as error:
        raise PenchantError(f"{path}: {describe(error)}") from None


def _reasons(fit: Fit, draft: Document, nearest: int, now: float) -> Iterator[str]:
    if len(fit.rows):
        yield f"{len(fit.rows)} of the {nearest} nearest papers"
    if words := fit.call_words[:_CALL_WORDS]:
        spelled = spellings(draft, words)
        yield f"its call names {', '.join(spelled[word] for word in words)}"
    if fit.call and (deadline := fit.call.deadline):
        day = time.strftime("%F", time.gmtime(deadline))
        yield f"deadline {day}" if fit.call.is_open(now) else f"its deadline, {day}, has passed"
    if fit.impact is not None:
        yield f"impact {fit.impact:g}"
