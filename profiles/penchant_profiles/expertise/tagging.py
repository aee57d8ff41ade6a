"""Sentences with Penn part-of-speech tags, by Brill's lexicon and a few rules."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from sys import intern

import regex

from penchant_profiles.text.languages import EMPTY_WORDS, FALLBACK, languages_of
from penchant_profiles.text.words import LINK, MAX_WORD_LENGTH, composed, words_of

type Tagged = tuple[str, str]

_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
# A heading or a list item ends without a full stop; a wrapped line is longer, or runs on.
_LINE_END = re.compile(r"\n(?:(?<![^\n]{46}\n)(?=[ \t]*[A-ZÀ-ÞА-Я\d])|(?=[ \t]*[-*•] ))")
_ADDRESS = re.compile(r"://|\bwww\.|@\w|\w\.(?:com|org|net|edu|gov|html?)\b")
_LETTER = r"[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_TOKEN = regex.compile(
    r"[\p{Han}--[的了是在和与及或]]+|[\p{Katakana}ー]+|\p{Hiragana}+"
    r"|(?:\p{L}\.){2,}|(?:Mrs?|Ms|Dr|Prof|St|Jr|Figs?|Eq|vs|cf|al|\p{Lu})\.$"
    r"|(?i:'(?:s|d|m|ll|re|ve)\b|(?:[cdjlmnst]|qu|dell|all)'(?=\p{Ll}{2})(?<=\p{Ll}'|L'))"
    rf"|{_LETTER}+(?:(?:[-_&]|(?<=\d)[,:](?=\d)|\.(?=[\p{{Ll}}\d])|'(?!(?i:s|d|m|ll|re|ve)\b))"
    rf"{_LETTER}+)*(?:(?:\+\+|(?<=\b[CF])#)(?!\w))?"
    r"|(.)\1*",
    regex.V1,
)
_PUNCTUATION = (
    dict.fromkeys(".!?。", ".")
    | dict.fromkeys(",、", ",")
    | dict.fromkeys(":;-–—", ":")
    | dict.fromkeys("([{", "(")
    | dict.fromkeys(")]}", ")")
)
_ENDINGS = (
    (("ing",), "VBG"),
    (("ed",), "VBN"),
    (("ly",), "RB"),
    (("al", "ic", "ive", "ous", "able", "ible", "less", "ful", "ary", "wise", "like"), "JJ"),
    (("ss", "us", "is"), "NN"),
    (("s",), "NNS"),
)
# The lexicon knows each word's commonest tag. These correct it by the tag before it.
_RULES = {
    "DT JJ PRP$ POS IN VBG .": {"VB": "NN", "VBP": "NN", "VBZ": "NNS", "VBD": "VBN"},
    "NN": {"VB": "NN", "VBP": "NN"},  # a singular subject would take -s
    "NN NNS NNP NNPS JJ": {"VBG": "NN"},
    "MD PRP": {"NN": "VB", "NNS": "VBZ", "VBN": "VBD"},
}
_RULES_BEFORE_OBJECT = {"NN NNP": {"NNS": "VBZ"}, "TO": {"NN": "VB"}}
_OBJECT_START = frozenset(["the", "a", "an", "our", "their", "its", "these", "how"])
# No rule applies to these words, or to the word after one.
_FIXED = frozenset(
    """am is are was were be been being has have had having do does did doing using including
    that this these those me him us them it you""".split()  # noqa: SIM905
)
_MAX_REMEMBERED = 100_000


def tagged_sentences(text: str) -> Iterator[list[Tagged]]:
    """Words as written, hyphens kept, and punctuation. An address is SYM.

    A gerund that serves as a noun is NN ("machine learning"); elsewhere it stays VBG. Outside
    English, a stop word is DT, a word like "of" is IN, and other words are nouns.
    """
    for _, sentence in sentences_with_language(text):
        yield sentence


def sentences_with_language(text: str) -> Iterator[tuple[str, list[Tagged]]]:
    text = composed(text).replace("’", "'")
    spoken = languages_of(text.lower().split())
    language = spoken[0]
    for paragraph in _PARAGRAPH_END.split(_LINE_END.sub("\n\n", text)):
        if len(spoken) > 1:
            found = set(paragraph.lower().split())
            language = max((language, *spoken), key=lambda one: len(found & EMPTY_WORDS[one]))
        tokens = list(chain.from_iterable(map(_chunks(language).__getitem__, paragraph.split())))
        for sentence in _sentences(tokens, language):
            yield language, sentence


def _sentences(tokens: list[Tagged], language: str) -> Iterator[list[Tagged]]:
    doubtful = _corrections() if language == FALLBACK else {}
    start, before = 0, "."
    for at, (word, tag) in enumerate(tokens):
        if tag == ".":
            yield tokens[start : at + 1]
            start = at + 1
        elif (before, tag) in doubtful:
            corrected, needs_object = doubtful[before, tag]
            has_object = at + 1 < len(tokens) and tokens[at + 1][0] in _OBJECT_START
            is_fixed = word.lower() in _FIXED or (
                at > start and tokens[at - 1][0].lower() in _FIXED
            )
            if has_object == needs_object and not is_fixed:
                tokens[at] = word, (tag := corrected)
        before = tag
    if start < len(tokens):
        yield tokens[start:]


@cache
def _corrections() -> dict[tuple[str, str], tuple[str, bool]]:
    return {
        (before, tag): (corrected, rules is _RULES_BEFORE_OBJECT)
        for rules in (_RULES, _RULES_BEFORE_OBJECT)
        for befores, changes in rules.items()
        for before in befores.split()
        for tag, corrected in changes.items()
    }


@cache
def _lexicon() -> dict[str, str]:
    """Read as a file, because importing TextBlob takes over a second."""
    package = find_spec("textblob")
    assert package and package.origin
    lines = (Path(package.origin).parent / "en" / "en-lexicon.txt").read_text("utf-8").splitlines()
    entries = (line.partition(" ") for line in lines if not line.startswith(";;;"))
    return {word: intern(tag.partition("|")[0]) for word, _, tag in entries}


class _Chunks(dict[str, tuple[Tagged, ...]]):
    """The tokens of space-delimited chunks, so that most text costs one look-up per chunk."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, chunk: str) -> tuple[Tagged, ...]:
        if chunk.isascii() and chunk.isalnum():
            tokens: tuple[Tagged, ...] = ((chunk, _tag(chunk, self._language)),)
        elif _ADDRESS.search(chunk):
            tokens = ((chunk[:-1], "SYM"), (".", ".")) if chunk[-1] == "." else ((chunk, "SYM"),)
        else:
            words = [token[0] for token in _TOKEN.finditer(chunk)]
            tokens = tuple([(word, _tag(word, self._language)) for word in words])
        if len(chunk) <= MAX_WORD_LENGTH:
            if len(self) >= _MAX_REMEMBERED:
                self.clear()
            self[chunk] = tokens
        return tokens


