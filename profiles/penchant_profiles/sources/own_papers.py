"""From a person's papers to their co-authors' other papers."""

import re
from collections.abc import Collection, Iterable

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.papers import Paper, latest_of_each
from penchant_profiles.sources.scholarly import WORKS_PER_COAUTHOR, closest_coauthors


class OwnPapers:
    def __init__(self, papers: Iterable[Paper], me: Collection[str]) -> None:
        self.papers = list(papers)
        self.coauthors = closest_coauthors((paper.author_ids for paper in self.papers), me)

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
