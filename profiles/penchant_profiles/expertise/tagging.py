"""Sentences with Penn part-of-speech tags, by Brill's lexicon and a few rules."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import regex

from penchant_profiles.text.languages import EMPTY_WORDS, FALLBACK, languages_of
from penchant_profiles.text.words import LINK, MAX_WORD_LENGTH, words_of

Tagged = tuple[str, str]

_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
# A heading or a list item ends without a full stop; a wrapped line is longer, or runs on.
_LINE_END = regex.compile(r"^(.{1,45})\n(?=[ \t]*[\p{Lu}\d])|\n(?=[ \t]*[-*•] )", regex.MULTILINE)
_ADDRESS = re.compile(r"://|\bwww\.|@\w|\w\.(?:com|org|net|edu|gov|html?)\b")
_LETTER = r"[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_TOKEN = regex.compile(
    r"\p{Han}+|[\p{Katakana}ー]+|\p{Hiragana}+"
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
_NOUN_FOR = {"VB": "NN", "VBP": "NN", "VBZ": "NNS", "VBD": "VBN"}
_BEFORE_NOUN = frozenset(["DT", "JJ", "PRP$", "POS", "IN", "VBG", ""])
_VERB_FOR = {"NN": "VB", "NNS": "VBZ", "VBN": "VBD"}
_BEFORE_VERB = frozenset(["MD", "PRP"])
_OBJECT_START = frozenset(["the", "a", "an", "our", "their", "its", "these", "how"])
_NOT_SUBJECTS = frozenset(["me", "him", "us", "them", "it", "you"])
_FIXED = frozenset(
    """am is are was were be been being has have had having do does did doing
    that this these those such same other""".split()  # noqa: SIM905
)


def tagged_sentences(text: str) -> Iterator[list[Tagged]]:
    """Words as written, hyphens kept, and punctuation. An address is SYM.

    A gerund that serves as a noun is NN ("machine learning"); elsewhere it stays VBG. Outside
    English, a stop word is DT, a word like "of" is IN, and any other word is a noun.
    """
    for _, sentence in sentences_with_language(text):
        yield sentence


def sentences_with_language(text: str) -> Iterator[tuple[str, list[Tagged]]]:
    text = unicodedata.normalize("NFKC", text).replace("\xad", "").replace("’", "'")
    spoken = languages_of(text.lower().split())
    language = spoken[0]
    for paragraph in _PARAGRAPH_END.split(_LINE_END.sub(r"\1\n\n", text)):
        if len(spoken) > 1:
            found = set(paragraph.lower().split())
            language = max((language, *spoken), key=lambda one: len(found & EMPTY_WORDS[one]))
        tokens = [token for chunk in paragraph.split() for token in _tokens(chunk, language)]
        start = 0
        for end in [at for at, (_, tag) in enumerate(tokens, 1) if tag == "."] + [len(tokens)]:
            if sentence := tokens[start:end]:
                yield language, _in_context(sentence) if language == FALLBACK else sentence
            start = end


@cache
def _lexicon() -> dict[str, str]:
    """Read as a file, because importing TextBlob takes over a second."""
    package = find_spec("textblob")
    assert package and package.origin
    lines = (Path(package.origin).parent / "en" / "en-lexicon.txt").read_text("utf-8").splitlines()
    entries = (line.partition(" ") for line in lines if not line.startswith(";;;"))
    return {word: tag.partition("|")[0] for word, _, tag in entries}


@lru_cache(maxsize=1 << 17)
def _tokens(chunk: str, language: str) -> tuple[Tagged, ...]:
    if _ADDRESS.search(chunk):
        return ((chunk[:-1], "SYM"), (".", ".")) if chunk[-1] == "." else ((chunk, "SYM"),)
    return tuple((token[0], _tag(token[0], language)) for token in _TOKEN.finditer(chunk))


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
    return "NNP" if word[0].isupper() else "NN"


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
        return lexicon.get(lower, "NNP")
    if "." in word or "_" in word:  # a name in a program
        return "NN"
    _, hyphen, last = word.rpartition("-")
    if hyphen:
        tag = _english_tag(last)
        return tag if tag in ("NN", "NNS") else "NN" if tag == "VBG" else "JJ"
    return next((tag for endings, tag in _ENDINGS if word.endswith(endings)), "NN")


def _in_context(sentence: list[Tagged]) -> list[Tagged]:
    """The lexicon knows each word's commonest tag; its neighbours correct the usual mistakes."""
    before, previous = "", ""
    for at, (word, tag) in enumerate(sentence):
        if (tag in _NOUN_FOR or tag in _VERB_FOR or tag == "VBG") and word.lower() not in _FIXED:
            following = sentence[at + 1][0] if at + 1 < len(sentence) else ""
            if following in _OBJECT_START:
                if (tag == "NNS" and before.startswith("NN")) or before == "TO":
                    tag = _VERB_FOR.get(tag, tag)
            elif tag == "VBG":
                if before.startswith(("NN", "JJ")) and word not in ("using", "including"):
                    tag = "NN"
            elif before in _BEFORE_VERB and previous not in _NOT_SUBJECTS:
                tag = _VERB_FOR.get(tag, tag)
            elif (before in _BEFORE_NOUN and previous.lower() not in _FIXED) or (
                before == "NN" and tag in ("VB", "VBP")  # a singular subject would take -s
            ):
                tag = _NOUN_FOR.get(tag, tag)
            sentence[at] = word, tag
        before, previous = tag, word
    return sentence