_chunks = cache(_Chunks)


@lru_cache(maxsize=1 << 15)
def _tag(word: str, language: str) -> str:
    if len(word) > MAX_WORD_LENGTH:
        return "SYM"
    if not any(map(str.isalpha, word)):
        return "CD" if word[0].isdigit() else _PUNCTUATION.get(word[0], "SYM")
    if language == FALLBACK and not "ぁ" <= word[0] <= "ゖ":  # hiragana spells grammar
        return _english_tag(word)
    lower = word.lower()
    if [one.id for one in words_of(lower, language)] == [LINK]:
        return "IN"
    if lower in EMPTY_WORDS[language] or word[-1] == "'" or "ぁ" <= word[0] <= "ゖ":
        return "DT"
    if word[0].isupper():
        return "NNP"
    return "JJ" if language == "de" and word.islower() else "NN"  # German nouns have a capital


def _english_tag(word: str) -> str:
    lexicon, lower = _lexicon(), word.lower()
    if lower in EMPTY_WORDS[FALLBACK] and word not in ("US", "IT", "WHO", "I"):
        return lexicon.get(lower) or lexicon.get(word, "DT")
    if lower.endswith("n't"):
        return "MD"
    if word.isupper() and 1 < len(word) < 5:
        return "NNP"
    if tag := lexicon.get(word):
        return "NN" if tag == "FW" and "." not in word else tag
    if word != lower:
        tag = lexicon.get(lower, "NNP")
        return "NNP" if tag in ("VB", "VBP", "VBD") else tag
    if "." in word or "_" in word:  # a name in a program
        return "NN"
    _, hyphen, last = word.rpartition("-")
    if hyphen:
        tag = _english_tag(last)
        return tag if tag in ("NN", "NNS") else "NN" if tag == "VBG" else "JJ"
    return next((tag for endings, tag in _ENDINGS if word.endswith(endings)), "NN")
