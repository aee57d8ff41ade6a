"""When two spellings are one topic. A stemmer would go too far: "transformer", "transformation"."""

import re
from functools import lru_cache
from hashlib import blake2b

from penchant_profiles.text.words import fold, normalise

_ENDINGS = tuple(
    (re.compile(f"(?:{ending})$"), usual)
    for ending, usual in (
        ("(?<=..)yses", "ysis"),
        ("corpora", "corpus"),
        ("(?<=..)ies", "y"),
        ("(?<=ch|sh|ss)es?|(?<=x)es", ""),
        ("(?<=..[^siu])(?<!new)s", ""),
        ("(?<=...)isation", "ization"),
        ("(?<=...)ised", "ized"),
        ("(?<=..e)lling", "ling"),
        ("(?<=...)our", "or"),
        ("(?<=...)ogue", "og"),
    )
)


@lru_cache(maxsize=1 << 17)
def word_key(word: str) -> str:
    key = re.sub("[-‐_]", "", fold(normalise(word)))
    for ending, usual in _ENDINGS:
        key = ending.sub(usual, key)
    return key


def topic_key(phrase: str) -> str:
    """The same whatever the case, number, hyphens and spaces, and in British or American."""
    return "".join(map(word_key, phrase.split()))


def topic_id(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest()) >> 1
