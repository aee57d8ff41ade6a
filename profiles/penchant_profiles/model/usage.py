"""How often a person uses each term: in one source, and blended over several."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.model.cleaning import without_phrases, without_signatures
from penchant_profiles.text.analyser import Vector
from penchant_profiles.text.bags import Bags, Run, bags_of, sum_by
from penchant_profiles.text.terms import (
    MAX_PHRASE_WORDS,
    Floats,
    Indices,
    Mask,
    TermIds,
    WordIds,
    find,
    run_ids,
)
from penchant_profiles.text.words import GAP, LINK

MAX_SOURCE_WORDS = 3_000_000
"""Past this, a source's longest documents are read only as far as the budget reaches."""
MAX_PHRASES = 200_000
PINNED = -1
"""Stands in for an example document's key."""

_HALF_TRUST_WORDS = 200
_HALF_LIFE_SECONDS = 2 * 365 * 86_400
_LEAST_FRESHNESS = 0.1
_MIN_DOCUMENT_CAP = 100
_MIN_PINNED_PROBABILITY = 0.01


@dataclass(frozen=True, slots=True)
class Usage:
    """Parallel arrays, one row per term, sorted by id."""

    ids: TermIds
    words: WordIds
    """Three columns; a shorter term ends in gaps."""
    probability: Floats
    occurrences: Floats
    examples: Indices
    """The key of a document that uses the term most. Its text tells how the term is spelled."""
    size: float

    @property
    def lengths(self) -> NDArray[np.int8]:
        lengths: NDArray[np.int8] = (self.words != GAP).sum(axis=1, dtype=np.int8)
        return lengths


def estimate(
    own: Mapping[int, Vector],
    *,
    mail: Collection[int] = (),
    written: Mapping[int, float] | None = None,
    network: Sequence[Vector] = (),
    banned: Collection[tuple[int, ...]] = (),
) -> Usage:
    """One source's usage, from its own documents by key. `mail` names the keys that are mail."""
    run = without_phrases(Run.of(_within_budget(list(own.values()))), banned)
    run = without_signatures(run, np.array([key in mail for key in own], dtype=bool))
    bags = bags_of(run)
    counts = _capped_counts(bags)
    ids, firsts, terms = np.unique(bags.ids, return_index=True, return_inverse=True)
    totals = sum_by(terms, counts * _freshness(own, written or {})[bags.documents], len(ids))
    lengths = bags.lengths[firsts]
    size = float(counts[bags.lengths == 1].sum())
    if network:
        # As in the paper's equation 2, only terms that the user has gain from the network.
        others = bags_of(Run.of(_within_budget(network)))
        is_shared, places = find(ids, others.ids)
        totals += sum_by(places, _capped_counts(others)[is_shared], len(ids))
    kept = _commonest(totals, lengths)
    best = np.lexsort((-bags.counts, terms))[firsts][kept]
    offsets = np.arange(MAX_PHRASE_WORDS)
    words = run.words.take(bags.starts[best, None] + offsets, mode="clip")
    return Usage(
        ids[kept],
        np.where(offsets < lengths[kept, None], words, GAP).astype(np.uint32),
        totals[kept] / (totals[lengths == 1].sum() or 1),
        sum_by(terms, bags.occurrences, len(ids))[kept],
        np.array(list(own), dtype=np.int64)[bags.documents[best]],
        size,
    )


def share(size: float, weight: float) -> float:
    """A source's say in a blend. It levels off early, so a short CV holds its own against ten
    thousand files, while a source of three words does not take over."""
    return weight * size / (size + _HALF_TRUST_WORDS)


def blend(weighted: Sequence[tuple[Usage, float]]) -> Usage:
    shares = np.array([share(usage.size, weight) for usage, weight in weighted])
    shares /= shares.sum() or 1
    return _merged(
        [
            replace(usage, probability=usage.probability * part)
            for (usage, _), part in zip(weighted, shares, strict=True)
            if part
        ]
    )


