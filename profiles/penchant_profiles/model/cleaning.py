"""Takes out of a person's words what does not describe them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from penchant_profiles.text.bags import Run
from penchant_profiles.text.terms import Mask, run_ids
from penchant_profiles.text.words import GAP, LINK

_PASSAGE_WORDS = 4
_SIGNATURE_REACH = 80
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
    """Count once a passage that closes several mails: an unmarked signature or a disclaimer."""
    ends = np.cumsum(np.bincount(run.documents, minlength=run.size))
    near_end = ends[run.documents] - np.arange(len(run.words)) <= _SIGNATURE_REACH
    is_candidate = is_mail[run.documents] & near_end & (run.positions >= 0)
    places = np.flatnonzero(is_candidate & (run.words > LINK))
    documents = run.documents[places]
    starts = np.flatnonzero(documents[: 1 - _PASSAGE_WORDS] == documents[_PASSAGE_WORDS - 1 :])
    passages = run_ids(run.words[places], starts, _PASSAGE_WORDS)
    _, firsts, groups, repeats = np.unique(
        passages, return_index=True, return_inverse=True, return_counts=True
    )
    is_later = documents[starts] != documents[starts[firsts[groups]]]
    repeated = starts[is_later & (repeats[groups] >= _MIN_REPEATS)]
    words = run.words.copy()
    for offset in range(_PASSAGE_WORDS):
        words[places[repeated + offset]] = GAP
    return replace(run, words=words)
