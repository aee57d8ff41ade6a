"""Takes out of a person's words what does not describe them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from penchant_profiles.text.bags import Run
from penchant_profiles.text.terms import Indices, Mask, TermIds, run_ids
from penchant_profiles.text.words import GAP, LINK

_PASSAGE_WORDS = 4
_SIGN_OFF_WORDS = 3
_SIGN_OFF_SHARE = 0.05
_MIN_REPEATS = 3


def without_phrases(run: Run, phrases: Collection[tuple[int, ...]]) -> Run:
    """Blank each occurrence, which also ends every longer phrase that holds it."""
    words = run.words.copy()
    for phrase in phrases:
        starts = np.flatnonzero(run.words[: max(len(words) - len(phrase) + 1, 0)] == phrase[0])
        for offset, word in enumerate(phrase):
            starts = starts[run.words[starts + offset] == word]
        for offset in range(len(phrase)):
            words[starts + offset] = GAP
    return replace(run, words=words)


def without_signatures(run: Run, is_mail: Mask) -> Run:
    """Count once what several mails repeat: an unmarked signature, a disclaimer, a nickname."""
    words = run.words.copy()
    in_body = is_mail[run.documents] & (run.positions >= 0)

    places = np.flatnonzero(in_body & (words > LINK))
    documents = run.documents[places]
    starts = np.flatnonzero(documents[: 1 - _PASSAGE_WORDS] == documents[_PASSAGE_WORDS - 1 :])
    passages = run_ids(words[places], starts, _PASSAGE_WORDS)
    repeated = starts[_is_repeat(passages, documents[starts], _MIN_REPEATS)]
    for offset in range(_PASSAGE_WORDS):
        words[places[repeated + offset]] = GAP

    for _ in range(_SIGN_OFF_WORDS):
        places = np.flatnonzero(in_body & (words > LINK))
        last = places[np.flatnonzero(np.diff(run.documents[places], append=-1))]
        habit = max(_MIN_REPEATS, _SIGN_OFF_SHARE * len(last))
        words[last[_is_repeat(words[last].astype(np.uint64), run.documents[last], habit)]] = GAP
    return replace(run, words=words)


def _is_repeat(ids: TermIds, documents: Indices, often: float) -> Mask:
    """Whether each id occurs that often, and an earlier document had it first."""
    _, firsts, groups, counts = np.unique(
        ids, return_index=True, return_inverse=True, return_counts=True
    )
    is_repeat: Mask = (documents != documents[firsts[groups]]) & (counts[groups] >= often)
    return is_repeat
