"""Searches a Whoosh index that another program made, and reorders its matches."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from penchant.home import Home
from penchant.operations.search.found_files import FoundFiles
from penchant.operations.search.reranking import MAX_CHARACTERS, MAX_RERANKED, Reranked, opening_of
from penchant_filters.score import Reason
from penchant_filters.search.foreign import ForeignIndex, open_foreign
from penchant_filters.search.lines import Fields, file_named, words_in
from penchant_profiles.document import Document
from penchant_profiles.errors import UnreadableError


@dataclass(frozen=True, slots=True)
class IndexHit:
    number: int
    stored: dict[str, Any]
    input_rank: int
    score: float | None
    reasons: tuple[Reason, ...]


def rerank_index(
    home: Home,
    folder: Path,
    text: str,
    fields: Fields,
    *,
    indexname: str | None = None,
    shown: str | None = None,
    profile: str | None = None,
    limit: int = 10,
    offset: int = 0,
    explain: bool = False,
) -> tuple[list[IndexHit], int]:
    """Some hits, and how many there are. `shown` is a field that the caller needs stored."""
    with open_foreign(folder.expanduser(), indexname, fields) as index:
        if shown:
            index.require(shown, stored=True)
        query, matches = index.matches(text)
        numbers = [number for _, number in matches]
        documents = _documents(FoundFiles(home), index, fields, numbers[:MAX_RERANKED])
        documents += [None] * (len(numbers) - len(documents))
        relevance = np.array([score for score, _ in matches], dtype=np.float64)
        ranked = Reranked(home, documents, relevance, query, profile)
        return [
            IndexHit(
                numbers[place],
                index.stored(numbers[place]),
                place + 1,
                ranked.score(place),
                ranked.reasons(place) if explain else (),
            )
            for place in ranked.order[offset : offset + limit]
        ], len(numbers)


def _documents(
    files: FoundFiles, index: ForeignIndex, fields: Fields, numbers: Sequence[int]
) -> list[Document | None]:
    """From stored fields; if one is lacking, from the file; failing that, from the index."""
    names = [*index.texts, *filter(None, [fields.title])]
    texts: dict[int, dict[str, str]] = {}
    documents: dict[int, Document | None] = {}
    for number in numbers:
        stored = index.stored(number)
        text = {name: words_in(stored.get(name))[:MAX_CHARACTERS] for name in names}
        path = words_in(stored.get(fields.path or ""))
        if path and not (index.texts and all(text[name] for name in index.texts)):
            with suppress(UnreadableError):
                documents[number] = files.document(Path(file_named(path)))
                continue
        texts[number] = text
    for name in names:
        lacking = [number for number, text in texts.items() if not text[name]]
        for number, words in index.indexed_words(name, lacking).items():
            texts[number][name] = words
    for number, text in texts.items():
        documents[number] = opening_of(text.pop(fields.title or "", ""), "\n".join(text.values()))
    return [documents[number] for number in numbers]
