"""Reorders the lines that another program printed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from penchant.home import Home
from penchant.operations.search.found_files import FoundFiles
from penchant.operations.search.reranking import (
    MAX_RERANKED,
    Reranked,
    by_order,
    foreign_query,
    opening_of,
)
from penchant_filters.search.lines import Fields, Subject, subject_of
from penchant_profiles.document import Document
from penchant_profiles.errors import UnreadableError


@dataclass(frozen=True, slots=True)
class _Group:
    """The lines about one thing."""

    subject: Subject
    document: Document | None = None
    problem: str = ""
    lines: list[int] = field(default_factory=list)
    dividers: set[int] = field(default_factory=set)


class RerankedLines:
    """With `is_ranked` None, the order counts if there is a query or a search engine's hit."""

    def __init__(
        self,
        home: Home,
        lines: Sequence[bytes],
        fields: Fields,
        *,
        query: str,
        is_ranked: bool | None,
        profile: str | None,
    ) -> None:
        self._groups = groups = _grouped(FoundFiles(home), lines, fields)
        self.problems = {one.lines[0]: one.problem for one in groups if one.problem}
        """By its place, why a line has no score."""
        if is_ranked is None:
            is_ranked = bool(query) or any(one.subject.is_hit for one in groups)
        relevance = by_order(len(groups)) if is_ranked else None
        if fields.score:
            scores = [one.subject.score for one in groups]
            relevance = np.array([-math.inf if one is None else one for one in scores])
        documents = [one.document for one in groups]
        self.hits = Reranked(home, documents, relevance, foreign_query(query), profile)

    def in_order(self) -> Iterator[tuple[int, int | None]]:
        """Each line's place in the input and, unless it only divides others, among `hits`."""
        for hit in self.hits.order:
            group = self._groups[hit]
            yield from ((line, None if line in group.dividers else hit) for line in group.lines)


def _grouped(files: FoundFiles, lines: Sequence[bytes], fields: Fields) -> list[_Group]:
    """A dividing line stays with the one before it. A line that cannot be scored stays alone."""
    groups: list[_Group] = []
    scored: dict[Subject, _Group] = {}
    problems: dict[Subject, str] = {}
    group = None
    for place, line in enumerate(lines):
        subject = subject_of(line, fields)
        if subject and subject not in scored and subject not in problems:
            try:
                if len(scored) >= MAX_RERANKED:
                    raise UnreadableError(f"it comes after the first {MAX_RERANKED:,} hits")
                scored[subject] = _Group(subject, _document(files, subject))
                groups.append(scored[subject])
            except UnreadableError as error:
                problems[subject] = str(error)
        if subject in scored:
            group = scored[subject]
        elif subject or not group:
            group = _Group(subject or Subject(), problem=problems[subject] if subject else "")
            groups.append(group)
        group.lines.append(place)
        if not subject:
            group.dividers.add(place)
    return groups


def _document(files: FoundFiles, subject: Subject) -> Document | None:
    if subject.problem:
        raise UnreadableError(subject.problem)
    if subject.path:
        try:
            return files.document(Path(subject.path))
        except UnreadableError:
            if not subject.title:
                raise
    return opening_of(subject.title, subject.text)
