"""Who knows a topic."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from penchant.caches.topics import topic_cache
from penchant.home import Home
from penchant.operations.expertise.collection import Evidence, evidence_of, library, required_census
from penchant.operations.expertise.hit_counts import counted, public_keys
from penchant.operations.expertise.mining import topic_rank, variants
from penchant.operations.expertise.people import required_directory
from penchant_filters.experts import paper
from penchant_filters.experts.directory import Directory
from penchant_filters.experts.identities import Byline
from penchant_filters.experts.library import Library, Uses, best
from penchant_filters.experts.relevance import relevance
from penchant_filters.experts.short_words import short_uses, short_words
from penchant_filters.experts.voting import Tally, heard, tally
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
    home: Home, topic: str, limit: int, factor: Factor | None = None, group: str | None = None
) -> list[Expert]:
    """With a factor, by the paper's method."""
    require_short(topic)
    census = required_census(home)
    people, texts = required_directory(home, census), library(home, census.catalogue)
    require_words(topic, texts)
    is_wanted = np.ones(len(people), np.bool_)
    if group is not None:
        is_wanted = np.isin(np.arange(len(people)), people.group(group))
    is_heard = heard(texts.catalogue, people, home.config.me)
    if factor:
        found = _by_paper(home, topic, texts, people, is_heard, is_wanted, factor)
    else:
        spellings, short = [topic, *variants(home, topic)], _short_uses(home, topic, texts)
        found, is_partial = by_votes(home, spellings, short, texts, people, is_heard, is_wanted)
        if is_partial:
            log.warning(PARTIAL)
    return list(_ranked(home, texts, people, found, is_wanted, limit))


def require_short(topic: str) -> None:
    if len(topic) > MAX_TOPIC_LENGTH:
        raise PenchantError(f"a topic can have up to {MAX_TOPIC_LENGTH:,} characters")


def require_words(topic: str, texts: Library) -> None:
    if not texts.readings(topic) and not short_words(topic):
        raise PenchantError(
            f"{topic!r} has no word to look for: very common words are not kept. "
            "Add a word that goes with it"
        )


def by_votes(
    home: Home,
    spellings: Sequence[str],
    short: Uses | None,
    texts: Library,
    people: Directory,
    is_heard: Mask,
    is_wanted: Mask,
) -> tuple[Tally, bool]:
    """The topic is the first spelling. Also tells if the answer goes by only some of its words."""
    spellings = spellings[: 1 + _VARIANTS]
    found = relevance(texts, spellings, is_heard, short)
    if is_loose := short is not None and not found.is_direct.any():
        found = relevance(texts, spellings, is_heard, None)
    is_partial = bool(found.is_direct.any()) and (is_loose or not found.is_whole)
    may_vote = np.zeros(texts.size, np.bool_)
    may_vote[people.rows[is_wanted[people.authors]]] = True
    asks = partial(_asks, home, texts.catalogue.keys)
    return tally(texts.catalogue, people, found, may_vote & is_heard, asks), is_partial


def ranking(people: Directory, found: Tally, is_wanted: Mask) -> Indices:
    """Those who have evidence, the best first."""
    rows, authors = people.authorships(found.evidence > 0)
    support = np.bincount(authors, found.evidence[rows], len(people)) * is_wanted
    listed = np.flatnonzero(support)
    return listed[np.lexsort((-support[listed], -found.scores[listed]))]


def keys_to_read(topic: str, texts: Library) -> Indices:
    """For its letters and numbers, the documents that have its other words: for "R" alone, all."""
    holding = [texts.holding_all(phrase) for phrase in texts.readings(topic)]
    keys = texts.catalogue.keys
    return keys[np.unique(np.concatenate(holding))] if holding else keys


def read_short_words(home: Home, topic: str, keys: Indices) -> Uses:
    """With keys in place of rows."""
    return short_uses(short_words(topic), home.store.documents.read(keys.tolist()))


def by_row(texts: Library, by_key: Uses) -> Uses:
    rows = texts.catalogue.rows_of(by_key.rows)
    return Uses(rows[rows >= 0], by_key.in_text[rows >= 0], by_key.in_title[rows >= 0])


def _short_uses(home: Home, topic: str, texts: Library) -> Uses | None:
    if not short_words(topic):
        return None
    return by_row(texts, read_short_words(home, topic, keys_to_read(topic, texts)))


def _asks(home: Home, keys: Indices, rows: Indices) -> Mask:
    mail = home.store.documents.read(keys[rows].tolist())
    asking = [key for key, one in mail if _QUESTION.search("\n".join(own_words(one)))]
    return np.isin(keys[rows], asking)


def _by_paper(
    home: Home,
    topic: str,
    texts: Library,
    people: Directory,
    is_heard: Mask,
    is_wanted: Mask,
    factor: Factor,
) -> Tally:
    counts = paper.occurrences(texts, topic, _short_uses(home, topic, texts)) * is_heard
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


def _ranked(
    home: Home, texts: Library, people: Directory, found: Tally, is_wanted: Mask, limit: int
) -> Iterator[Expert]:
    rows, authors = people.authorships(found.evidence > 0)
    order = np.lexsort((-texts.catalogue.keys[rows], -found.evidence[rows], authors))
    rows, authors = rows[order], authors[order]
    years, keys = texts.catalogue.years(rows), texts.catalogue.keys[rows]
    for person in ranking(people, found, is_wanted)[:limit].tolist():
        theirs = slice(*np.searchsorted(authors, [person, person + 1]))
        yield Expert(
            people.name_of(person),
            float(found.scores[person]),
            evidence_of(home, keys[theirs], _EVIDENCE),
            len(keys[theirs]),
            sorted(set(years[theirs].tolist()) - {0}),
            people.mark_of(person),
        )
