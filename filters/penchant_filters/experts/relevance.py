"""How much each document of the collection is about a topic."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from penchant_filters.experts.library import Library, Phrase, Uses, best
from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.bags import Run, bags_of, sum_by
from penchant_profiles.text.terms import Floats, Indices, Mask, WordIds
from penchant_profiles.text.words import LINK

_K1, _B, _TITLE_BOOST = 1.2, 0.5, 3
_TITLE_WORDS = 10  # added to every length, for the documents that are a title alone
_PHRASE_BONUS = 0.5
_PHRASE_DEPTH = 1500
_FEEDBACK_DOCUMENTS, _FEEDBACK_WORDS = 30, 40
_LEAST_COVERAGE = 0.4
_ALL = 0.999  # the shares of all the words add up to 1, but for rounding
_SUBSTANTIAL_WORDS = 15


@dataclass(frozen=True, slots=True)
class Relevance:
    scores: Floats
    is_direct: Mask
    """Whether a document has the topic's own words, and not just those that go with them."""
    is_whole: bool
    """Whether any has all of them."""


def relevance(
    library: Library, spellings: Sequence[str], is_heard: Mask, short: Uses | None
) -> Relevance:
    """Half is BM25 for the topic's words, and half for the words of its best documents.
    After the first spelling, the others count only where all their words are.
    `short` has the documents with its letters and numbers, if it has any."""
    direct, coverage = np.zeros(library.size), np.zeros(library.size)
    is_fit = is_heard
    if short is not None:
        short = own_uses(library, short)
        is_fit = is_heard & np.isin(np.arange(library.size), short.rows)
        if not library.readings(spellings[0]):
            direct[short.rows], coverage[short.rows] = _saturated(library, short), 1
            direct, coverage = direct * is_fit, coverage * is_fit
    for phrase, (first, others) in _readings(library, spellings).items():
        rows, scores, covered = _match(library, phrase, first | others)
        counts = library.are_in(first, rows) & is_fit[rows]
        counts |= library.are_in(others, rows) & is_heard[rows] & (covered > _ALL)
        np.maximum.at(direct, rows[counts], scores[counts])
        np.maximum.at(coverage, rows[counts], covered[counts])
    if coverage.max(initial=0) < _LEAST_COVERAGE:
        return Relevance(np.zeros(library.size), np.zeros(library.size, np.bool_), False)
    top = best(direct, _FEEDBACK_DOCUMENTS)
    words, weights = leading_words(library, library.vectors(top), direct[top], _FEEDBACK_WORDS)
    related = bm25(library, words, weights) * is_heard
    return Relevance(
        (direct / direct.max() + related / (related.max() or 1)) / 2,
        coverage >= coverage.max() * _LEAST_COVERAGE,
        bool(coverage.max() > _ALL),
    )


def leading_words(
    library: Library, vectors: Sequence[Vector], weights: Floats, count: int
) -> tuple[WordIds, Floats]:
    """The heaviest in the centroid of their TF-IDF. Of several documents, two must have a word."""
    bags = bags_of(Run.of(vectors))
    is_word = bags.lengths == 1
    documents = bags.documents[is_word]
    words, which = np.unique(bags.ids[is_word].astype(np.uint32), return_inverse=True)
    tfidf = bags.counts[is_word] * library.rarity(words)[which]
    tfidf *= (weights / np.sqrt(sum_by(documents, tfidf**2, len(vectors)) + 1e-12))[documents]
    centroid = sum_by(which, tfidf, len(words)) * (np.bincount(which) >= min(len(vectors), 2))
    return words[top := best(centroid, count)], centroid[top]


def bm25(library: Library, words: WordIds, weights: Floats) -> Floats:
    scores = np.zeros(library.size)
    for word, weight in zip(words.tolist(), weights * library.rarity(words), strict=True):
        uses = own_uses(library, library.uses(word))
        scores[uses.rows] += weight * _saturated(library, uses)
    return scores


def own_uses(library: Library, uses: Uses) -> Uses:
    """A reply's subject is the asker's. It tells what the reply is about if that says something."""
    is_curt = library.catalogue.is_reply[uses.rows] & (
        library.lengths[uses.rows] < _SUBSTANTIAL_WORDS
    )
    in_title = uses.in_title & ~is_curt
    return uses._replace(in_title=in_title).only(in_title | (uses.in_text > 0))


def _readings(library: Library, spellings: Sequence[str]) -> dict[Phrase, list[int]]:
    """Each once, with the languages in which the first spelling is read so, and any other."""
    found = defaultdict[Phrase, list[int]](lambda: [0, 0])
    for number, spelling in enumerate(spellings):
        for phrase, languages in library.readings(spelling).items():
            found[phrase][min(number, 1)] |= languages
    return found


def _match(library: Library, phrase: Phrase, languages: int) -> tuple[Indices, Floats, Floats]:
    """The documents with any of its words: their rows, their scores, and the share of the words
    that each has, by their rarity."""
    words = np.array(sorted({word for word in phrase if word > LINK}), np.uint32)
    rarity = library.rarity(words)
    found = [own_uses(library, library.uses(word)) for word in words.tolist()]
    has_any = np.zeros(library.size, np.bool_)
    for uses in found:
        has_any[uses.rows] = True
    rows = np.flatnonzero(has_any)
    scores, coverage = np.zeros(len(rows)), np.zeros(len(rows))
    for uses, share in zip(found, rarity / rarity.sum(), strict=True):
        places = np.searchsorted(rows, uses.rows)
        scores[places] += share * _saturated(library, uses)
        coverage[places] += share
    if len(phrase) > 1:
        among = rows[best(scores * (coverage > _ALL), _PHRASE_DEPTH)]
        among = among[library.are_in(languages, among)]
        uses = own_uses(library, library.phrase_uses(phrase, among))
        scores[np.searchsorted(rows, uses.rows)] += _PHRASE_BONUS * _saturated(library, uses)
    return rows, scores * coverage, coverage


def _saturated(library: Library, uses: Uses) -> Floats:
    counts = uses.in_text + _TITLE_BOOST * uses.in_title
    lengths = (library.lengths[uses.rows] + _TITLE_WORDS) / (library.usual_length + _TITLE_WORDS)
    saturated: Floats = counts / (counts + _K1 * (1 - _B + _B * lengths))
    return saturated
