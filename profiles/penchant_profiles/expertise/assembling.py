"""From a ranking of candidates to topics as they are kept."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from penchant_profiles.expertise.mentions import Candidates, Matrix, Ranking
from penchant_profiles.expertise.topic_keys import topic_id, topic_key
from penchant_profiles.expertise.topics import Spelling, Topics
from penchant_profiles.text.terms import Indices

_MAX_SPELLINGS = 8


def assemble(ranking: Ranking, authors: Sequence[Sequence[int]]) -> tuple[Topics, list[Spelling]]:
    """Given each document's authors, as numbers. A topic's usual spelling comes first."""
    candidates, mentions = ranking.candidates, ranking.candidates.mentions
    order = np.argsort(-ranking.scores, kind="stable")[: np.count_nonzero(ranking.scores)]
    keys = {candidates.keys[one]: topic for topic, one in enumerate(order)}
    ids = list(map(topic_id, keys))
    examples = np.zeros(len(mentions.spellings), np.int64)
    examples[mentions.phrases] = mentions.keys[mentions.documents]
    spellings, names = [], {}
    for topic, candidate in enumerate(order):
        for place in _distinct(candidates, candidate):
            spellings.append(Spelling(ids[topic], mentions.spellings[place], int(examples[place])))
            names[topic_id(topic_key(mentions.spellings[place]))] = topic
    names |= {one: topic for topic, one in enumerate(ids)}
    frequencies, written = ranking.frequencies[:, order].T.tocsr(), _authorship(authors)
    people = (frequencies @ written > 0).sum(axis=1)
    pairs = np.array(list(_hierarchy(candidates, order, keys)), np.int64).reshape(-1, 2)
    topics = Topics(
        ids=np.array(ids, np.uint64),
        scores=ranking.scores[order],
        ranks=ranking.ranks[order],
        irf=np.log(ranking.smoothing + max(written.shape[1], 1) / np.maximum(people, 1)),
        people=people.astype(np.int64),
        starts=frequencies.indptr.astype(np.int64),
        keys=mentions.keys[frequencies.indices].astype(np.int32),
        frequencies=frequencies.data.astype(np.float32),
        names=np.array(sorted(names), np.uint64),
        named=np.array([names[one] for one in sorted(names)], np.int64),
        narrow=pairs[:, 0],
        broad=pairs[:, 1],
    )
    return topics, spellings


def _distinct(candidates: Candidates, candidate: int) -> list[int]:
    """Its spellings that differ by more than capitals."""
    places: dict[str, int] = {}
    for place in candidates.spellings[candidate]:
        places.setdefault(candidates.mentions.spellings[place].lower(), place)
    return list(places.values())[:_MAX_SPELLINGS]


def _authorship(authors: Sequence[Sequence[int]]) -> Matrix:
    """Documents by people."""
    people, columns = np.unique([one for some in authors for one in some], return_inverse=True)
    starts = np.cumsum([0, *map(len, authors)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(authors), len(people)))


def _hierarchy(
    candidates: Candidates, order: Indices, topics: Mapping[str, int]
) -> Iterator[tuple[int, int]]:
    """A topic lies below the longest topic that it ends in, and the longest phrase that it
    begins with: "neural machine translation" and "machine translation evaluation" both do."""
    for topic, candidate in enumerate(order):
        words = candidates.word_keys(candidates.labels[candidate])
        endings = ("".join(words[start:]) for start in range(1, len(words)))
        beginnings = ("".join(words[:end]) for end in range(len(words) - 1, 1, -1))
        parents = {next(filter(topics.__contains__, one), "") for one in (endings, beginnings)}
        yield from ((topic, topics[parent]) for parent in parents if parent)
