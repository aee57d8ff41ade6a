"""Skill types: nouns that introduce a topic, as "algorithm" does in "an algorithm for parsing"."""

from collections.abc import Iterable

_BY_FIELD = {
    "science": """analysis application approach assessment comparison design estimation evaluation
        experiment investigation measurement method methodology model modeling modelling procedure
        research review simulation solution strategy study survey technique theory""",
    "computer science": """algorithm architecture development framework heuristic implementation
        infrastructure interface library mechanism optimisation optimization platform protocol
        prototype scheme software specification support system technology tool toolkit""",
    "physics": """approximation calculation derivation detection dynamics effect equation evidence
        explanation formalism law observation principle proof search spectrum""",
    "chemistry": """catalyst characterisation characterization composition determination formation
        kinetics law mechanism preparation property reaction separation structure synthesis""",
}
SKILL_TYPES = {field: frozenset(words.split()) for field, words in _BY_FIELD.items()}
"""By field, in the singular."""
ALL_SKILL_TYPES = frozenset[str]().union(*SKILL_TYPES.values())

PREPOSITIONS = frozenset({"of", "for", "to", "in", "on"})
ARTICLES = frozenset({"a", "an", "the"})
"""What stands between a skill type and its topic."""


def with_plurals(skill_types: Iterable[str]) -> dict[str, str]:
    """From each form that a text may have, in lower case, to the skill type."""
    return {form: word for word in skill_types for form in (_plural(word), word)}


def _plural(word: str) -> str:
    if word.endswith("is"):
        return word[:-2] + "es"
    if word.endswith("y") and word[-2:-1] not in "aeou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
