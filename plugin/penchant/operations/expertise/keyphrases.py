"""The key phrases of documents. No home is needed."""

from collections.abc import Iterable, Iterator

from penchant_profiles.document import Document
from penchant_profiles.expertise.keyphrases.choosing import key_phrases
lazy from penchant_profiles.expertise import paper


def keyphrases(
    documents: Iterable[Document], top: int, *, by_paper: bool = False
) -> Iterator[tuple[Document, list[str]]]:
    """In input order. Each is judged alone, but the paper's method takes all as its collection."""
    if not by_paper:
        return ((document, key_phrases(document, top)) for document in documents)
    collection = list(documents)
    return zip(collection, paper.keyphrases(collection, top), strict=True)
