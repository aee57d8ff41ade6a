"""Which of the index's terms a misspelt word may have been meant for."""

from difflib import SequenceMatcher
from string import ascii_lowercase

from penchant_filters.search.engine import Engine
from penchant_filters.search.fields import openings, terms_of
from penchant_filters.search.query import Field, Word
from penchant_profiles.text.words import MAX_WORD_LENGTH, fold

_LEAST_LIKENESS = 0.78
_SHARED_LETTERS = 2


def near_terms(word: str, engine: Engine) -> list[str]:
    """Best first: those one slip away by how common they are, then others that look alike."""
    typed = fold(word)[:MAX_WORD_LENGTH]
    start = typed[:_SHARED_LETTERS]
    slips = {term for one in _slips(typed) for term in terms_of(Word(one))}
    # A slip that spares the first letters is found among the terms that begin with them.
    holders = engine.vocabulary(
        [opening + start for opening in openings(Field.TEXT)],
        [term for term in slips if not _stem_of(term).startswith(start)],
    )
    stems = {_stem_of(term) for term in terms_of(Word(typed))}

    def likeness(term: str) -> float:
        if term in slips:
            return 1
        return max(SequenceMatcher(None, stem, _stem_of(term)).ratio() for stem in stems)

    likely = {term: value for term in holders if (value := likeness(term)) >= _LEAST_LIKENESS}
    return sorted(likely, key=lambda term: (-likely[term], -holders[term], term))


def _stem_of(term: str) -> str:
    return term.partition(":")[2]


def _slips(word: str) -> set[str]:
    """Every word that lacks, adds or changes a letter, or swaps two."""
    letters = {"", *ascii_lowercase, *word}
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    swaps = {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    return swaps | {
        head + letter + tail[skipped:]
        for head, tail in cuts
        for letter in letters
        for skipped in (0, 1)
    }
