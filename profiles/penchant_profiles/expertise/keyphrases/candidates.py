"""The phrases that could be key, and where they occur."""

from dataclasses import dataclass

import numpy as np

from penchant_profiles.expertise.keyphrases.tokens import ROLES, Role, Tokens
from penchant_profiles.text.terms import Indices, Mask, TermIds, run_ids

MAX_WORDS = 5

_OPENING = 500  # tokens; past them, a phrase must recur unless the text offers too few that do
_ENOUGH = 300
# An -ing word alone is a verb after these: "was wondering".
_BEFORE_VERB = np.isin(range(ROLES), [Role.VERB, Role.ADVERB, Role.PRONOUN, Role.OTHER_WORD])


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
    ends: Indices
    """The token after every occurrence."""
    firsts: Indices
    """Where each phrase first occurs."""

    def places(self, phrase: int) -> list[int]:
        places: list[int] = self.starts[self.offsets[phrase] :][: self.counts[phrase]].tolist()
        return places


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
    lengths, offsets = lengths[is_kept], counts.cumsum() - counts
    ends = starts + lengths.repeat(counts)
    return Candidates(phrases[is_kept], lengths, counts, offsets, starts, ends, starts[offsets])


def _runs(tokens: Tokens) -> tuple[TermIds, Indices, Indices, Mask]:
    """The id, start and length of each run, and whether it is a noun phrase."""
    starts = np.flatnonzero(tokens.roles <= Role.ADVERB)
    roles = tokens.roles.take(starts[:, None] + np.arange(MAX_WORDS), mode="clip")
    is_link = roles == Role.OF
    is_run = np.logical_and.accumulate((roles <= Role.ADVERB) | is_link, axis=1)
    is_run &= (is_link.cumsum(axis=1) <= 1) & ~is_link
    is_noun_phrase = (roles <= Role.GERUND) & (roles[:, :1] != Role.VERB)
    is_noun_phrase[:, 0] &= (roles[:, 0] != Role.GERUND) | ~_BEFORE_VERB[tokens.roles[starts - 1]]
    stems = np.concatenate([tokens.stems, np.zeros(MAX_WORDS, np.uint32)])
    ids = np.array([run_ids(stems, starts, length) for length in range(1, MAX_WORDS + 1)])
    rows, columns = is_run.nonzero()
    return ids[columns, rows], starts[rows], columns + 1, is_noun_phrase[rows, columns]
