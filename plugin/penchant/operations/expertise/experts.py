"""Who knows a topic."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from penchant.caches.topics import topic_cache
from penchant.home import Home
from penchant.operations.expertise.collection import Evidence, evidence_of, require_documents
from penchant.operations.expertise.hit_counts import counted, public_keys
from penchant.operations.expertise.mining import topic_rank
from penchant.operations.expertise.panorama import Panorama, panorama
from penchant.operations.expertise.people import require_authors
from penchant.operations.expertise.short_words import read_uses
from penchant_filters.experts import paper
from penchant_filters.experts.directory import Directory
from penchant_filters.experts.identities import Byline
from penchant_filters.experts.library import Library, Uses, best
from penchant_filters.experts.relevance import relevance
from penchant_filters.experts.short_words import short_words
from penchant_filters.experts.voting import Tally, tally
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.analyser import own_words
from penchant_profiles.text.terms import Floats, Indices, Mask

MAX_TOPIC_LENGTH = 1000
PARTIAL = "No document has all of these words; this goes by some of them."
_EVIDENCE = 5
_VARIANTS = 4
_QUESTION = re.compile(r"[?？](?!\S*[=\w])")  # not the one in a URL, or in R's ?help

log = logging.getLogger(__name__)


class Factor(StrEnum):
    """What the paper multiplies a topic's rank by."""

    TFIRF = "tfirf"
    YEARS = "years"
    HITS = "hits"


@dataclass(frozen=True, slots=True)
class Expert:
    name: str
    score: float
    evidence: list[Evidence]
    documents: int
    """How many have the topic; the evidence is the best of them."""
    years: list[int]
    """Those that they were written in."""
    known_as: str
    """An ORCID iD, address or id, if there is one."""


def experts(
    home: Home,
    topic: str,
    limit: int,
    factor: Factor | None = None,
    group: str | None = None,
    *,
    is_exact: bool = False,
) -> list[Expert]:
    """With a factor, by the paper's method. For `is_exact`, see `panorama`."""
    require_short(topic)
    view = panorama(home, is_exact=is_exact)
    require_documents(home, view.catalogue)
    require_authors(view.catalogue, people := view.people)
    require_words(topic, view.texts)
    is_wanted = (
        np.ones(len(people), np.bool_) if group is None else people.mask(people.group(group))
    )
    if factor:
        found = _by_paper(view, topic, is_wanted, factor)
    else:
        found, is_partial = by_votes(view, topic, read_uses(view, topic), is_wanted)
        if is_partial:
            log.warning(PARTIAL)
    return list(_ranked(view, found, is_wanted, limit))


def require_short(topic: str) -> None:
    if len(topic) > MAX_TOPIC_LENGTH:
        raise PenchantError(f"a topic can have up to {MAX_TOPIC_LENGTH:,} characters")


def require_words(topic: str, texts: Library) -> None:
    if not texts.readings(topic) and not short_words(topic):
        raise PenchantError(
            f"{topic!r} has no word to look for: very common words are not kept. "
            "Add a word that goes with it"
        )


def by_votes(view: Panorama, topic: str, short: Uses | None, is_wanted: Mask) -> tuple[Tally, bool]:
    """Also tells if the answer goes by only some of the topic's words."""
    texts, people, is_heard = view.texts, view.people, view.is_heard
    spellings = [topic, *(view.mined.variants(topic)[:_VARIANTS] if view.mined else [])]
    found = relevance(texts, spellings, is_heard, short)
    if is_loose := short is not None and not found.is_direct.any():
        found = relevance(texts, spellings, is_heard, None)
    is_partial = bool(found.is_direct.any()) and (is_loose or not found.is_whole)
    may_vote = np.zeros(texts.size, np.bool_)
    may_vote[people.rows_of_any(is_wanted)] = True
    asks = partial(_asks, view.home, texts.catalogue.keys)
    return tally(texts.catalogue, people, found, may_vote & is_heard, asks), is_partial


def ranking(people: Directory, found: Tally, is_wanted: Mask) -> Indices:
    """Those who have evidence, the best first."""
    rows, authors = people.authorships(found.evidence > 0)
    support = np.bincount(authors, found.evidence[rows], len(people)) * is_wanted
    listed = np.flatnonzero(support)
    return listed[np.lexsort((-support[listed], -found.scores[listed]))]


def _asks(home: Home, keys: Indices, rows: Indices) -> Mask:
    mail = home.store.documents.read(keys[rows].tolist())
    asking = [key for key, one in mail if _QUESTION.search("\n".join(own_words(one)))]
    return np.isin(keys[rows], asking)


def _by_paper(view: Panorama, topic: str, is_wanted: Mask, factor: Factor) -> Tally:
    home, texts, people = view.home, view.texts, view.people
    counts = paper.occurrences(texts, topic, read_uses(view, topic)) * view.is_heard
    if factor is Factor.HITS:
        counts *= np.isin(texts.catalogue.keys, _public(home))
        frequencies = paper.frequencies(people, counts) * is_wanted
        factors = _hits(home, topic, people, frequencies, texts.catalogue.named_in(counts > 0))
    elif factor is Factor.YEARS:
        factors = paper.year_counts(texts, people, counts)
    else:
        factors = paper.tf_irf(paper.frequencies(people, counts))
    return Tally(factors * (topic_rank(home, topic) if factors.any() else 1), counts)


def _public(home: Home) -> list[int]:
    if not (keys := public_keys(home)):
        raise PenchantError(
            "hit counts send the topic and its authors' names to OpenAlex, and only those of "
            "public sources. To allow it, set `hit_counts = true` under [topics] in the config, "
            'and name your public sources there: `public = ["NAME"]`'
        )
    return keys


def _hits(
    home: Home, topic: str, people: Directory, frequencies: Floats, public: set[Byline]
) -> Floats:
    """For those who mention it most, how many works in OpenAlex have their name and the phrase."""
    search = {"search": '"{}"'.format(" ".join(topic.replace('"', " ").lower().split()))}
    asked = best(frequencies, home.config.topics.look_ups).tolist()
    # Only what the public documents call them: their mail may know them by another name.
    bylines = ([line for line in people.bylines_of(one) if line in public] for one in asked)
    queries = [search | {"filter": paper.author_filter(theirs)} for theirs in bylines]
    with topic_cache(home.cache) as cache:
        counts, trouble = counted(home.config, cache, {repr(one): one for one in queries})
    if trouble:
        raise PenchantError(f"cannot count hits: {trouble}")
    hits = np.zeros(len(people))
    hits[asked] = [counts[repr(one)] for one in queries]
    return hits


def _ranked(view: Panorama, found: Tally, is_wanted: Mask, limit: int) -> Iterator[Expert]:
    texts, people = view.texts, view.people
    rows, authors = people.authorships(found.evidence > 0)
    order = np.lexsort((-texts.catalogue.keys[rows], -found.evidence[rows], authors))
    rows, authors = rows[order], authors[order]
    years, keys = texts.catalogue.years(rows), texts.catalogue.keys[rows]
    for person in ranking(people, found, is_wanted)[:limit].tolist():
        theirs = slice(*np.searchsorted(authors, [person, person + 1]))
        if not (evidence := evidence_of(view.home, keys[theirs], _EVIDENCE)):
            continue  # deleted since the census
        yield Expert(
            people.name_of(person),
            float(found.scores[person]),
            evidence,
            len(keys[theirs]),
            sorted(set(years[theirs].tolist()) - {0}),
            people.mark_of(person),
        )
