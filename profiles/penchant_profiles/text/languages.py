"""Which language a text is in, judged by its stop words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from whoosh.lang.stopwords import stoplists

# Those with both a stop list and a Snowball stemmer. An earlier one wins a tie.
LANGUAGES = ("en", "nl", "de", "fr", "es", "it", "pt", "sv", "da", "no", "fi", "hu", "tr", "ru")
FALLBACK = "en"
STOP_WORDS: dict[str, frozenset[str]] = {code: frozenset(stoplists[code]) for code in LANGUAGES}

# Words that Whoosh's lists lack and that say as little.
_ALSO_EMPTY = {
    "en": "also could would might must shall may cannot yet however thus therefore via per etc",
    "nl": "we wij jullie onze ons deze graag even",
    "de": "dass ab beim",
    "fr": "les ils elles cette cet ces plus comme aussi très être avoir dont où si",
    "es": "así cada ser",
}
EMPTY_WORDS = {
    code: words | frozenset(_ALSO_EMPTY.get(code, "").split()) for code, words in STOP_WORDS.items()
}

# One letter is as often a variable or an initial as it is a word.
_CLUES = frozenset(word for words in EMPTY_WORDS.values() for word in words if len(word) > 1)
FOREIGN_CLUES = _CLUES - EMPTY_WORDS[FALLBACK]
_MIN_CLUES = 2


def passages(title: str, text: str) -> Iterator[tuple[str, int]]:
    """Of lower-case text, each run of one language, with how many space-delimited chunks it has.
    A title is too short to tell its language by, so it is judged with the text's opening."""
    text = " ".join(title.split()) + "\n" + text
    spoken = languages_of(chunks := text.split())
    if len(spoken) == 1:
        yield spoken[0], len(chunks)
        return
    language = spoken[0]
    for line in text.replace(". ", ".\n").splitlines():
        chunks = line.split()
        # A line without any continues the one before it.
        if (clues := _CLUES.intersection(chunks)) and not clues <= EMPTY_WORDS[language]:
            language = max((language, *spoken), key=lambda one: len(clues & EMPTY_WORDS[one]))
        yield language, len(chunks)


def languages_of(chunks: Sequence[str]) -> list[str]:
    """The main language, then each other one that explains stop words which it does not."""
    clues = _CLUES.intersection(chunks)
    if len(clues & FOREIGN_CLUES) < clues_needed(len(chunks)):
        return [FALLBACK]
    spoken: list[str] = []
    while clues:
        votes = _votes(clues)
        best = max(LANGUAGES, key=votes.__getitem__)
        if spoken and votes[best] <= _MIN_CLUES:
            break
        if not spoken and best != FALLBACK and not _is_clear(best, clues, len(chunks)):
            best = FALLBACK
        spoken.append(best)
        clues -= EMPTY_WORDS[best]
    return spoken


def _is_clear(language: str, clues: frozenset[str], length: int) -> bool:
    return len(clues & FOREIGN_CLUES & EMPTY_WORDS[language]) >= clues_needed(length)


def clues_needed(length: int) -> int:
    """One is too few: "AI", "MIT" and "car" are all stop words somewhere."""
    return _MIN_CLUES + (length > 30)


def _votes(clues: frozenset[str]) -> Counter[str]:
    return Counter(chain.from_iterable(map(_speakers, clues)))


@cache
def _speakers(clue: str) -> tuple[str, ...]:
    return tuple(code for code in LANGUAGES if clue in EMPTY_WORDS[code])
