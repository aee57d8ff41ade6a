"""The lists that the survey asks about, and the answers so far."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from penchant.store.database import Database
from penchant_profiles.model.answers import Answer, Side


@dataclass(frozen=True, slots=True)
class TermList:
    """One model's best terms, in its order."""

    source: str
    kind: str
    has_network: bool
    terms: tuple[str, ...]


class Survey:
    def __init__(self, database: Database) -> None:
        self._db = database

    def method(self) -> str | None:
        """None if there are no lists."""
        method: str | None = self._db.value("SELECT max(method) FROM survey_terms")
        return method

    def lists(self) -> list[TermList]:
        rows = self._db.execute(
            """SELECT source, kind, has_network, term FROM survey_terms
            WHERE place NOT NULL ORDER BY source, has_network, place"""
        )
        return [
            TermList(source, kind, bool(has_network), tuple(row[3] for row in group))
            for (source, kind, has_network), group in groupby(rows, lambda row: row[:3])
        ]

    def terms(self) -> list[str]:
        return self._db.column("SELECT DISTINCT term FROM survey_terms")

    def answers(self) -> dict[str, Answer]:
        rows = self._db.execute("SELECT term, specificity, side FROM survey_answers ORDER BY term")
        return {term: Answer(specificity, side and Side(side)) for term, specificity, side in rows}

    def is_invented(self) -> bool:
        return bool(self._db.value("SELECT max(is_invented) FROM survey_answers"))

    def save(self, answers: Mapping[str, Answer], *, is_invented: bool) -> None:
        """Passes over a term whose source has been removed since it was asked about."""
        self._db.execute_many(
            """REPLACE INTO survey_answers
            SELECT term, ?, ?, ? FROM survey_terms WHERE term = ? LIMIT 1""",
            [(one.specificity, one.side, is_invented, term) for term, one in answers.items()],
        )

    def replace(
        self, method: str, lists: Sequence[TermList], kept: Mapping[str, Collection[str]]
    ) -> None:
        """`kept` has, by source, the terms whose answers stay even if no list has them."""
        with self._db.transaction():
            self._db.execute("DELETE FROM survey_terms")
            self._db.execute_many(
                "INSERT INTO survey_terms VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (one.source, term, one.kind, method, one.has_network, place)
                    for one in lists
                    for place, term in enumerate(one.terms)
                ],
            )
            self._db.execute_many(
                "INSERT INTO survey_terms (source, term) VALUES (?, ?)",
                [(source, term) for source, terms in kept.items() for term in terms],
            )
            self._drop_stray_answers()

    def forget(self, source: str) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM survey_terms WHERE source = ?", source)
            self._drop_stray_answers()

    def _drop_stray_answers(self) -> None:
        self._db.execute(
            "DELETE FROM survey_answers WHERE term NOT IN (SELECT term FROM survey_terms)"
        )
