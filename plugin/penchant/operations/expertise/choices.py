"""What goes with a topic, a person, a group or a document: Saffron's three lists, as numbers."""

from dataclasses import dataclass, field

import numpy as np

from penchant.operations.expertise.background import Reading
from penchant.operations.expertise.experts import (
    PARTIAL,
    by_votes,
    ranking,
    require_short,
    require_words,
)
from penchant.operations.expertise.panorama import Panorama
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

    def evidence_among(self, rows: Indices) -> Indices:
        """Those that have the chosen topic, as it was mined or by its words."""
        has_it = np.isin(rows, self.documents)
        if self.votes is None:
            return rows[has_it]
        return _best_first(rows[has_it | (self.votes[rows] > 0)], self.votes)


def opening(view: Panorama) -> Lists:
    """By the sums of their topics' ranks. Until those are known, the busiest and the newest."""
    people = view.people
    return Lists(
        np.arange(len(view.mined.topics)) if view.mined else _NONE,
        _best_first(np.arange(len(people)), view.person_sums if view.atlas else _heard(view)),
        _best_first(np.arange(len(view.catalogue.keys))[::-1], view.document_sums),
    )


def of_topic(view: Panorama, phrase: str, reading: Reading) -> Lists:
    """The people are those of `penchant experts`, whether the topic was mined or not."""
    require_short(phrase)
    topic, topics, documents, subtopics = None, _NONE, _NONE, None
    if (mined := view.mined) and (topic := mined.topics.find(phrase)) is not None:
        below = mined.topics.narrower(topic)
        topics, subtopics = np.append(below, mined.topics.related(topic)), len(below)
        documents = _rows(view, mined.topics.documents(topic))
    try:
        require_words(phrase, view.texts)
    except PenchantError as error:
        return Lists(topics, _NONE, documents, subtopics=subtopics, remarks=[str(error)])
    short = None
    if short_words(phrase) and (short := reading.short_uses(view, phrase)) is None:
        return Lists(topics, _NONE, documents, subtopics=subtopics, is_pending=True)
    people, everyone = view.people, np.ones(len(view.people), np.bool_)
    spellings = [phrase, *(mined.variants(phrase) if mined else [])]
    found, is_partial = by_votes(
        view.home, spellings, short, view.texts, people, view.is_heard, everyone
    )
    if topic is None:
        documents = _best_first(np.flatnonzero(found.evidence > 0), found.evidence)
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


def of_person(view: Panorama, person: int) -> Lists:
    """The people are those who share their papers and threads."""
    rows, threads = view.people.rows_of(person), view.catalogue.threads
    is_shared = np.isin(threads, threads[rows]) & view.catalogue.is_mail & view.is_heard
    is_shared[rows] = True
    counts = _counts(view, is_shared)
    counts[person] = 0
    others = _best_first(_best_first(np.flatnonzero(counts), view.person_sums), counts)
    return _of_documents(view, rows, others, counts)


def of_group(view: Panorama, name: str) -> Lists:
    members = view.groups[name] if name in view.groups else view.people.group(name)
    is_member = np.isin(np.arange(len(view.people)), list(members))
    rows = np.flatnonzero(np.bincount(view.people.rows[is_member[view.people.authors]]))
    lists = _of_documents(view, rows, _best_first(np.flatnonzero(is_member), view.person_sums))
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
    keys = view.catalogue.keys[rows].tolist()
    return Lists(
        _profile(view, rows),
        people,
        _best_first(rows[::-1], view.document_sums),
        view.mined.topics.document_counts(keys) if view.mined else None,
        counts,
    )


def _profile(view: Panorama, rows: Indices) -> Indices:
    return view.mined.topics.profile(view.catalogue.keys[rows].tolist())[0] if view.mined else _NONE


def _heard(view: Panorama) -> Indices:
    return _counts(view, view.is_heard)


def _counts(view: Panorama, is_wanted: Mask) -> Indices:
    return np.bincount(view.people.authorships(is_wanted)[1], minlength=len(view.people))


def _rows(view: Panorama, keys: list[int]) -> Indices:
    rows = view.rows_of(np.array(keys, np.int64))
    return rows[rows >= 0]


def _best_first(items: Indices, scores: Floats | Indices) -> Indices:
    return items[np.argsort(-scores[items], kind="stable")]
