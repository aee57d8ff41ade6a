"""What the sources of a person's papers agree on."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.papers import Paper, latest_of_each

MAX_OWN_WORKS = 5000
MAX_COAUTHORS = 25
WORKS_PER_COAUTHOR = 50


class OwnPapers:
    def __init__(self, papers: Iterable[Paper], me: Collection[str]) -> None:
        self.papers = list(papers)
        joint = Counter(one for paper in self.papers for one in paper.author_ids if one)
        self.coauthors = [one for one, _ in joint.most_common() if one not in me][:MAX_COAUTHORS]

    def network(self, theirs: Iterable[Paper]) -> list[Paper]:
        """Each co-author's latest papers, never one of the user's."""
        return latest_of_each(self.coauthors, theirs, WORKS_PER_COAUTHOR, but=self.papers)


def name_words(name: str) -> list[str]:
    """Without initials, and without anything that a query language could take for syntax."""
    words = [
        word for word in re.findall(r"\w+(?:['-]\w+)*", name) if word[1:] or not word.isascii()
    ]
    if not words:
        raise PenchantError(f"{name!r} is too little of a name to search for")
    return words


def ids_in(target: str, pattern: re.Pattern[str], expected: str) -> list[str]:
    """The pattern's first group in each of the target's parts, which commas separate."""
    found = [pattern.search(part) for part in target.replace(",", " ").split()]
    if not found or not all(found):
        raise PenchantError(f"{target!r} is not {expected}")
    return list(dict.fromkeys(match[1] for match in found if match))
