"""Showing a stored document, and learning that the user chose it."""

from itertools import islice
from pathlib import Path

from penchant.home import Home
from penchant.operations.search.searching import Results
from penchant_profiles.document import Document, Kind
from penchant_profiles.sources.base import expanded

_MAX_DRIFT = 1000  # how many ranks a hit may have fallen since it was shown


def note_choice(results: Results, key: int, rank: int) -> None:
    """Of a hit that was shown earlier at that rank, unless it has since gone."""
    for offset, (place, _) in enumerate(islice(results.in_order(), rank + _MAX_DRIFT)):
        if results.matches.keys[place] == key:
            for hit in results.hits(1, offset):
                results.note_opened(hit)
            return


def stored(home: Home, key: int) -> tuple[Document, tuple[str, ...]] | None:
    """With the sources that have it. What none of the config's has is as good as deleted."""
    documents = home.store.documents
    holders = dict.fromkeys(one.source for one in documents.locations(key))
    sources = tuple(name for name in holders if name in home.config.sources)
    return next(((one, sources) for _, one in documents.read([key]) if sources), None)


def original(home: Home, document: Document, sources: tuple[str, ...]) -> Path | None:
    """The file that it was read from, unless a link out of its folder has taken its place."""
    if document.kind is not Kind.FILE:
        return None
    path = Path(document.id).resolve()
    roots = (expanded(home.config.sources[name].target).resolve() for name in sources)
    return path if path.is_file() and any(map(path.is_relative_to, roots)) else None
