"""One paper is often listed by several sources, and as a preprint too. It should count once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from penchant_profiles.model.listing import Listing
from penchant_profiles.text.words import fold, normalise

_TELLING_LETTERS = 20  # a shorter title, such as "Editorial", may be that of several papers
_YEAR = 365.25 * 86_400


def repeats(listings: Sequence[Listing]) -> Iterator[Listing]:
    """All but the fullest listing of each paper. Among equals, the earliest in the list stays."""
    by_title = defaultdict(list)
    for listing in listings:
        by_title["".join(filter(str.isalnum, fold(normalise(listing.title))))].append(listing)
    for title, same in by_title.items():
        if not title or not any(one.is_paper for one in same):
            continue
        kept: list[Listing] = []
        for listing in sorted(same, key=lambda one: -one.size):
            if any(len(title) >= _TELLING_LETTERS or _are_close(listing, one) for one in kept):
                yield listing
            else:
                kept.append(listing)


def _are_close(one: Listing, other: Listing) -> bool:
    """One source may give the day, and another only the year."""
    if one.source == other.source:
        return False
    return one.written is None or other.written is None or abs(one.written - other.written) < _YEAR
