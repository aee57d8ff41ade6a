"""A page of each of Saffron's lists, searched and put into words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from penchant.operations.expertise.browsing.choices import Lists
from penchant.operations.expertise.mining import cached
from penchant.operations.expertise.panorama import Panorama
from penchant_filters.experts.directory import search_words
from penchant_profiles.document import Document
from penchant_profiles.text.terms import Indices
from penchant_profiles.text.words import normalise

_PEOPLE, _DOCUMENTS = 10, 9
_TOPIC_LINES, _SUBTOPICS = 20, 2
_SOUGHT_WORDS = 8


class Leaf(NamedTuple):
    """Which part of a column is wanted."""

    sought: str = ""
    number: int = 1

    def of(self, items: Indices, size: int) -> tuple[list[int], bool]:
        """Also tells whether more follow."""
        end = size * self.number
        return items[end - size : end].tolist(), len(items) > end


@dataclass(frozen=True, slots=True)
class Column[T]:
    sections: list[tuple[str, list[T]]]
    """Each with its title, if it has one."""
    total: int
    has_more: bool
    lacks_words: bool = False


@dataclass(frozen=True, slots=True)
class TopicRow:
    id: int
    label: str
    documents: int
    subtopics: list[TopicRow]
    more: int
    """Subtopics besides those."""


@dataclass(frozen=True, slots=True)
class PersonRow:
    id: int
    name: str
    place: int
    documents: int
    years: list[int]


@dataclass(frozen=True, slots=True)
class DocumentRow:
    key: int
    document: Document
    authors: list[str]
    others: int
    """Of its thread, in the same list."""


def topic_column(view: Panorama, lists: Lists, leaf: Leaf) -> Column[TopicRow]:
    """A topic that lies below a better one of the list is shown there, unless it was sought."""
    if not (mined := view.mined):
        return Column([], 0, False)
    topics, listed = mined.topics, lists.topics
    if words := search_words(normalise(leaf.sought))[:_SOUGHT_WORDS]:
        ids = cached(view.home, lambda cache: cache.beginning(mined.method, words))
        listed = listed[np.isin(topics.ids[listed].astype(np.int64), [] if ids is None else ids)]
    places = np.full(len(topics), len(topics))
    places[listed] = np.arange(len(listed))
    is_nested = not words and lists.subtopics is None
    is_below = (places[topics.broad] < places[topics.narrow]) & is_nested
    is_below &= places[topics.narrow] < len(topics)
    narrow, broad = topics.narrow[is_below], topics.broad[is_below]
    heads = listed[~np.isin(listed, narrow)]
    lines = 1 + np.minimum(np.bincount(broad, minlength=len(topics))[heads], _SUBTOPICS + 1)
    numbers = (lines.cumsum() - lines) // _TOPIC_LINES + 1
    shown, has_more = heads[numbers == leaf.number].tolist(), bool((numbers > leaf.number).any())
    below = {one: listed[np.sort(places[narrow[broad == one]])].tolist() for one in shown}
    wanted = [*shown, *(one for some in below.values() for one in some[:_SUBTOPICS])]
    spellings = mined.spellings(wanted)
    counts = topics.document_counts() if lists.topic_counts is None else lists.topic_counts

    def row(topic: int, subtopics: list[int]) -> TopicRow:
        first = [row(one, []) for one in subtopics[:_SUBTOPICS] if one in spellings]
        more = len(subtopics[_SUBTOPICS:])
        return TopicRow(
            int(topics.ids[topic]), spellings[topic][0], int(counts[topic]), first, more
        )

    sections: dict[str, list[TopicRow]] = {}
    for topic in filter(spellings.__contains__, shown):
        title = ""
        if lists.subtopics is not None:
            title = "Subtopics" if topic in lists.topics[: lists.subtopics] else "Related"
        sections.setdefault(title, []).append(row(topic, below[topic]))
    return Column([*sections.items()], len(listed), has_more, not spellings.keys() >= set(wanted))


def person_column(view: Panorama, lists: Lists, leaf: Leaf) -> Column[PersonRow]:
    """The page's people under their groups, which come in the order of their best members.
    Someone without a group keeps their own place."""
    people, places = view.people, np.arange(len(lists.people))
    if leaf.sought.strip():
        places = places[np.isin(lists.people, people.beginning(leaf.sought))]
    counts = people.document_counts if lists.person_counts is None else lists.person_counts
    shown, has_more = leaf.of(places, _PEOPLE)
    sections: list[tuple[str, list[PersonRow]]] = []
    for place in shown:
        if not view.is_still_stored(person := int(lists.people[place])):
            continue
        name, years = view.people.name_of(person), years_of(view, person)
        group = next(iter(groups_of(view, person)), "")
        members = dict(sections if group else sections[-1:]).get(group)
        if members is None:
            sections.append((group, members := []))
        members.append(PersonRow(view.id_of(person), name, place + 1, int(counts[person]), years))
    return Column(sections, len(places), has_more)


def document_column(view: Panorama, rows: Indices, leaf: Leaf) -> Column[DocumentRow]:
    """Of a thread, only the first in the list."""
    if leaf.sought.strip():
        rows = rows[view.texts.holding(leaf.sought)[rows]]
    threads = np.where(view.catalogue.is_mail[rows], view.catalogue.threads[rows], -1 - rows)
    shown, has_more = leaf.of(rows[_firsts(threads, _DOCUMENTS * leaf.number + 1)], _DOCUMENTS)
    found = []
    for key, document in view.home.store.documents.read(view.catalogue.keys[shown].tolist()):
        [row] = view.rows_of(np.array([key]))
        others = int(np.count_nonzero(threads == threads[rows == row])) - 1
        authors = list(map(view.people.name_of, view.authors_of(row)))
        found.append(DocumentRow(key, document, authors, others))
    return Column([("", found)] if found else [], len(rows), has_more)


def groups_of(view: Panorama, person: int) -> list[str]:
    """Those of the config, and then their affiliation or mail domain."""
    labels = [label for label, members in view.groups.items() if person in members]
    return list(dict.fromkeys(filter(None, [*labels, view.people.home_of(person)])))


def years_of(view: Panorama, person: int) -> list[int]:
    years = view.catalogue.years(view.people.rows_of(person))
    return list(np.unique(years[years > 0]).tolist())


def _firsts(values: Indices, least: int) -> Indices:
    """Where each value first comes, for at least so many if there are."""
    size = least
    while len(firsts := np.unique(values[:size], return_index=True)[1]) < least and size < len(
        values
    ):
        size *= 8
    return np.sort(firsts)
