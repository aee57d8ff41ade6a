"""Takes out of text from the web what is not about anything: addresses, codes, a by-line."""

import re
from collections.abc import Iterable

import regex

_ENDINGS = "com|org|edu|gov|info|io|ai|app|dev|me|social|xyz|blog|page|eu|uk|nl|de|fr|ch|ca|au|jp"
_ADDRESS = re.compile(
    r"https?://[!-~]+"
    r"|(?<![a-zA-Z0-9@./-])(?:[a-zA-Z0-9-]{1,63}\.){1,5}"
    rf"(?:(?!js/)[a-z]{{2,12}}/[!-~]*|(?:{_ENDINGS})(?![\w@-]|\.\w))"
    r"|(?<!\S)\S{1,40} ?[\[({](?i:at)[\])}] ?\S{1,60}(?: ?[\[({](?i:dot)[\])}] ?\S{1,40}){0,5}"
)
_EMOJI_CODES = re.compile(r"(?<![\w:])(?::[a-zA-Z0-9_+-]{2,60}:){1,50}(?![\w:])")
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
_JOINED = re.compile(r"\w[@./]\w")  # an address has the name in lower case too
_MAX_NAMES, _MAX_NAME_LENGTH = 20, 80


def without_noise(text: str) -> str:
    """Drops addresses, also bare ones like ann.example.io, and emoji codes like :blobcat:. Each
    leaves a comma, as does the end of a line, so that no phrase spans the place."""
    return _EMOJI_CODES.sub(",", _ADDRESS.sub(",", text)).replace("\n", ",\n")


def without_names(text: str, names: Iterable[str]) -> str:
    """For names that may turn out to be a lab's or a site's, and so must not be banned from the
    whole profile. A word that the text also has in lower case goes only with the whole name."""
    whole = [name.strip() for name in names if 2 < len(name.strip()) <= _MAX_NAME_LENGTH]
    whole = list(dict.fromkeys(whole))[:_MAX_NAMES]
    written = set(_WORD.findall(" ".join(one for one in text.split() if not _JOINED.search(one))))
    words = [word for word in _WORD.findall(" ".join(whole)) if word.lower() not in written]
    unwanted = [*whole, *words, *map(str.title, words), *map(str.upper, words)]
    return regex.sub(r"(?<!\w)\L<names>(?!\w)", ",", text, names=unwanted) if whole else text
