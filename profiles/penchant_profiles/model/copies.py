"""One paper is often listed by several sources, and as a preprint too. It should count once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from penchant_profiles.document import Part, Person
from penchant_profiles.model.listing import Listing
from penchant_profiles.text.words import fold, normalise

_TELLING_LETTERS = 20  # a shorter title, such as "Editorial", may be that of several papers
_YEAR = 365.25 * 86_400
_NAME_WORD = re.compile(r"[^\W\d_]{2,}")
_SPELLED_UMLAUT = re.compile(r"(?<=[aou])e")


class _Byline(NamedTuple):
    families: set[str]
    words: set[str]
    has_user: bool


def repeats(listings: Sequence[Listing]) -> Iterator[Listing]:
    """All but the fullest listing of each paper. Among equals, the earliest in the list stays."""
    by_title = defaultdict(list)
    for listing in listings:
        by_title["".join(filter(str.isalnum, fold(normalise(listing.title))))].append(listing)
    for title, same in by_title.items():
        if not title or len(same) == 1 or not any(one.is_paper for one in same):
            continue
        is_telling, kept = len(title) >= _TELLING_LETTERS, list[tuple[Listing, _Byline]]()
        for listing in sorted(same, key=lambda one: -one.size):
            byline = _byline(listing.people())
            if any(
                (is_telling or _are_close(listing, other)) and _may_share_an_author(byline, theirs)
                for other, theirs in kept
            ):
                yield listing
            else:
                kept.append((listing, byline))


def _are_close(one: Listing, other: Listing) -> bool:
    """One source may give the day, and another only the year."""
    if one.source == other.source:
        return False
    return one.written is None or other.written is None or abs(one.written - other.written) < _YEAR


def _byline(people: Sequence[Person]) -> _Byline:
    families, words = set[str](), set[str]()
    for person in people:
        name = _SPELLED_UMLAUT.sub("", fold(normalise(person.name)))
        families.update(_NAME_WORD.findall(name.partition(",")[0])[-1:])
        words.update(_NAME_WORD.findall(name))
    return _Byline(families, words, any(person.part is Part.USER for person in people))


def _may_share_an_author(one: _Byline, other: _Byline) -> bool:
    """Sources shorten given names, and put them first or last. Names that are missing, or in
    another script, tell nothing."""
    if (
        (one.has_user and other.has_user)
        or one.families & other.words
        or other.families & one.words
    ):
        return True
    return set(map(str.isascii, one.families)).isdisjoint(map(str.isascii, other.families))
