"""A document as arrays, with one entry for each token."""

import math
import struct
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.document import Document
from penchant_profiles.expertise.keyphrases.prose import prose
from penchant_profiles.expertise.tagging import Tagged, sentences_with_language
from penchant_profiles.text.background import general_frequencies
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import Indices, WordIds
from penchant_profiles.text.words import LINK, word_id, words_of

type Table = NDArray[np.float32]

_RAREST = 1e-7
_BREAK = ("", "")
_ENDINGS = (("ion", "ions"), ("ing",), ("ity", "ness", "ment", "nce", "ism"), ("er", "or", "ers"))
_PREPOSITIONS = ("using", "including", "regarding", "concerning", "according")
_LONG_WORD = 16
_PACKED = struct.Struct("<IfB9B")
_ROW = np.dtype([("stem", "<u4"), ("rarity", "<f4"), ("role", "u1"), ("shape", "u1", 9)])
_MAX_REMEMBERED = 100_000


class Role:
    """Those up to ADVERB can be part of a phrase. Plain numbers: numpy is slow with an enum."""

    NOUN = 0
    PLURAL = 1
    NAME = 2
    GERUND = 3
    ADJECTIVE = 4
    PARTICIPLE = 5
    VERB = 6
    ADVERB = 7
    OF = 8
    PREPOSITION = 9
    THE = 10
    DETERMINER = 11
    AND = 12
    NUMBER = 13
    PRONOUN = 14
    OTHER_WORD = 15
    COMMA = 16
    BRACKET = 17
    SYMBOL = 18
    BREAK = 19


ROLES = Role.BREAK + 1
_ROLE_OF = {
    tag: role
    for tags, role in {
        "NN": Role.NOUN,
        "NNS": Role.PLURAL,
        "NNP NNPS": Role.NAME,
        "VBG": Role.GERUND,
        "JJ JJR JJS": Role.ADJECTIVE,
        "VBN": Role.PARTICIPLE,
        "VB VBD VBP VBZ": Role.VERB,
        "RB": Role.ADVERB,
        "IN TO": Role.PREPOSITION,
        "DT PRP$ POS": Role.DETERMINER,
        "CC": Role.AND,
        "CD": Role.NUMBER,
        "PRP": Role.PRONOUN,
        ",": Role.COMMA,
        "(": Role.BRACKET,
        "SYM : )": Role.SYMBOL,
        ".": Role.BREAK,
    }.items()
    for tag in tags.split()
} | {"": Role.BREAK}


@dataclass(frozen=True, slots=True)
class Tokens:
    """They begin and end with a break, so every word has two neighbours."""

    words: list[Tagged]
    stems: WordIds
    roles: Indices
    rarity: Table
    """In general use, as a negative logarithm."""
    shapes: Table
    """Columns: a capital first, a later capital, a hyphen, any sign, the length, some endings."""
    title_end: int
    language: str


def tokens_of(document: Document) -> Tokens:
    title, text = prose(document)
    words, spoken = [_BREAK], Counter({FALLBACK: 0})
    title_end = 1 + sum(len(one) + 1 for _, one in sentences_with_language(title))
    for language, sentence in sentences_with_language(f"{title}\n\n{text}"):
        words += sentence
        words.append(_BREAK)
        spoken[language] += len(sentence)
    language = spoken.most_common(1)[0][0]
    rows = np.frombuffer(b"".join(map(_descriptions(language).__getitem__, words)), _ROW)
    stems, roles = rows["stem"].copy(), rows["role"].astype(np.int64)
    shapes = rows["shape"].astype(np.float32)
    return Tokens(words, stems, roles, rows["rarity"].copy(), shapes, title_end, language)


class _Descriptions(dict[Tagged, bytes]):
    """Each token as a packed row."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._frequencies = general_frequencies(language, _RAREST)

    def __missing__(self, tagged: Tagged) -> bytes:
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        word, tag = tagged
        if tag in ("CD", "SYM"):
            word = ""
        lower, role = word.lower(), _ROLE_OF.get(tag, Role.OTHER_WORD)
        parts = list(words_of(lower, self._language))
        ids = [part.id for part in parts]
        if lower == "the":
            role = Role.THE
        elif lower in _PREPOSITIONS:
            role = Role.PREPOSITION
        elif ids == [LINK]:
            role = Role.OF
        elif role <= Role.ADVERB and max(ids, default=0) <= LINK:
            role = Role.NAME if len(word) == 1 and word.isupper() else Role.OTHER_WORD
        frequency = min([self._frequencies.get(part, _RAREST / 3) for part in lower.split("-")])
        self[tagged] = row = _PACKED.pack(
            word_id(" ".join([part.stem for part in parts])),
            -math.log10(frequency),
            role,
            *(word[:1].isupper(), word[1:] != lower[1:], "-" in word, not word.isalpha()),
            *(min(len(word), _LONG_WORD), *map(lower.endswith, _ENDINGS)),
        )
        return row


_descriptions = cache(_Descriptions)
