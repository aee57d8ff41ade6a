"""What goes with a topic, a person, a group or a document: Saffron's three lists, as numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from weakref import WeakKeyDictionary

import numpy as np

from penchant.operations.expertise.experts import (
    PARTIAL,
    by_votes,
    ranking,
    require_short,
    require_words,
)
from penchant.operations.expertise.panorama import Panorama
from penchant.operations.expertise.short_words import uses_if_read
from penchant_filters.experts.short_words import short_words
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Floats, Indices, Mask

_NONE = np.zeros(0, np.int64)
_TELLING_TOPICS = 20


@dataclass(frozen=True, slots=True)
class Lists:
    """Each has the best first."""

    topics: Indices
    people: Indices
    documents: Indices
    topic_counts: Indices | None = None
    """For every topic, how many of the documents have it, if they are someone's."""
    person_counts: Indices | None = None
    """For every person, how many documents tie them to the choice."""
    subtopics: int | None = None
    """If a topic is chosen, how many of the first topics lie below it. The rest are related."""
    is_pending: bool = False
    """People are still being looked for."""
    remarks: list[str] = field(default_factory=list)
    votes: Floats | None = None
    """For every document, how much it counted for its authors, if a topic is chosen."""


_last = WeakKeyDictionary[Panorama, tuple[object, Lists]]()


def _remembered[T](choose: Callable[[Panorama, T], Lists]) -> Callable[[Panorama, T], Lists]:
    """Each turn of a column's page, and each letter typed in its search, asks again."""

    @wraps(choose)
    def lists_of(view: Panorama, choice: T) -> Lists:
        asked, lists = _last.get(view, (None, None))
        if not lists or lists.is_pending or asked != (choose, choice):
            _last[view] = (choose, choice), (lists := choose(view, choice))
        return lists

    return lists_of


def opening(view: Panorama) -> Lists:
    """By the sums of their topics' ranks. Until those are known, the busiest and the newest."""
    people = view.people
    return Lists(
        np.arange(len(view.mined.topics)) if view.mined else _NONE,
        _best_first(np.arange(len(people)), view.person_sums if view.atlas else _heard(view)),
        view.document_order,
    )


@_remembered
def of_topic(view: Panorama, phrase: str) -> Lists:
    """The people are those of `penchant experts`, whether the topic was mined or not."""
    require_short(phrase)
    if not len(view.catalogue.keys):
        return opening(view)
    topic, topics, documents, subtopics = None, _NONE, _NONE, None
    if (mined := view.mined) and (topic := mined.topics.find(phrase)) is not None:
        below = mined.topics.narrower(topic)
        topics, subtopics = np.append(below, mined.topics.related(topic)), len(below)
        documents = view.rows_of(mined.topics.documents(topic))
        documents = documents[documents >= 0]
    try:
        require_words(phrase, view.texts)
    except PenchantError as error:
        return Lists(topics, _NONE, documents, subtopics=subtopics, remarks=[str(error)])
    short = None
    if short_words(phrase) and (short := uses_if_read(view, phrase)) is None:
        return Lists(topics, _NONE, documents, subtopics=subtopics, is_pending=True)
    people, everyone = view.people, np.ones(len(view.people), np.bool_)
    found, is_partial = by_votes(view, phrase, short, everyone)
    if topic is None:
        has_it = found.evidence > 0
        if short is None:  # also what credits no one: the user's own mail, and unsigned files
            has_it |= view.texts.holding(phrase)
        documents = _best_first(np.flatnonzero(has_it), found.evidence)
        topics = _profile(view, documents[: 5 * _TELLING_TOPICS])
    return Lists(
        topics,
        ranking(people, found, everyone),
        documents,
        person_counts=_counts(view, found.evidence > 0),
        subtopics=subtopics,
        remarks=[PARTIAL] * is_partial,
        votes=found.evidence,
    )


def evidence(view: Panorama, person: int, phrase: str) -> Indices | None:
    """The documents for which they are listed under a topic. None while they are being read."""
    lists, rows = of_topic(view, phrase), view.people.rows_of(person)
    if lists.votes is None:
        return None if lists.is_pending else _NONE
    return _best_first(rows[lists.votes[rows] > 0], lists.votes)


@_remembered
def of_person(view: Panorama, person: int) -> Lists:
    """The people are those who share their papers and threads."""
    rows, threads = view.people.rows_of(person), view.catalogue.threads
    is_shared = np.isin(threads, threads[rows]) & view.catalogue.is_mail & view.is_heard
    is_shared[rows] = True
    counts = _counts(view, is_shared)
    counts[person] = 0
    others = _best_first(_best_first(np.flatnonzero(counts), view.person_sums), counts)
    return _of_documents(view, rows, others, counts)


@_remembered
def of_group(view: Panorama, name: str) -> Lists:
    members = view.groups[name] if name in view.groups else view.people.group(name)
    is_member = view.people.mask(members)
    ranked = _best_first(np.flatnonzero(is_member), view.person_sums)
    lists = _of_documents(view, view.people.rows_of_any(is_member), ranked)
    if strangers := view.strangers(name):
        lists.remarks.append(f"These fit no one, or several people: {'; '.join(strangers)}")
    return lists


def of_document(view: Panorama, row: int) -> Lists:
    """The documents are those that share its leading topics, the rarer the better."""
    topics, likeness = _profile(view, np.array([row])), np.zeros(len(view.catalogue.keys) + 1)
    for topic in topics[:_TELLING_TOPICS].tolist():
        assert view.mined
        keys, frequencies = view.mined.topics.uses(topic)
        rarity = np.log1p(len(likeness) / len(keys))
        likeness[view.rows_of(keys.astype(np.int64))] += np.log1p(frequencies) * rarity**2
    likeness[[row, -1]] = 0
    similar = _best_first(np.flatnonzero(likeness), likeness)
    return Lists(topics, np.array(view.authors_of(row), np.int64), similar)


def _of_documents(
    view: Panorama, rows: Indices, people: Indices, counts: Indices | None = None
) -> Lists:
    is_theirs = np.zeros(len(view.catalogue.keys), np.bool_)
    is_theirs[rows] = True
    documents = view.document_order[is_theirs[view.document_order]]
    if not view.mined:
        return Lists(_NONE, people, documents, person_counts=counts)
    profile = view.mined.topics.profile(view.catalogue.keys[rows])
    return Lists(profile.topics, people, documents, profile.counts, counts)


def _profile(view: Panorama, rows: Indices) -> Indices:
    return view.mined.topics.profile(view.catalogue.keys[rows]).topics if view.mined else _NONE


def _heard(view: Panorama) -> Indices:
    return _counts(view, view.is_heard)


def _counts(view: Panorama, is_wanted: Mask) -> Indices:
    return np.bincount(view.people.authorships(is_wanted)[1], minlength=len(view.people))


def _best_first(items: Indices, scores: Floats | Indices) -> Indices:
    ranked: Indices = items[np.argsort(-scores[items], kind="stable")]
    return ranked
