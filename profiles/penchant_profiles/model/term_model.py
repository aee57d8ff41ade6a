"""A person's terms, each set against general language and against what is being ranked."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.model.usage import PINNED, Usage
from penchant_profiles.text.background import Background
from penchant_profiles.text.bags import Bags, sum_by
from penchant_profiles.text.terms import (
    MAX_PHRASE_WORDS,
    Floats,
    Indices,
    TermIds,
    find,
    look_up,
    run_ids,
)
from penchant_profiles.text.words import LINK

_BACK_OFF_WORDS = 10_000  # a collection of this size is trusted as much as general frequencies
_PHRASE_RARITY = 20  # how much rarer a phrase is taken to be than its rarest word
_CHANCE_OCCURRENCES = 0.95  # any two words meet once
_FRAGMENT_DISCOUNT = 0.7

type Origins = Callable[[int], tuple[str, ...]]
"""From a term's id to the sources that have it, the one that uses it most first."""


@dataclass(frozen=True, slots=True)
class TermModel:
    """Parallel arrays, one row per term, sorted by id."""

    ids: TermIds
    lengths: NDArray[np.int8]
    probability: Floats
    salience: Floats
    """How well the term sums the person up for a reader; the best is 1."""
    examples: Indices
    in_mail: Floats
    """The term's probability in the mailbox."""
    in_index: Floats
    """The term's probability in everything searchable."""


def origins_of(sources: Mapping[str, TermModel], pins: Container[int]) -> Origins:
    @lru_cache(maxsize=10_000)
    def origins(term: int) -> tuple[str, ...]:
        used = {}
        for name, model in sources.items():
            row = model.ids.searchsorted(np.uint64(term))
            if row < len(model.ids) and model.ids[row] == term:
                used[name] = model.probability[row]
        return ("pinned",) * (term in pins) + tuple(sorted(used, key=lambda name: -used[name]))

    return origins


class Tally:
    """How often a collection uses the terms of interest."""

    def __init__(self, ids: TermIds) -> None:
        self._ids = ids
        self._counts = np.zeros(len(ids))
        self._size = 0.0

    def add(self, bags: Bags) -> None:
        is_found, places = find(self._ids, bags.ids)
        self._counts += sum_by(places, bags.counts[is_found], len(self._ids))
        self._size += float(bags.sizes.sum())

    def probabilities(self, ids: TermIds, general: Floats) -> Floats:
        """Backs off to general frequencies while the collection is small."""
        total = self._size + _BACK_OFF_WORDS
        unseen = 0.5 * self._size / total
        return (look_up(self._ids, self._counts, ids) + unseen + _BACK_OFF_WORDS * general) / total


def term_model(usage: Usage, background: Background, mail: Tally, index: Tally) -> TermModel:
    by_word = _by_word(usage, background.of(usage.words.ravel().astype(np.uint64)), 1)
    general = by_word.min(axis=1) / np.where(usage.lengths > 1, _PHRASE_RARITY, 1)
    return TermModel(
        usage.ids,
        usage.lengths,
        usage.probability,
        salience(usage, background),
        usage.examples,
        mail.probabilities(usage.ids, general),
        index.probabilities(usage.ids, general),
    )


def salience(usage: Usage, background: Background) -> Floats:
    """Informativeness plus phraseness, after Tomokiyo and Hurst (2003).

    Both are pointwise KL divergences. A phrase is as informative as its words are on average,
    since general frequencies are known for words alone.
    """
    words = usage.words.ravel().astype(np.uint64)
    content_words = (usage.words > LINK).sum(axis=1)
    # A phrase can outlive a word of it that the survey took out.
    at_least = np.repeat(usage.probability, MAX_PHRASE_WORDS)
    alone = look_up(usage.ids, usage.probability, words)
    own = _by_word(usage, np.where(alone > 0, alone, at_least), 1)
    surprise = _by_word(usage, np.log1p(own.ravel() / background.of(words)), 0)
    bond = np.maximum(phraseness(usage.probability, own), 0) / np.maximum(content_words - 1, 1)
    scores = usage.probability * surprise.sum(axis=1) / content_words + bond
    repeated = 1 - _CHANCE_OCCURRENCES / np.maximum(usage.occurrences, 1)
    scores *= np.where(content_words > 1, repeated * (bond > 0), 1)
    scores *= 1 - _FRAGMENT_DISCOUNT * _nested_share(usage)
    is_pinned = usage.examples == PINNED
    scaled: Floats = np.where(is_pinned, 1, scores / (scores[~is_pinned].max(initial=0) or 1))
    return scaled


def phraseness(phrases: Floats, words: Floats) -> Floats:
    """Each phrase's probability against the product of its words', one row of `words` each."""
    result: Floats = phrases * np.log(phrases / words.prod(axis=1))
    return result


def _nested_share(usage: Usage) -> Floats:
    """How much of a term's use is as part of one recurring phrase, as "oriented dialogue" is."""
    nested = np.zeros(len(usage.ids))
    for length in (2, 3):
        rows = np.flatnonzero(usage.lengths == length)
        for offset in (0, 1):
            parts = run_ids(usage.words.ravel(), rows * MAX_PHRASE_WORDS + offset, length - 1)
            is_term, places = find(usage.ids, parts)
            np.maximum.at(nested, places, usage.occurrences[rows[is_term]] - 1)
    return np.minimum(nested / np.maximum(usage.occurrences, 1), 1) ** 2


def _by_word(usage: Usage, values: Floats, neutral: float) -> Floats:
    """Values for each term's words as rows, with `neutral` where there is no content word."""
    return np.where(usage.words > LINK, values.reshape(usage.words.shape), neutral)
