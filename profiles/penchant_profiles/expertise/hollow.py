"""Phrases that any field's writing is full of, and that name no subject."""

import re

from penchant_profiles.expertise.topic_keys import word_key
from penchant_profiles.text.words import LINK, normalise, words_of


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(word_key, words.split()))


# They judge or count what follows, or say what is done to it.
_OPENINGS = _keys(
    """add additional another available best better certain competitive comprehensive current
    different effective efficient existing extensive few first fix following further given good
    improved improving important last latest many more most much multiple new next novel one
    possible previous prior promising proposed recent second several significant simple specific
    state-of-the-art three two use using various"""
)
# They say what kind of text it is, or how the work went.
_HEADS = _keys(
    """advice agenda amount answer approach baseline call challenge conference contribution digest
    example experiment feedback finding framework gain help improvement insight introduction
    investigation issue lesson meeting message method number overview paper participation
    performance perspective problem proceeding question report result shared-task show study
    submission suggestion task technique thing track variety way work workshop"""
)
# They name a subject only together with a word that does.
_FILLERS = _keys(
    """al analysis application art automatic based benchmark case code corpus data dataset default
    description design development effect error et evaluation experimental feature file function
    high information initial large large-scale level list model object order package process range
    real-world research resource set setting small state support system term test time tool
    training type use user value version wide"""
)
_LETTERED = re.compile(r"\b[a-z]{4,} [A-Z]$")  # "vitamin D"


def is_hollow(phrase: str) -> bool:
    words = normalise(phrase).split()
    keys = list(map(word_key, words))
    return (
        keys[0] in _OPENINGS
        or keys[-1] in _HEADS
        or _FILLERS.issuperset(keys)
        # Initials, dates, version numbers and courtesies.
        or not (_LETTERED.search(phrase) or any(one.id > LINK for one in words_of(words[-1], "en")))
        or not any(map(str.isalpha, words[0]))
    )
