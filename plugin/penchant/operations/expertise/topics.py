"""Topics as a person reads them: a collection's, someone's, or one in detail."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from penchant.config.settings import nearest
from penchant.home import Home
from penchant.operations.expertise.collection import required_census
from penchant.operations.expertise.mining import Mined
from penchant.operations.expertise.people import required_directory
from penchant_profiles.errors import PenchantError
from penchant_profiles.expertise.skos import Concept, concept_scheme
from penchant_profiles.text.terms import Indices

_EVIDENCE = 3
_SUGGESTED_FROM = 5000
_EXPORTED_RELATED = 5


@dataclass(frozen=True, slots=True)
class Evidence:
    id: str
    title: str
    written: float | None


@dataclass(frozen=True, slots=True)
class Topic:
    topic: str
    score: float
    documents: int
    people: int
    """In the whole collection."""
    variants: list[str]
    evidence: list[Evidence]


@dataclass(frozen=True, slots=True)
class Detail(Topic):
    broader: list[str]
    narrower: list[str]
    related: list[str]


def documents_of(home: Home, person: str | None, group: str | None) -> Indices | None:
    """The parts of a person's or a group's virtual document. None stands for everyone's."""
    if person is None and group is None:
        return None
    people = required_directory(home, counted := required_census(home))
    members = people.group(group or "") if person is None else [people.person(person)]
    return counted.catalogue.keys[people.rows_of_any(people.mask(members))]


def top_topics(found: Mined, top: int, among: Indices | None = None) -> list[Topic]:
    rows, scores = _best(found, top, among)
    spellings = found.spellings(rows)
    return [
        _topic(found, row, score, spellings[row], among, _EVIDENCE)
        for row, score in zip(rows, scores, strict=True)
        if row in spellings
    ]


def topic_detail(found: Mined, phrase: str, top: int, among: Indices | None) -> Detail:
    """With `top` of each list. `among` limits its documents."""
    topics = found.topics

    def labels(rows: Iterable[int]) -> list[str]:
        return [spellings[0] for spellings in found.spellings(list(rows)).values()]

    if (row := topics.find(phrase)) is None or not (spelled := found.spellings([row])):
        known = labels(range(min(len(topics), _SUGGESTED_FROM)))
        raise PenchantError(f"{phrase!r} is not among the topics{nearest(phrase, known)}")
    topic = _topic(found, row, float(topics.scores[row]), spelled[row], among, top)
    return Detail(
        *(getattr(topic, name) for name in Topic.__dataclass_fields__),
        *(labels(link(row)[:top]) for link in (topics.broader, topics.narrower, topics.related)),
    )


def as_skos(found: Mined, top: int, among: Indices | None = None) -> dict[str, Any]:
    topics = found.topics
    spellings = found.spellings(_best(found, top, among)[0])
    related = defaultdict[int, set[int]](set)
    for row in spellings:
        others = topics.related(row)
        for other in others[np.isin(others, list(spellings))][:_EXPORTED_RELATED].tolist():
            related[row].add(other)
            related[other].add(row)  # in SKOS it goes both ways

    def ids(rows: Indices | list[int]) -> list[int]:
        return list(topics.ids[rows].tolist())

    return concept_scheme(
        {
            int(topics.ids[row]): Concept(
                spelled,
                ids(topics.broader(row)),
                ids(topics.narrower(row)),
                ids(sorted(related[row])),
            )
            for row, spelled in spellings.items()
        }
    )


def _best(found: Mined, top: int, among: Indices | None) -> tuple[list[int], list[float]]:
    topics = found.topics
    rows, scores = (
        (np.arange(len(topics)), topics.scores) if among is None else topics.profile(among)[:2]
    )
    return rows[:top].tolist(), scores[:top].tolist()


def _topic(
    found: Mined,
    row: int,
    score: float,
    spellings: list[str],
    among: Indices | None,
    shown: int,
) -> Topic:
    keys = found.topics.documents(row, among)
    evidence: dict[str, Evidence] = {}
    for _, document in found.home.store.documents.read(keys[: 4 * shown].tolist()):
        if len(evidence) < shown:  # one message of each thread
            one = Evidence(document.id, document.heading, document.written)
            evidence.setdefault(document.thread or document.identity, one)
    people = int(found.topics.people[row])
    return Topic(spellings[0], score, len(keys), people, spellings[1:], list(evidence.values()))