def with_pins(usage: Usage, pins: Collection[tuple[int, ...]]) -> Usage:
    """A pinned term becomes as likely as the likeliest, whether or not the user ever wrote it."""
    if not pins:
        return usage
    top = float(usage.probability.max(initial=_MIN_PINNED_PROBABILITY))
    pinned = Usage(
        np.array([term_id(pin) for pin in pins], dtype=np.uint64),
        np.array([(*pin, GAP, GAP)[:MAX_PHRASE_WORDS] for pin in pins], dtype=np.uint32),
        np.full(len(pins), top),
        np.zeros(len(pins)),
        np.full(len(pins), PINNED),
        0,
    )
    merged = _merged([pinned, usage])
    return replace(merged, probability=np.minimum(merged.probability, top))


def only(usage: Usage, rows: Mask) -> Usage:
    return Usage(
        usage.ids[rows],
        usage.words[rows],
        usage.probability[rows],
        usage.occurrences[rows],
        usage.examples[rows],
        usage.size,
    )


def latest_words(
    own: Mapping[int, Vector], written: Mapping[int, float], count: int
) -> dict[int, Vector]:
    """The newest documents, the oldest of them cut short, with this many words in all."""
    kept = {}
    for key in sorted(own, key=lambda key: -written.get(key, np.inf)):
        vector = kept[key] = own[key]
        if vector.word_count >= count:
            end = np.flatnonzero(vector.words > LINK)[count - 1] + 1 if count else 0
            kept[key] = vector.cut(int(end))
            break
        count -= vector.word_count
    return {key: kept[key] for key in own if key in kept}


def term_id(words: tuple[int, ...]) -> int:
    return int(run_ids(np.array(words, np.uint32), np.array([0]), len(words))[0])


def _merged(parts: Sequence[Usage]) -> Usage:
    """Sums the parts. A term keeps the example of the part that adds most to it."""
    parts = parts or [estimate({})]
    ids, terms = np.unique(np.concatenate([part.ids for part in parts]), return_inverse=True)
    probability = np.concatenate([part.probability for part in parts])
    order = np.lexsort((-probability, terms))
    best = order[np.flatnonzero(np.diff(terms[order], prepend=-1))]
    return Usage(
        ids,
        np.concatenate([part.words for part in parts])[best],
        sum_by(terms, probability, len(ids)),
        sum_by(terms, np.concatenate([part.occurrences for part in parts]), len(ids)),
        np.concatenate([part.examples for part in parts])[best],
        sum(part.size for part in parts),
    )


def _freshness(keys: Collection[int], written: Mapping[int, float]) -> Floats:
    """Old interests fade. Ages count from the source's newest, so an old archive still works.
    What has no date is as fresh as that."""
    newest = max(written.values(), default=0)
    ages = np.array([newest - written.get(key, newest) for key in keys])
    freshness: Floats = np.maximum(0.5 ** (ages / _HALF_LIFE_SECONDS), _LEAST_FRESHNESS)
    return freshness


def _capped_counts(bags: Bags) -> Floats:
    """No document counts for more than three ordinary ones."""
    sizes = np.sort(bags.sizes[bags.sizes > 0])
    cap = max(3 * sizes[(len(sizes) - 1) // 2], _MIN_DOCUMENT_CAP) if len(sizes) else 1
    counts: Floats = bags.counts * (cap / np.maximum(bags.sizes, cap))[bags.documents]
    return counts


def _commonest(totals: Floats, lengths: NDArray[np.int8]) -> Indices:
    """Every word, and as many phrases as are allowed."""
    phrases = np.flatnonzero(lengths > 1)
    kept = phrases[np.argsort(-totals[phrases], kind="stable")[:MAX_PHRASES]]
    return np.sort(np.concatenate([np.flatnonzero(lengths == 1), kept]))


def _within_budget(vectors: Sequence[Vector]) -> Sequence[Vector]:
    lengths = np.sort([len(vector.words) for vector in vectors])
    if lengths.sum() <= MAX_SOURCE_WORDS:
        return vectors
    # What each remaining document may have once all shorter ones are read whole.
    allowances = (MAX_SOURCE_WORDS - np.cumsum(lengths) + lengths) // np.arange(len(lengths), 0, -1)
    limit = int(allowances.max())
    return [vector.cut(limit) for vector in vectors]
