"""From what was typed to a query. Whatever is not plainly an operator is a word."""

import math
import re
from collections import deque
from collections.abc import Callable, Collection

from msgspec import Struct
from numpy.typing import ArrayLike

from penchant_filters.search.days import start_of
from penchant_filters.search.fields import searched_words, type_named
from penchant_filters.search.query import (
    NOTHING,
    AllOf,
    Among,
    AnyOf,
    Condition,
    Field,
    Not,
    Period,
    Phrase,
    Prefix,
    Query,
    Word,
)
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.languages import EMPTY_WORDS, languages_of
from penchant_profiles.text.words import fold, is_unspaced, normalise

MAX_QUERY_LENGTH = 1000
MIN_PREFIX_LENGTH = 2
OPERATORS = ("AND", "OR", "NOT")

_MAX_DEPTH = 20
_FIELDS = {"subject": Field.TITLE, "author": Field.FROM, "cc": Field.TO, "ext": Field.TYPE} | {
    field.value: field for field in Field if field is not Field.TEXT
}
_LABELS = "|".join([*_FIELDS, "in", "after", "before"])
_TOKEN = re.compile(
    rf"""(?P<sign>[()]|(?<![^\s(])-(?=[^\s)-]))
    | (?:(?P<label>(?i:{_LABELS})):\s*(?=[^\s)]))?
      (?: ["“„«»](?P<quoted>[^"“”„«»]+)["“”«»](?!\w) | (?P<bare>[^\s()]+) )""",
    re.VERBOSE,
)
_WRITTEN = re.compile(r"[\w@](?:.*\w)?")
_LITERAL = re.compile(r"\S+[_@]\S+|@\S+\.\S+|\d+(?:\.\d+)+")


class Context(Struct, frozen=True):
    """What some operators need to know of the user's set-up."""

    me: Collection[str] = ()
    keys_in: Callable[[str], ArrayLike] = lambda place: ()


def parse_query(text: str, context: Context | None = None) -> Query:
    if len(text) > MAX_QUERY_LENGTH:
        raise PenchantError(f"a query can have at most {MAX_QUERY_LENGTH} characters")
    return Query(_Parser(text, context or Context()).all_of(0) or NOTHING)


def bare_words(text: str) -> list[re.Match[str]]:
    """Where the query has something that is looked for as it stands, and might be misspelt."""
    is_text = (None, Field.TITLE, "subject")
    return [
        word
        for token in _TOKEN.finditer(text)
        if (token["label"] and token["label"].lower()) in is_text and not token["sign"]
        for word in re.compile(r"\b[^\W\d_]{3,}\b(?!\*)").finditer(
            text, *token.span(token.lastgroup or 0)
        )
        if word[0] not in OPERATORS
    ]


