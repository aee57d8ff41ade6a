"""One name for all the years and volumes of a conference or journal."""

import re
from collections.abc import Iterable
from functools import lru_cache

from penchant_profiles.text.words import fold, normalise

_LONGEST = 300
_ANTHOLOGY = re.compile(r"\d{4}\.([a-z0-9]+)-\w+")
_OLD_ANTHOLOGY = re.compile(r"([A-Z])\d\d-\d")
_OLD_LETTERS = {
    **{"C": "coling", "D": "emnlp", "E": "eacl", "F": "jeptalnrecital", "I": "ijcnlp", "J": "cl"},
    **{"K": "conll", "L": "lrec", "N": "naacl", "O": "rocling", "P": "acl", "Q": "tacl"},
    **{"R": "ranlp", "S": "semeval", "U": "alta", "Y": "paclic"},
}
_ORDINAL = (
    r"(?:(?:twenty|thirty|forty|fifty|sixty)[- ])?(?:first|second|third|(?:four|fif|six|seven|eigh"
    r"|nin|ten|eleven|twelf|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six)tie)th)"
)
_MEETING = r"(?:conference|workshop|symposium|meeting|congress)"
_PASSING = re.compile(
    r"\([^()]*\)"
    r"|^(?:in:? )?proc(?:eedings|\.)(?: of)?(?: the)? (?=(?-i:[A-Z]{3})|.*\d|.*" + _MEETING + ")"
    r"|[,:.]? (?:\b(?:vol(?:ume)?|no|issue|part|pp)\b\.? ?[\dIVX]+\b|(?:long|short|demo) papers).*"
    r"|\b\d+(?:st|nd|rd|th)\b|\b" + _ORDINAL + r"\b(?=.*" + _MEETING + ")"
    r"|-?(?<!\d)(?:19|20)\d\d\b|['’]\d\d\b|,? \d+(?=$|[ ,]*[(,])|\bannual\b(?=.*" + _MEETING + ")",
    re.I,
)
_ACRONYM = re.compile(r"\(([A-Z][\w*&-]*[A-Z])(?:[ '’-]*\d{2,4})?\)")
_PREPRINTS = re.compile(r"(?:arxiv|corr|biorxiv|medrxiv|ssrn|zenodo|preprints?)\b", re.I)
_SMALL_WORDS = frozenset(["the", "of", "on", "and", "in", "for"])


def series(venue: str) -> str:
    """As written, less what changes from year to year. Empty for a preprint server."""
    venue = " ".join(venue[:_LONGEST].split())
    if found := _ANTHOLOGY.fullmatch(venue):
        return found[1].upper()
    if (found := _OLD_ANTHOLOGY.fullmatch(venue)) and found[1] in _OLD_LETTERS:
        return _OLD_LETTERS[found[1]].upper()
    if _PREPRINTS.match(venue):
        return ""
    return " ".join(_PASSING.sub(" ", venue).split()).strip(",:;- ") or venue


def series_keys(venues: Iterable[str]) -> list[str]:
    """Equal for the venues of one series. One that gives its acronym joins those called by it."""
    keys, long_forms = [], dict[str, set[str]]()
    for key, acronym in map(_keys, venues):
        keys.append(key)
        if acronym:
            long_forms.setdefault(acronym, set()).add(key)
    sure = {short: min(forms) for short, forms in long_forms.items() if len(forms) == 1}
    return [sure.get(key, key) for key in keys]


@lru_cache(maxsize=1 << 15)  # each draft asks for all of the collection's
def _keys(venue: str) -> tuple[str, str]:
    """Of its series, and of the acronym that it gives."""
    found = _ACRONYM.search(venue[:_LONGEST])
    return _key(series(venue)), _key(found[1]) if found else ""


def _key(name: str) -> str:
    words = re.findall(r"[^\W_]+", fold(normalise(name)))
    return " ".join([word for word in words if word not in _SMALL_WORDS] or words)
