"""Penchant for other programs."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from email.message import Message
from pathlib import Path
from typing import Self

import numpy as np

from penchant.api.answers import page_of, reasons_of, scores_of
from penchant.api.records import Hit, Page, Ranked, Score, WhooshHit, WhooshPage
from penchant.home import Home, Paths
from penchant.operations.live_home import LiveHome
from penchant.operations.search import searching
from penchant.operations.search.found_files import documents_in
from penchant.operations.search.opening import note_choice
from penchant.operations.search.reranking import (
    Reranked,
    by_order,
    foreign_query,
    opening_of,
    text_document,
)
from penchant_filters.search.lines import Fields
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError, describe, describe_with_path
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, refuse_above
lazy from penchant.operations.search.reranking_index import rerank_index


class Penchant:
    """An open home: the given folder, or else the one that the `penchant` command uses.

    Threads may share it, and each call sees the latest sync and config. `profile`, wherever it is
    taken, names a source whose model is used instead of the blend. Failures are `PenchantError`.
    """

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        paths = Paths.default() if home is None else Paths.within(Path(home))
        self._is_closed = False
        with _reporting():
            self._live = LiveHome(paths)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed = True
        self._live.close()

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        profile: str | None = None,
        plain: bool = False,
    ) -> Page:
        """As `penchant search` does. `plain` turns personalisation off."""
        _check_counts(limit=limit, offset=offset)
        with self._current() as home:
            return page_of(home, query, limit, offset, profile, plain)

    def note_opened(self, page: Page, hit: Hit) -> None:
        """Lets later searches learn that the user chose this hit, unless it has since gone."""
        with self._current() as home:
            results = searching.search(home, page.query, profile=page.profile, plain=page.plain)
            note_choice(results, hit.key, hit.rank)

    def score_text(
        self, text: str, *, title: str = "", profile: str | None = None, learning: bool = True
    ) -> Score:
        """As `penchant score` does for a file. Without `learning`, the profile alone counts."""
        refuse_above(len(title) + len(text), MAX_TEXT_BYTES)
        return self._scores([text_document(title, text)], profile, learning)[0]

    def score_message(
        self, message: bytes | str | Message, *, profile: str | None = None, learning: bool = True
    ) -> Score:
        """A whole mail, headers and all, as if it had just arrived."""
        return self._scores([read_mail(_raw(message))], profile, learning)[0]

    def score_file(
        self, path: str | os.PathLike[str], *, profile: str | None = None, learning: bool = True
    ) -> list[Score]:
        """One score for each document in it, in order: a mailbox has many."""
        return self._scores(_documents(Path(path).expanduser()), profile, learning)

    def rerank[T](
        self,
        items: Iterable[T],
        text: Callable[[T], str | None] = str,
        *,
        title: Callable[[T], str | None] | None = None,
        score: Callable[[T], float] | None = None,
        ranked: bool = True,
        query: str = "",
        profile: str | None = None,
        limit: int | None = None,
        explain: bool = False,
    ) -> list[Ranked[T]]:
        """The items, with what fits the user first.

        Their relevance is their `score`, higher being better, or else their order, unless `ranked`
        is false. An exact `query` is disturbed less. `explain` fills in the reasons.
        """
        _check_counts(limit=limit or 0)
        given = list(items)
        documents = [opening_of((title and title(one)) or "", text(one) or "") for one in given]
        relevance = by_order(len(given)) if ranked else None
        if score:
            relevance = np.array([score(one) for one in given], dtype=np.float64)
            if len(bad := np.flatnonzero(~np.isfinite(relevance))):
                raise PenchantError(f"the score of item {bad[0] + 1} is not a finite number")
        with self._current() as home:
            result = Reranked(home, documents, relevance, foreign_query(query), profile)
            return [
                Ranked(
                    given[place],
                    place + 1,
                    result.score(place),
                    reasons_of(result.reasons(place)) if explain else (),
                )
                for place in result.order[:limit]
            ]

    def search_whoosh(
        self,
        folder: str | os.PathLike[str],
        query: str,
        fields: str | Iterable[str] = (),
        *,
        title_field: str | None = None,
        path_field: str | None = None,
        indexname: str | None = None,
        limit: int = 10,
        offset: int = 0,
        profile: str | None = None,
        explain: bool = False,
    ) -> WhooshPage:
        """Searches `fields`, or else all text fields, of another program's index, and reranks.

        The index is only read. Its files are pickles, which can run code: open only one you trust.
        """
        _check_counts(limit=limit, offset=offset)
        named = Fields(
            (fields,) if isinstance(fields, str) else tuple(fields), title_field, path_field
        )
        with self._current() as home:
            hits, total = rerank_index(
                *(home, Path(folder), query, named),
                indexname=indexname,
                profile=profile,
                limit=limit,
                offset=offset,
                explain=explain,
            )
        shown = (
            WhooshHit(one.number, one.stored, one.input_rank, one.score, reasons_of(one.reasons))
            for one in hits
        )
        return WhooshPage(tuple(shown), total)

    def _scores(
        self, documents: Iterable[Document], profile: str | None, learning: bool
    ) -> list[Score]:
        with self._current() as home:
            return scores_of(home, documents, profile, learning)

    @contextmanager
    def _current(self) -> Iterator[Home]:
        if self._is_closed:
            raise PenchantError("this Penchant has been closed")
        with _reporting():
            yield self._live.current()


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise PenchantError(describe_with_path(error)) from error


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if not 0 <= count <= 10**9:
            raise PenchantError(f"{name} must be from 0 to 1,000,000,000, not {count}")


def _raw(message: bytes | str | Message) -> bytes:
    if isinstance(message, Message):
        try:
            return message.as_bytes()
        except UnicodeError:  # it was parsed from a text that is not ASCII
            message = message.as_string()
    return message.encode(errors="replace") if isinstance(message, str) else message


def _documents(path: Path) -> Iterator[Document]:
    try:
        yield from documents_in(path)
    except Exception as error:  # a parser may raise anything
        raise PenchantError(f"{path}: {describe(error)}") from error
