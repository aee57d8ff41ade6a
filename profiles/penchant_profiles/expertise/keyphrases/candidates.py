"""The phrases that could be key, and where they occur."""

from dataclasses import dataclass

import numpy as np

from penchant_profiles.expertise.keyphrases.tokens import Role, Tokens
from penchant_profiles.text.terms import Indices, TermIds, run_ids

MAX_WORDS = 5

_OPENING = 500  # tokens; past them, a phrase must recur unless the text offers too few that do
_ENOUGH = 300
_BEFORE_DOING = (Role.VERB, Role.ADVERB, Role.PRONOUN, Role.OTHER_WORD)  # "was wondering"


@dataclass(frozen=True, slots=True)
class Candidates:
    ids: TermIds
    """A hash of each phrase's stems."""
    lengths: Indices
    counts: Indices
    offsets: Indices
    """Where each phrase's occurrences begin in `starts`."""
    starts: Indices
    """The first token of every occurrence, by phrase and then in the order of the text."""

    @property
    def firsts(self) -> Indices:
        return self.starts[self.offsets]

    def places(self, phrase: int) -> Indices:
        return self.starts[self.offsets[phrase] :][: self.counts[phrase]]


def candidates_of(tokens: Tokens) -> Candidates:
    """Runs of words, perhaps with one "of", that are a noun phrase at least once."""
    ids, starts, lengths, is_noun_phrase = _runs(tokens)
    order = np.argsort(ids, kind="stable")
    phrases, offsets, counts = np.unique(ids[order], return_index=True, return_counts=True)
    starts, lengths = starts[order], lengths[order][offsets]
    is_kept = np.logical_or.reduceat(is_noun_phrase[order], offsets)
    is_prominent = is_kept & ((counts > 1) | (starts[offsets] < _OPENING))
    if is_prominent.sum() >= _ENOUGH:
        is_kept = is_prominent
    starts, counts = starts[np.repeat(is_kept, counts)], counts[is_kept]
    return Candidates(phrases[is_kept], lengths[is_kept], counts, counts.cumsum() - counts, starts)


def _runs(tokens: Tokens) -> list[np.ndarray]:
    roles, found = tokens.roles, []
    starts = np.flatnonzero(roles <= Role.ADVERB)
    links = np.zeros(len(starts), int)
    for length in range(1, MAX_WORDS + 1):
        last = roles[starts + length - 1]
        links = links + (last == Role.OF)
        goes_on = (last <= Role.OF) & (links <= 1)
        starts, links, last = starts[goes_on], links[goes_on], last[goes_on]
        is_verb = np.isin(roles[starts - 1], _BEFORE_DOING) & (last == Role.GERUND) & (length == 1)
        is_noun_phrase = (last <= Role.GERUND) & (roles[starts] != Role.VERB) & ~is_verb
        ids = run_ids(tokens.stems, starts, length)
        columns = ids, starts, np.full(len(ids), length), is_noun_phrase
        found.append([column[last != Role.OF] for column in columns])
    return [np.concatenate(column) for column in zip(*found, strict=True)]
