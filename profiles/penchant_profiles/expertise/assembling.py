"""From a ranking of candidates to topics as they are kept."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.expertise.mentions import Candidates, Matrix, Ranking
from penchant_profiles.expertise.topic_keys import topic_id, topic_key, word_key
from penchant_profiles.expertise.topics import Spelling, Topics
from penchant_profiles.text.terms import Floats, Indices

_MAX_SPELLINGS = 8
_SLIP = 0.01
_LESSER_WORD = 0.2
_PIECE = 400  # topics at a time, to spare memory


def assemble(ranking: Ranking, written: Matrix) -> tuple[Topics, list[Spelling]]:
    """`written` has each document's authors. A topic's usual spelling comes first."""
    candidates, mentions = ranking.candidates, ranking.candidates.mentions
    word_key.cache_clear()  # it is full of words that are in no topic
    order = np.argsort(-ranking.scores, kind="stable")[: np.count_nonzero(ranking.scores)]
    uses = mentions.counts(np.ones(len(mentions.phrases), np.bool_))
    # The earliest, since new mail is the likeliest to be deleted and to take a spelling with it.
    examples = mentions.keys_at(mentions.firsts())
    starts, documents, frequencies, people = _uses(ranking, order, written)
    keys = {candidates.keys[one]: topic for topic, one in enumerate(order)}
    ids = list(map(topic_id, keys))
    spellings, names = [], dict[int, int]()  # a name that two have goes to the better
    for topic, candidate in enumerate(order):
        names.setdefault(ids[topic], topic)
        for place in _distinct(candidates, candidate, uses):
            spellings.append(Spelling(ids[topic], mentions.spellings[place], int(examples[place])))
            names.setdefault(topic_id(topic_key(mentions.spellings[place])), topic)
    pairs = np.array(list(_hierarchy(ranking, order, keys)), np.int64).reshape(-1, 2)
    topics = Topics(
        ids=np.array(ids, np.uint64),
        scores=ranking.scores[order],
        ranks=ranking.ranks[order],
        irf=np.log(ranking.smoothing + max(written.shape[1], 1) / np.maximum(people, 1)),
        people=people,
        starts=starts,
        keys=documents,
        frequencies=frequencies,
        names=np.array(sorted(names), np.uint64),
        named=np.array([names[one] for one in sorted(names)], np.int64),
        narrow=pairs[:, 0],
        broad=pairs[:, 1],
    )
    return topics, spellings


def _distinct(candidates: Candidates, candidate: int, uses: Floats) -> list[int]:
    """Its spellings that differ by more than capitals, less slips of the pen."""
    places: dict[str, int] = {}
    keys = set()
    for place in (spellings := candidates.spellings(candidate)):
        text = candidates.mentions.spellings[place]
        if topic_key(text) not in keys or uses[place] >= _SLIP * uses[spellings[0]]:
            places.setdefault(text.lower(), place)
            keys.add(topic_key(text))
    return list(places.values())[:_MAX_SPELLINGS]


def _uses(ranking: Ranking, order: Indices, written: Matrix) -> tuple[NDArray[Any], ...]:
    """For these candidates: where each one's documents start, their keys, its TFs in them, and how
    many people wrote them. They are measured first, since joining the pieces would copy them."""
    pieces = np.array_split(order, len(order) // _PIECE + 1)
    sizes = np.concatenate([np.diff(ranking.frequencies(one).indptr) for one in pieces])
    documents, frequencies = np.empty(sizes.sum(), np.int32), np.empty(sizes.sum(), np.float32)
    people, end = [], 0
    for found in map(ranking.frequencies, pieces):
        found.sort_indices()
        span = slice(end, end := end + found.nnz)
        documents[span], frequencies[span] = (
            ranking.candidates.mentions.keys[found.indices],
            found.data,
        )
        people.append(np.diff((found @ written).indptr))
    return (
        np.append(0, sizes.cumsum()),
        documents,
        frequencies,
        np.concatenate(people, dtype=np.int64),
    )


def _hierarchy(
    ranking: Ranking, order: Indices, topics: Mapping[str, int]
) -> Iterator[tuple[int, int]]:
    """A topic lies below the longest that it ends in and the longest that it begins with, as
    "neural machine translation" and "machine translation evaluation" do. A single word must hold
    its own: "answering" is not above "question answering"."""
    candidates, scores = ranking.candidates, ranking.scores[order]
    for topic, candidate in enumerate(order):
        words = candidates.word_keys(candidates.labels[candidate])
        parents = set()
        for parts in (
            [words[cut:] for cut in range(1, len(words))],
            [words[:-cut] for cut in range(1, len(words))],
        ):
            for part in parts:
                least = _LESSER_WORD * scores[topic] * (len(part) == 1)
                if (parent := topics.get("".join(part))) is not None and scores[parent] >= least:
                    parents.add(parent)
                    break
        yield from ((topic, parent) for parent in parents)
