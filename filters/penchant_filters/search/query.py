"""What a search asks for, as a tree of conditions."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property

from msgspec import Struct
from numpy.typing import ArrayLike


class Field(StrEnum):
    TEXT = "text"  # the title and the people too
    TITLE = "title"
    FROM = "from"
    TO = "to"
    TYPE = "type"


class Word(Struct, frozen=True):
    text: str
    field: Field = Field.TEXT


class Prefix(Struct, frozen=True):
    text: str
    field: Field = Field.TEXT


class Phrase(Struct, frozen=True):
    """Words side by side, with any punctuation between."""

    words: tuple[Word | Prefix, ...]
    literal: str = ""
    """If set, they must be written just so, as in an address or `foo_bar`."""
    is_name: bool = False
    """They need only be in one person's name: "Ann Lee" is also "Lee, Ann B."."""

    @property
    def field(self) -> Field:
        return self.words[0].field

    @property
    def looked_up(self) -> list[Word | Prefix]:
        """Too many terms begin with one letter, so the end of `3.1*` is left to the text."""
        return [one for one in self.words if isinstance(one, Word) or len(one.text) > 1]


class Term(Struct, frozen=True):
    """As the index holds it."""

    text: str


class Period(Struct, frozen=True):
    start: float
    end: float


class Among(Struct, frozen=True, eq=False):
    keys: ArrayLike


class AllOf(Struct, frozen=True):
    parts: tuple[Condition, ...]


class AnyOf(Struct, frozen=True):
    parts: tuple[Condition, ...]


class Not(Struct, frozen=True):
    part: Condition


type Leaf = Word | Prefix | Phrase | Term | Period | Among
type Condition = Leaf | AllOf | AnyOf | Not
NOTHING = AnyOf(())


class Query(Struct, frozen=True, dict=True):
    condition: Condition

    @cached_property
    def wanted(self) -> list[Word | Prefix]:
        """What is looked for in titles and texts: it is scored and highlighted."""
        found: list[Word | Prefix] = []
        for leaf in _sought(self.condition):
            found += leaf.looked_up if isinstance(leaf, Phrase) else [leaf]
        return list(dict.fromkeys(found))

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(one.text for one in self.wanted))

    @property
    def literals(self) -> list[str]:
        phrases = (one for one in _sought(self.condition) if isinstance(one, Phrase))
        return [one.literal for one in phrases if one.literal]

    @property
    def length(self) -> int:
        """How exact it is: how many words a match must have, and at least 1."""
        return max(_length(self.condition), 1)


def _sought(condition: Condition) -> Iterator[Word | Prefix | Phrase]:
    match condition:
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from _sought(part)
        case Word() | Prefix() | Phrase() if condition.field in (Field.TEXT, Field.TITLE):
            yield condition


def _length(condition: Condition) -> int:
    match condition:
        case AllOf(parts):
            return sum(map(_length, parts))
        case AnyOf(parts):
            return min(filter(None, map(_length, parts)), default=0)
    return sum(len(one.words) if isinstance(one, Phrase) else 1 for one in _sought(condition))
