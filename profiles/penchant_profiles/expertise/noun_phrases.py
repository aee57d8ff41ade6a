"""A document's noun phrases, each with the noun that introduces it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any

from msgspec import Struct
lazy from nltk import RegexpParser

from penchant_profiles.document import Document, digest
from penchant_profiles.expertise.skill_types import ARTICLES, PREPOSITIONS
from penchant_profiles.expertise.tagging import Tagged, sentences_with_language
from penchant_profiles.text.analyser import own_words
from penchant_profiles.text.languages import EMPTY_WORDS, FALLBACK

MAX_WORDS = 6
MAX_CHARACTERS = 200_000
"""Of one document's text."""

_GRAMMAR = "NP: {<JJ.*|VBG|VBN|CD|NN.*>* <NN.*|VBG>}"
_CHUNKABLE = frozenset(["JJ", "JJR", "JJS", "VBG", "VBN", "CD", "NN", "NNS", "NNP", "NNPS"])

_LAST_STOP = re.compile(r"(?<= [A-Z])\.$")  # "vitamin D." is taken for an initial
_MAX_RUN = 30  # longer is a list of words, on which the chunker would take quadratic time


class Phrases(Struct, frozen=True, array_like=True):
    """All that mining keeps of one document. It depends on no setting and no other document."""

    spellings: list[str]
    introducers: list[str]
    """For each phrase, "method" if it follows "method for", or else nothing."""
    in_title: int
    """How many of them, from the first."""
    acronyms: dict[str, str]
    """Those that it defines."""
    subject: str
    """Equal for the messages of a thread."""
    language: str


def phrases_of(document: Document) -> Phrases:
    title, text = own_words(document)
    names = {person.name.lower() for person in document.people}
    spellings, introducers = list[str](), list[str]()
    acronyms, languages = dict[str, str](), Counter[str]()
    for part in (title, text):
        in_title = len(spellings)
        for language, sentence in sentences_with_language(part[:MAX_CHARACTERS]):
            languages[language] += len(sentence)
            for start, end in noun_phrases(sentence):
                words = [word for word, _ in sentence[start:end]]
                if (spelling := _LAST_STOP.sub("", " ".join(words))).lower() not in names:
                    spellings.append(spelling)
                    introducers.append(introducer(sentence, start))
                    acronyms |= _defined(words, sentence[end : end + 3])
    subject = digest(" ".join(title.lower().split()) or document.identity)[:12]
    language = max(languages, key=languages.__getitem__, default=FALLBACK)
    return Phrases(spellings, introducers, in_title, acronyms, subject, language)


def noun_phrases(sentence: Sequence[Tagged]) -> Iterator[tuple[int, int]]:
    """Where each begins and ends."""
    start, run = 0, list[str]()
    for at, token in enumerate([*sentence, ("", "")]):
        if _is_chunkable(token):
            run.append(token[1])
            continue
        if 0 < len(run) <= _MAX_RUN:
            yield from ((start + first, start + end) for first, end in _chunks(tuple(run)))
        start, run = at + 1, []


def opening_phrase(sentence: Sequence[Tagged]) -> str:
    """The noun phrase that it begins with, if any. For just that, nltk need not be imported."""
    run = list(takewhile(_is_chunkable, sentence))
    while run and not run[-1][1].startswith(("NN", "VBG")):
        run.pop()
    return " ".join(word for word, _ in run) if len(run) <= MAX_WORDS else ""


def introducer(sentence: Sequence[Tagged], start: int) -> str:
    """The noun before the preposition, and perhaps article, that the phrase at `start` follows."""
    start -= start > 0 and sentence[start - 1][0].lower() in ARTICLES
    if start < 2 or sentence[start - 1][0].lower() not in PREPOSITIONS:
        return ""
    word, tag = sentence[start - 2]
    return word.lower() if tag.startswith("NN") else ""


def _is_chunkable(token: Tagged) -> bool:
    word, tag = token
    return tag in _CHUNKABLE and (word.lower() not in EMPTY_WORDS[FALLBACK] or tag == "NNP")


@lru_cache(maxsize=1 << 16)  # few runs of tags are common, so nltk is seldom asked
def _chunks(tags: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    tree = _chunker().parse(list(enumerate(tags)))
    spans = ((one[0][0], one[-1][0] + 1) for one in tree.subtrees(lambda one: one.label() == "NP"))
    return tuple((start, end) for start, end in spans if end - start <= MAX_WORDS)


@cache
def _chunker() -> Any:
    return RegexpParser(_GRAMMAR)


def _defined(words: list[str], following: Sequence[Tagged]) -> dict[str, str]:
    """An acronym in brackets whose letters are the initials of the phrase's last words."""
    if len(following) < 3 or (following[0][0], following[2][0]) != ("(", ")"):
        return {}
    acronym = following[1][0].removesuffix("s")
    if len(acronym) > 1 and acronym.isupper():
        for start in range(len(words)):
            whole = words[start:]
            for parts in (whole, "-".join(whole).split("-")):
                if "".join(part[:1] for part in parts).upper() == acronym:
                    return {acronym: " ".join(whole)}
    return {}
