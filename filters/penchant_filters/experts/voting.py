"""The default way to find experts: the documents on a topic vote for their authors."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from penchant_filters.experts.catalogue import Catalogue
from penchant_filters.experts.directory import Directory
from penchant_filters.experts.library import best
from penchant_filters.experts.relevance import Relevance
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats, Indices, Mask

_DEPTH = 1000
_RANK_OFFSET = 100
_HALF_LIFE_YEARS = 4
_OVERVIEW = 3
_SMALL_VENUE = 5  # papers added to every venue's size, so that one paper does not define it
_SPECIALISED = 10  # times the collection's share of a topic, at which a venue has its full say
_ANSWER, _STATEMENT, _QUESTION = 1, 0.5, 0.15
_READ_FOR_QUESTIONS = 100


class Tally(NamedTuple):
    scores: Floats
    """Of each person."""
    evidence: Floats
    """For each document that has the topic, how much it counted. Without one, no one is listed."""


def heard(catalogue: Catalogue, directory: Directory, me: Collection[str]) -> Mask:
    """Every document but the mail of the user and of robots."""
    is_mine = np.zeros(len(directory), np.bool_)
    is_mail = catalogue.is_mail
    senders = catalogue.byline_places_in(is_mail).tolist()
    is_mine[directory.owners[[one for one in senders if catalogue.bylines[one].address in me]]] = (
        True
    )
    # By byline, since a robot may write in a person's name.
    is_silent = catalogue.is_robot | is_mine[directory.owners]
    is_heard = np.ones(len(catalogue.keys), np.bool_)
    rows = np.repeat(np.arange(len(is_heard)), catalogue.author_counts)
    is_heard[rows[is_silent[catalogue.byline_places]]] = False
    return is_heard | ~is_mail


def tally(
    catalogue: Catalogue,
    directory: Directory,
    found: Relevance,
    may_vote: Mask,
    asks: Callable[[Indices], Mask],
) -> Tally:
    scores = found.scores + _venue_focus(catalogue, found.scores) * (found.scores > 0)
    votes = _votes(scores * may_vote)
    rows = best(votes, _DEPTH)
    votes[rows] *= 0.5 ** (catalogue.ages(rows) / _HALF_LIFE_YEARS)
    votes[rows] *= np.where(catalogue.is_overview[rows], _OVERVIEW, 1)
    mail = rows[catalogue.is_mail[rows]]
    votes[mail] *= _standing(catalogue, directory, mail, asks)
    rows, people = directory.authorships(votes > 0)
    rows, people = _one_to_a_thread(
        catalogue, rows, people, votes[rows] * (1 + found.is_direct[rows])
    )
    # The years' votes are added as roots: work over five years beats as much work in one.
    pairs, which = np.unique(people * 10_000 + catalogue.years(rows), return_inverse=True)
    by_year = np.sqrt(sum_by(which, votes[rows], len(pairs)))
    totals = sum_by(pairs // 10_000, by_year, len(directory)) ** 2
    return Tally(totals, (votes + 1e-9 * found.scores) * (found.is_direct & may_vote))


def _votes(scores: Floats) -> Floats:
    """By rank, and by score too, since a small collection's tenth document may be far off."""
    rows, votes = best(scores, _DEPTH), np.zeros(len(scores))
    ranks = np.searchsorted(-scores[rows], -scores[rows])  # equals share one
    votes[rows] = scores[rows] / scores.max(initial=1e-9) * _RANK_OFFSET / (_RANK_OFFSET + ranks)
    return votes


def _venue_focus(catalogue: Catalogue, scores: Floats) -> Floats:
    """Up to 1 for a document in the venue that is most given over to the topic."""
    votes, places = _votes(scores), catalogue.venue_places
    density = np.bincount(places, votes) / (np.bincount(places) + _SMALL_VENUE)
    density *= np.array(list(map(bool, catalogue.venues)))
    usual = votes.mean()
    focus: Floats = np.maximum(density - usual, 0) / max(density.max(), _SPECIALISED * usual, 1e-9)
    return focus[places]


def _standing(
    catalogue: Catalogue, directory: Directory, mail: Indices, asks: Callable[[Indices], Mask]
) -> Floats:
    """For each mail, best first: is it an answer to someone else, a statement or a question?"""
    rows, people = directory.authorships(np.isin(catalogue.threads, catalogue.threads[mail]))
    order = np.lexsort((catalogue.written[rows], catalogue.is_reply[rows], catalogue.threads[rows]))
    firsts = order[np.diff(catalogue.threads[rows[order]], prepend=-1) != 0]
    firsts = firsts[~catalogue.is_reply[rows[firsts]]]
    starters = dict(
        zip(catalogue.threads[rows[firsts]].tolist(), people[firsts].tolist(), strict=True)
    )
    writers = dict(zip(rows.tolist(), people.tolist(), strict=True))
    pairs = zip(mail.tolist(), catalogue.threads[mail].tolist(), strict=True)
    is_own = np.array([starters.get(thread) == writers.get(row) for row, thread in pairs], np.bool_)
    standing = np.where(is_own, _QUESTION, _ANSWER)
    read = np.flatnonzero(is_own)[:_READ_FOR_QUESTIONS]
    standing[read[~asks(mail[read])]] = _STATEMENT
    return standing


def _one_to_a_thread(
    catalogue: Catalogue, rows: Indices, people: Indices, worth: Floats
) -> tuple[Indices, Indices]:
    threads = np.where(catalogue.threads[rows] == 0, -1 - rows, catalogue.threads[rows])
    order = np.lexsort((-worth, threads, people))
    is_first = (np.diff(people[order], prepend=-1) != 0) | (np.diff(threads[order], prepend=0) != 0)
    return rows[order[is_first]], people[order[is_first]]
