"""The rank of Bordea and Buitelaar, "Expertise Mining", section 3.1."""

from penchant_profiles.text.terms import Floats

COMMON_WORD = 1e-5
"""A word that is more frequent in general is too general a topic."""


def ranks(tokens: Floats, frequencies: Floats) -> Floats:
    """R = Tn x Fn, given each candidate's length and its frequency after a skill type."""
    result: Floats = tokens / tokens.max(initial=1) * frequencies / frequencies.max(initial=1)
    return result
