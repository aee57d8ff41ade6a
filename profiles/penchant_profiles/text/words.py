"""From one space-delimited chunk of text to its words."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple
from zlib import crc32

import regex
import Stemmer

from penchant_profiles.text.languages import EMPTY_WORDS, FALLBACK
from penchant_profiles.text.memo import Memo, forgettable

GAP = 0
"""The id of anything that ends a phrase: punctuation, a stop word, a number, an address."""
LINK = 1
"""The id of a small word that may stand inside a phrase, as in "analysis of variance"."""

MAX_WORD_LENGTH = 64

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]+")
# A word with its ending, or punctuation but for a mark that only joins two words.
_SPACED = (
    r"{word}+(?:\+\+(?!{letter})|(?<=\b[cf])#(?!\w))?(?:['’](?:t|s|d|m|ll|re|ve)\b)?"
    r"|(?!(?<=\w)[-_‐]\w).[!-/:-@\[-^]*+|\n"
)
_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]", regex.V1)
_ADDRESS = r"://|@(?<=\w@)\w|\.(?<=\w\.)(?:com|org|net|edu|gov|html?)\b"
# `re` is several times faster than `regex`, but knows no scripts or marks.
_ASCII_TOKEN = re.compile(_SPACED.format(word="[A-Za-z0-9]", letter="[A-Za-z]"), re.ASCII)
_TOKEN = regex.compile(
    f"{_UNSPACED_RUN.pattern}|" + _SPACED.format(word=_WORD.pattern, letter=r"\p{L}"), regex.V1
)
_ASCII_ADDRESS, _ANY_ADDRESS = re.compile(_ADDRESS, re.ASCII), regex.compile(_ADDRESS)
_WWW = regex.compile(r"\W*www\.")
_GRAMMAR = regex.compile(r"\p{Hiragana}|[的了是在和我们]")
_SERIAL = regex.compile(r"^\d+\w{0,2}$|^0x|\d\D+\d+\D+\d")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Arabic}])\p{Mn}+")
_PILE_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{32,}")  # sorting them takes quadratic time
_INVISIBLE = "\xad\u200c\u200d\u2060\ufeff"
_LETTERS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
)
_LINKS = {"en": {"of"}, "nl": {"van"}, "de": {"von", "der"}, "fr": {"de", "du", "des"}} | {
    "es": {"de", "del"},
    "it": {"di"},
    "pt": {"de", "do", "da"},
}
# Courtesies and calendar words are frequent in anyone's mail and describe no one.
_SMALL_TALK = frozenset(
    """hi hello dear thanks thank regards cheers sincerely please wrote re fwd fw
    hoi groet groeten bedankt hallo danke gruß grüße bonjour merci cordialement hola gracias saludos
    monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec""".split()  # noqa: SIM905
)
_stemmers = threading.local()  # a Stemmer must not be shared between threads


class Word(NamedTuple):
    text: str
    """As written, in lower case."""
    stem: str
    """What the index holds. Empty for punctuation."""
    id: int
    """What a term model counts: a hash of the stem, or GAP or LINK."""


PUNCTUATION = Word("", "", GAP)


def normalise(text: str) -> str:
    return composed(text).lower()


def composed(text: str) -> str:
    """In NFKC, and without the invisible characters that may stand inside a word."""
    if text.isascii():
        return text
    if not unicodedata.is_normalized("NFKC", text):
        text = unicodedata.normalize("NFKC", _PILE_OF_MARKS.sub(" ", text))
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return text


def fold(word: str) -> str:
    """Drop accents, but not the marks that other scripts spell with."""
    if word.isascii():
        return word
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def stem(word: str, language: str) -> str:
    """Accents go first, so that a word typed without them has the same stem."""
    stemmers = vars(_stemmers)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, 0)
    return str(stemmers[language].stemWord(fold(word)))


def shared_length(*texts: str) -> int:
    """Of the beginning that they all have."""
    is_shared = (len(set(column)) == 1 for column in zip(*texts, strict=False))
    return sum(takewhile(bool, is_shared))


def word_id(word_stem: str) -> int:
    return max(crc32(word_stem.encode()), LINK + 1)


def words_of(chunk: str, language: str) -> tuple[Word, ...]:
    """The words of a normalised chunk."""
    return _known_words(language)[chunk]


@cache
def _known_words(language: str) -> Memo[tuple[Word, ...]]:
    return forgettable(Memo(partial(_words_of, language), 1 << 15))


def _words_of(language: str, chunk: str) -> tuple[Word, ...]:
    of_token = partial(token_words, language, is_address(chunk))
    return tuple(word for token in tokens_of(chunk) for word in of_token(token))


def tokens_of(chunks: str) -> list[str]:
    """The words and marks of one chunk, or of one on each line with the line breaks between."""
    return (_ASCII_TOKEN if chunks.isascii() else _TOKEN).findall(chunks)


def is_address(chunk: str) -> bool:
    pattern = _ASCII_ADDRESS if chunk.isascii() else _ANY_ADDRESS
    return bool(pattern.search(chunk) or ("www." in chunk and _WWW.match(chunk)))


def is_unspaced(text: str) -> bool:
    """Whether text begins in a script that is written without spaces between words."""
    return not text.isascii() and _UNSPACED_RUN.match(text) is not None


def token_words(language: str, in_address: bool, token: str) -> tuple[Word, ...]:
    """Those of an address are searchable but not interests."""
    if is_unspaced(token):
        return tuple(_character_pairs(token))
    if not (token.isalnum() or _WORD.match(token)):
        return (PUNCTUATION,)
    text, _, ending = token.replace("’", "'").partition("'")
    word = _word(text, language)
    return (Word(word.text, word.stem, GAP) if in_address or ending == "t" else word,)


def _word(text: str, language: str) -> Word:
    if len(text) > MAX_WORD_LENGTH:
        return PUNCTUATION
    word_stem = stem(text, language)
    if text in _LINKS.get(language, ()):
        return Word(text, word_stem, LINK)
    is_empty = (
        len(text) < 2
        or text in EMPTY_WORDS[language]
        or text in EMPTY_WORDS[FALLBACK]  # English turns up inside every other language
        or text in _SMALL_TALK
        or (not text.isalpha() and _SERIAL.search(text) and text not in ("2d", "3d", "5g"))
    )
    return Word(text, word_stem, GAP if is_empty else word_id(word_stem))


def _character_pairs(run: str) -> Iterator[Word]:
    """Overlapping pairs stand in for words; single characters are only for the index."""
    for start, character in enumerate(run):
        yield Word(character, character, GAP)
        if len(pair := run[start : start + 2]) == 2:
            yield Word(pair, pair, GAP if _GRAMMAR.search(pair) else word_id(pair))
