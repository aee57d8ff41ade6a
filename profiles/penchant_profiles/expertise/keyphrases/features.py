"""What the ranker sees of each candidate. A change here needs benchmarks/fit_keyphrases.py."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from penchant_profiles.expertise.keyphrases.candidates import MAX_WORDS, Candidates
from penchant_profiles.expertise.keyphrases.tokens import ROLES, Role, Table, Tokens
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import TermIds

_OPENINGS = (60, 250, 1200)  # in tokens: about a lead, an abstract and an introduction
_ENDING = 0.88  # of a paper, the references
_PARTS = 20
_SIDES = np.array([[1 << 32], [2 << 32]], np.uint64)


def features(tokens: Tokens, found: Candidates) -> Table:
    """One row for each candidate."""
    groups = _frequency, _position, _boundaries, _words, _genre
    columns = [column for group in groups for column in group(tokens, found)]
    return np.hstack([np.array(columns, np.float32).T, *_grammar(tokens, found)], dtype=np.float32)


def clues(tokens: Tokens, found: Candidates) -> TermIds:
    """Hashes of each candidate, its first word and its last; 0 where there is nothing to know."""
    is_phrase = found.lengths > 1
    ends = tokens.stems[[found.firsts, found.firsts + found.lengths - 1]]
    hashes = np.column_stack([found.ids, *(ends + _SIDES) * is_phrase])
    return hashes * (tokens.language == FALLBACK)


def _frequency(tokens: Tokens, found: Candidates) -> Iterator[ArrayLike]:
    counts = found.counts
    yield np.log(counts)
    yield counts == 1
    yield np.log(counts / counts.max())
    yield _log_rank(counts)
    peers = np.zeros(MAX_WORDS + 1)
    np.maximum.at(peers, found.lengths, counts)
    yield np.log(counts / peers[found.lengths])
    for length in range(1, MAX_WORDS):
        yield found.lengths == length


def _position(tokens: Tokens, found: Candidates) -> Iterator[ArrayLike]:
    size, starts, first = len(tokens.words), found.starts, found.firsts
    last = starts[found.offsets + found.counts - 1]
    yield from (np.log(first), first / size, last / size, (last - first) / size)
    yield np.log(starts[found.offsets + (found.counts > 1)])
    yield first < tokens.title_end
    yield _sum(found, starts / size) / found.counts
    for opening in _OPENINGS:
        yield np.log1p(_sum(found, starts < opening))
    yield np.log1p(_sum(found, starts > _ENDING * size))
    enters_part = np.diff(starts * _PARTS // size, prepend=0) > 0
    enters_part[found.offsets] = True
    yield np.log(_sum(found, enters_part))


def _boundaries(tokens: Tokens, found: Candidates) -> Iterator[ArrayLike]:
    """Whether it stands by itself or is a piece of something longer."""
    roles, starts, ends = tokens.roles, found.starts, found.ends
    opens, closes = roles[starts - 1] > Role.PARTICIPLE, roles[ends] > Role.GERUND
    is_whole = opens & closes
    for mask in (opens, closes, is_whole):
        yield _sum(found, mask) / found.counts
    yield is_whole[found.offsets]
    yield np.log1p(whole := _sum(found, is_whole))
    yield _log_rank(whole * found.lengths)
    owners = np.repeat(np.arange(len(found.ids), dtype=np.uint64), found.counts)
    for beside in (starts - 1, ends):
        pairs = owners << np.uint64(32) | tokens.stems[beside]
        pairs, repeats = np.unique(pairs[roles[beside] <= Role.VERB], return_counts=True)
        commonest = np.zeros(len(found.ids), int)
        np.maximum.at(commonest, (pairs >> np.uint64(32)).astype(int), repeats)
        yield from (commonest / found.counts, np.log1p(found.counts - commonest))
    is_alone = (roles[starts - 1] >= Role.NUMBER) & (roles[ends] == Role.BREAK)  # a heading
    yield np.log1p(_sum(found, is_alone))
    following = np.minimum(ends + 1, len(roles) - 1)
    yield _sum(found, (roles[ends] == Role.BRACKET) * tokens.shapes[following, 1]) > 0  # acronym
    yield _sum(found, tokens.shapes[starts, 0] * (roles[starts - 1] != Role.BREAK)) / found.counts
    for beside in (starts - 1, ends - 1, ends):
        yield _sum(found, tokens.shapes[beside, 0]) / found.counts


def _words(tokens: Tokens, found: Candidates) -> Iterator[ArrayLike]:
    """How its words fare by themselves, in this text and in general."""
    _, seen, word, counts = np.unique(
        tokens.stems, return_index=True, return_inverse=True, return_counts=True
    )
    first, last = found.firsts, found.firsts + found.lengths - 1
    inside = np.minimum(first + np.arange(MAX_WORDS)[:, None], last)
    is_word = (np.arange(MAX_WORDS)[:, None] < found.lengths) & (tokens.roles[inside] != Role.OF)
    inside, size = np.where(is_word, inside, last), is_word.sum(axis=0)
    often = np.log(counts)[word]
    surprise = often - np.log(len(word)) + tokens.rarity * np.log(10)
    measures = [often, tokens.rarity, surprise, np.log1p(seen)[word], tokens.shapes[:, 4]]
    each = np.array(measures).take(inside, axis=1)
    means = (each * is_word).sum(axis=1) / size
    for summary in zip(
        each[:, 0], each[:, -1], each.min(axis=1), each.max(axis=1), means, strict=True
    ):
        yield from summary
    yield ((seen[word[inside]] < tokens.title_end) * is_word).sum(axis=0) / size
    yield size < found.lengths
    yield np.log(found.counts) - means[0]
    weight = found.counts * (tokens.rarity[inside] * is_word).sum(axis=0)
    yield from (np.log(weight / weight.max()), _log_rank(weight))
    yield from tokens.shapes[inside, 1:4].max(axis=0).T
    yield from tokens.shapes[last, 5:].T


def _genre(tokens: Tokens, found: Candidates) -> Iterator[ArrayLike]:
    yield np.full(len(found.ids), np.log(len(tokens.words)))
    yield np.full(len(found.ids), tokens.language == FALLBACK)
    for role in (Role.NAME, Role.PRONOUN):
        yield np.full(
            len(found.ids), np.sqrt(np.count_nonzero(tokens.roles == role) / len(tokens.roles))
        )


def _grammar(tokens: Tokens, found: Candidates) -> Iterator[np.ndarray]:
    """The share of each role at its two ends, beside them, and anywhere inside."""
    roles, starts, ends, size = tokens.roles, found.starts, found.ends, len(found.ids)
    cells = np.repeat(np.arange(size) * ROLES, found.counts)
    for places, width in ((starts, Role.OF), (ends - 1, Role.OF), (starts - 1, None), (ends, None)):
        tally = np.bincount(cells + roles[places], minlength=size * ROLES)
        yield tally.reshape(size, -1)[:, :width] / found.counts[:, None]
    for role in (Role.GERUND, Role.ADJECTIVE, Role.PARTICIPLE, Role.VERB, Role.ADVERB):
        so_far = (roles == role).cumsum()
        yield (_sum(found, so_far[ends - 1] > so_far[starts]) / found.counts)[:, None]


def _sum(found: Candidates, by_occurrence: np.ndarray) -> np.ndarray:
    return np.add.reduceat(by_occurrence, found.offsets, dtype=np.float32)


def _log_rank(values: np.ndarray) -> np.ndarray:
    """Equal values share a rank."""
    ranks: np.ndarray = np.log1p(len(values) - np.sort(values).searchsorted(values, side="right"))
    return ranks
