"""What the sources of a person's papers agree on."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from penchant_profiles.errors import PenchantError

MAX_OWN_WORKS = 5000
MAX_COAUTHORS = 25
WORKS_PER_COAUTHOR = 50

ORCID_ID = r"(?:\d{4}-){3}\d{3}[\dX]"


def closest_coauthors(papers: Iterable[Iterable[str]], me: Collection[str]) -> list[str]:
    """From each paper's author ids, those who share the most papers with the user."""
    joint = Counter(author for authors in papers for author in authors if author)
    return [author for author, _ in joint.most_common() if author not in me][:MAX_COAUTHORS]


def ids_in(target: str, pattern: re.Pattern[str], expected: str) -> list[str]:
    """The pattern's first group in each of the target's parts, which commas separate."""
    found = [pattern.search(part) for part in target.replace(",", " ").split()]
    if not found or not all(found):
        raise PenchantError(f"{target!r} is not {expected}")
    return list(dict.fromkeys(match[1] for match in found if match))