class _Parser:
    """OR binds closer than the space between words: `a b OR c` is a, and one of b and c."""

    def __init__(self, text: str, context: Context) -> None:
        self._tokens = deque(one for one in _TOKEN.finditer(text) if one["sign"] or one[0] != "-")
        self._context = context
        self._empty = EMPTY_WORDS[languages_of(normalise(text).split())[0]]
        if not text.isupper():  # IT, WHO, May and vitamin A are meant; an opening "The" is not
            words = [one for one in re.findall(r"\w+", text) if one not in OPERATORS]
            meant = (one for at, one in enumerate(words) if not one[not at :].islower())
            self._empty -= {one.lower() for one in meant if len(one) > 1 or one != words[0]}
        if all(token[0] in OPERATORS for token in self._tokens):
            self._tokens = deque(_TOKEN.finditer(text.lower()))

    def all_of(self, depth: int, label: str = "") -> Condition | None:
        if depth > _MAX_DEPTH:
            raise PenchantError(f"a query can have at most {_MAX_DEPTH} levels of brackets")
        parts = []
        while self._tokens:
            if self._takes(")") and depth:
                break
            if part := self._any_of(depth, label):
                parts.append(part)
        parts = list(dict.fromkeys(parts))
        telling = [part for part in parts if not self._says_nothing(part)]
        return _joined(AllOf, telling if Query(AllOf(tuple(telling))).wanted else parts)

    def _any_of(self, depth: int, label: str) -> Condition | None:
        parts = [self._single(depth, label)]
        while self._takes("OR"):
            parts.append(self._single(depth, label))
        return _joined(AnyOf, list(filter(None, parts)))

    def _single(self, depth: int, label: str) -> Condition | None:
        is_negated = False
        while self._tokens and self._tokens[0][0] in ("-", *OPERATORS):
            is_negated ^= self._tokens.popleft()[0] in ("-", "NOT")
        if not self._tokens or self._tokens[0][0] == ")":
            return None
        token = self._tokens.popleft()
        if token[0] == "(":
            part = self.all_of(depth + 1, label)
        elif re.fullmatch(rf"(?i:{_LABELS}):", token[0]) and self._takes("("):
            part = self.all_of(depth + 1, token[0][:-1].lower())
        else:
            text = token["quoted"] or token["bare"]
            part = self._leaf((token["label"] or label).lower(), text, bool(token["quoted"]))
        return Not(part) if part and is_negated else part

    def _leaf(self, label: str, text: str, is_quoted: bool) -> Condition | None:
        field = _FIELDS.get(label, Field.TEXT)
        if label == "in":
            return Among(self._context.keys_in(text))
        if label == "after":
            return Period(start_of(text), math.inf)
        if label == "before":
            return Period(-math.inf, start_of(text))
        if field is Field.TYPE:
            return AnyOf(tuple(Word(type_named(one), field) for one in text.split(",")))
        if field in (Field.FROM, Field.TO) and text.lower() == "me":
            return AnyOf(tuple(filter(None, [_written(one, field) for one in self._context.me])))
        if text.endswith("*"):
            return _prefix(text, field)
        if field in (Field.FROM, Field.TO) and " " in text and (words := _words(text)):
            return Phrase(tuple(Word(one, field) for one in words), is_name=True)
        return _written(text, field, is_quoted=is_quoted)

    def _says_nothing(self, part: Condition) -> bool:
        return isinstance(part, Word) and part.field is Field.TEXT and part.text in self._empty

    def _takes(self, text: str) -> bool:
        return bool(self._tokens and self._tokens[0][0] == text and self._tokens.popleft())


def _written(text: str, field: Field, *, is_quoted: bool = False) -> Condition | None:
    words = tuple(Word(one, field) for one in _words(text))
    written = _WRITTEN.search(fold(normalise(text)))
    literal = written[0] if written and _LITERAL.fullmatch(written[0]) else ""
    if words and literal:
        return Phrase(words, literal)
    if len(words) < 2:
        return (Phrase(words) if is_quoted else words[0]) if words else None
    if not is_quoted and any(is_unspaced(word.text) for word in words):
        return AllOf(words)  # with no spaces to go by, nobody knows where its words end
    return Phrase(words)


def _prefix(text: str, field: Field) -> Condition | None:
    if not (words := _words(text)) or not text.rstrip("*")[-1].isalnum():  # as in 10.0.*
        return _written(text, field)
    if len(words) == 1 and len(words[0]) < MIN_PREFIX_LENGTH and not is_unspaced(words[0]):
        return Word(words[0], field)  # as in A*
    parts: tuple[Word | Prefix, ...] = tuple(Word(one, field) for one in words[:-1])
    parts += (Prefix(words[-1], field),)
    if len(parts) == 1:
        return parts[0]
    return AllOf(parts) if any(map(is_unspaced, words)) else Phrase(parts)


def _words(text: str) -> list[str]:
    return [word for chunk in normalise(text).split() for word in searched_words(chunk)]


def _joined(join: type[AllOf] | type[AnyOf], parts: list[Condition]) -> Condition | None:
    return join(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)
