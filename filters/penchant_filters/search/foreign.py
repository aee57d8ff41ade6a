"""A Whoosh index that another program made. It is only read, and takes no lock."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from whoosh import query as whoosh_query
from whoosh.fields import TEXT
from whoosh.filedb.filestore import FileStorage
from whoosh.qparser import MultifieldParser

from penchant_filters.search.lines import Fields
from penchant_filters.search.parsing import MAX_QUERY_LENGTH
from penchant_filters.search.query import NOTHING, AllOf, AnyOf, Condition, Query, Word
from penchant_profiles.errors import PenchantError, describe

MAX_WORDS_FROM_POSTINGS = 20_000_000
"""Getting any text back from postings means reading all of a field's."""

_CONTENTS = re.compile(r"_(.+)_\d+\.toc")
_MAX_REPEATS = 30


class ForeignIndex:
    """For one thread."""

    def __init__(self, searcher: Any, fields: Fields) -> None:
        self._searcher, self._reader, self._schema = searcher, searcher.reader(), searcher.schema
        schema, title = self._schema, [fields.title] if fields.title else []
        texts = fields.text or [name for name, kind in schema.items() if isinstance(kind, TEXT)]
        self.texts = [name for name in texts if name != fields.path and name not in title]
        for name in filter(None, [*self.texts, *title, fields.path]):
            self.require(name, stored=name == fields.path)
        self._searched = [name for name in [*title, *self.texts] if schema[name].indexed]
        if not self._searched:
            raise PenchantError(f"name a field that is indexed; {self._listing()}")

    def require(self, name: str, *, stored: bool = False) -> None:
        if name not in self._schema:
            raise PenchantError(f"there is no field {name!r}; {self._listing()}")
        if stored and not self._schema[name].stored:
            raise PenchantError(f"the field {name!r} is not stored; {self._listing()}")

    def matches(self, text: str) -> tuple[Query, list[tuple[float, int]]]:
        """The query in Penchant's terms, and every match's score and number, best first."""
        if len(text) > MAX_QUERY_LENGTH:
            raise PenchantError(f"a query can have at most {MAX_QUERY_LENGTH} characters")
        try:
            parsed = MultifieldParser(self._searched, self._schema).parse(text)
            found = self._searcher.search(parsed, limit=None).top_n
        except (whoosh_query.QueryError, RecursionError) as error:
            raise PenchantError(f"the index cannot answer this query: {error}") from None
        return Query(self._condition(parsed)), [(score or 0, number) for score, number in found]

    def stored(self, number: int) -> dict[str, Any]:
        return dict(self._reader.stored_fields(number))

    def indexed_words(self, name: str, numbers: Collection[int]) -> dict[int, str]:
        """A field's terms in each document, with commas between, since their order is unknown."""
        words: dict[int, list[str]] = defaultdict(list)
        for number, term, count in self._counts(name, set(numbers)) if numbers else ():
            words[number].append(f"{term}, " * min(max(round(count), 1), _MAX_REPEATS))
        return {number: "".join(some) for number, some in words.items()}

    def _counts(self, name: str, numbers: set[int]) -> Iterator[tuple[int, str, float]]:
        reader, field = self._reader, self._schema[name]
        if field.vector:
            for number in numbers:
                if reader.has_vector(number, name):
                    for term, count in reader.vector_as("weight", number, name):
                        yield number, term, count
        elif field.indexed and not field.stored:
            if reader.field_length(name) > MAX_WORDS_FROM_POSTINGS:
                raise PenchantError(
                    f"the field {name!r} is not stored, and has over {MAX_WORDS_FROM_POSTINGS:,} "
                    f"words; name a stored field with the text or its path; {self._listing()}"
                )
            for segment, first in reader.leaf_readers():
                for term in segment.lexicon(name):
                    postings = segment.postings(name, term)
                    while postings.is_active():
                        if (number := first + postings.id()) in numbers:
                            yield number, field.from_bytes(term), postings.weight()
                        postings.next()

    def _condition(self, part: Any) -> Condition:
        """Only to tell how exact the query is."""
        if isinstance(part, whoosh_query.Or | whoosh_query.DisjunctionMax):
            return AnyOf(tuple(map(self._condition, part.children())))
        if isinstance(part, whoosh_query.AndNot | whoosh_query.AndMaybe):
            return self._condition(part.a)
        if isinstance(part, whoosh_query.CompoundQuery):
            return AllOf(tuple(map(self._condition, part.children())))
        if isinstance(part, whoosh_query.Phrase):
            return AllOf(tuple(map(Word, part.words)))
        is_word = isinstance(getattr(part, "text", None), str) and part.field() in self._searched
        return Word(part.text) if is_word else NOTHING

    def _listing(self) -> str:
        def described(name: str, field: Any) -> str:
            uses = ["indexed"] * bool(field.indexed) + ["stored"] * bool(field.stored)
            return f"{name} ({', '.join(uses) or 'a column'})"

        return "the index has " + ", ".join(described(*one) for one in self._schema.items())


@contextmanager
def open_foreign(folder: Path, indexname: str | None, fields: Fields) -> Iterator[ForeignIndex]:
    """Unpickles the index's files, which can run any code that they name."""
    storage = FileStorage(str(folder), supports_mmap=False, readonly=True)
    try:
        name = _chosen(folder, indexname)
        with storage.open_index(indexname=name).searcher() as searcher:
            yield ForeignIndex(searcher, fields)
    except (PenchantError, OSError) as error:
        raise PenchantError(f"{folder}: {describe(error)}") from None
    except ImportError as error:
        raise PenchantError(
            f"{folder}: the index needs code of the program that made it ({error}); "
            "install that beside Penchant, or put it on PYTHONPATH"
        ) from None
    except Exception as error:  # Whoosh raises whatever unpickling a bad file does
        raise PenchantError(f"{folder}: cannot read the index ({describe(error)})") from error


def _chosen(folder: Path, indexname: str | None) -> str:
    names = {found[1] for file in folder.iterdir() if (found := _CONTENTS.fullmatch(file.name))}
    if not names:
        raise PenchantError("there is no Whoosh index here: no file is named like _MAIN_1.toc")
    name = indexname or (min(names) if len(names) == 1 else "MAIN")
    if name not in names:
        raise PenchantError(f"no index is named {name!r}; there is {', '.join(sorted(names))}")
    return name
