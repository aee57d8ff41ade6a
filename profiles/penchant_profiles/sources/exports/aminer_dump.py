"""One of AMiner's dumps: the papers of its `author`, or with none, everyone's to search."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from penchant_profiles.document import Document, digest
from penchant_profiles.errors import PenchantError, UnreadableError, describe
from penchant_profiles.formats.aminer import AT, NOWHERE, Dump, is_id
from penchant_profiles.formats.papers import Author, Paper, documents, own_documents
from penchant_profiles.sources.base import (
    Change,
    Checkpoint,
    Expect,
    Found,
    Gone,
    Known,
    Role,
    SourceSettings,
    expanded,
)
from penchant_profiles.sources.disk.tree import LocalSource
from penchant_profiles.sources.kinds import uses
from penchant_profiles.sources.papers.scholarly import MAX_OWN_WORKS, OwnPapers
from penchant_profiles.sources.people import MAX_CANDIDATES, Candidate, FindsPeople

MAX_COLLECTION = 200_000

_STATE = "dump"
"""The container whose cursor says what was last read, and on a second line why that failed."""
_STILL_READING = Expect(0)  # lets a long search be stopped


class AMinerDumpSource(LocalSource, FindsPeople):
    @classmethod
    def recognises(cls, target: str) -> bool:
        try:
            return (path := expanded(target)).is_file() and Dump(path).is_unmistakable
        except UnreadableError, OSError, ValueError:
            return False

    @classmethod
    def resolve(cls, target: str) -> str:
        with _opened(Path(path := super().resolve(target))):
            return path

    def name_to_find(self) -> str | None:
        is_exact = all(is_id(one) or AT in one for one in self._authors)
        return None if is_exact else " ".join((self.settings.author or "").split())

    def choosing(self, ids: Sequence[str]) -> SourceSettings:
        return msgspec.structs.replace(self.settings, author="; ".join(ids))

    def candidates(self, name: str) -> list[Candidate]:
        """All of them, since one person may be there under many spellings of an affiliation."""
        counts = Counter[str]()
        examples: dict[str, tuple[Author, str]] = {}
        with _opened(self.root) as dump:
            for paper in (paper for batch in dump.batches_by([name]) for paper in batch):
                for author in paper.authors:
                    if author.name.casefold() == name.casefold():
                        counts[author.id] += 1
                        if author.affiliation or author.id not in examples:
                            examples[author.id] = author, paper.title
        return [_candidate(*examples[one], count) for one, count in counts.most_common()]

    def check_settings(self) -> None:
        if not self._authors and "profile" in uses(self.settings):
            raise PenchantError(
                f"{self.root} holds many people's papers; say who you are with --author, "
                "or add it with --use search"
            )

    def changes(self, known: Known) -> Iterator[Change]:
        self.check_settings()
        self.require_root()
        status = self.root.stat()
        stamp = digest(f"{status.st_size} {status.st_mtime_ns} {status.st_ino}", *self._authors)
        last, _, failure = (known.cursor(_STATE) or "").partition("\n")
        if last == stamp:
            if failure:
                raise PenchantError(failure)
            return
        yield Checkpoint(_STATE, "")
        try:
            with _opened(self.root) as dump:
                yield from (self._person if self._authors else self._collection)(dump, known)
        except UnreadableError as error:  # reading gigabytes again would not mend it
            yield Checkpoint(_STATE, f"{stamp}\n{error}")
            raise
        problems = ["damaged records were passed over"] * dump.is_damaged
        yield Checkpoint(_STATE, stamp, problems)

    @property
    def _authors(self) -> list[str]:
        """Semicolons separate them. Commas may too between ids, but affiliations hold commas."""
        parts = [" ".join(part.split()) for part in (self.settings.author or "").split(";")]
        ids = [one for part in parts for one in part.replace(",", " ").split()]
        return ids if all(map(is_id, ids)) else list(filter(None, parts))

    def _collection(self, dump: Dump, known: Known) -> Iterator[Change]:
        if dump.has_more_than(MAX_COLLECTION):
            raise UnreadableError(
                f"has more than the limit of {MAX_COLLECTION:,} papers to search; "
                "add a part of it, or only your own with --author"
            )
        papers = (document for batch in dump.batches() for document in documents(batch))
        if not (yield from _replacing("papers", papers, Role.ARCHIVE, known)):
            raise UnreadableError("has no paper that can be read")
        yield from map(Gone, ("own", "network"))

    def _person(self, dump: Dump, known: Known) -> Iterator[Change]:
        wanted = self._one_bearer(name) if (name := self.name_to_find()) else self._authors
        folded = {one.casefold() for one in wanted}
        papers: list[Paper] = []
        for batch in dump.batches_by(wanted):
            papers += (
                _title(one) for one in batch if folded & set(map(str.casefold, one.author_ids))
            )
            del papers[MAX_OWN_WORKS:]
            yield _STILL_READING
        if not papers:
            raise UnreadableError(f"has no paper by {self.settings.author}")
        me = {one for paper in papers for one in paper.author_ids if one.casefold() in folded}
        yield from _replacing("own", own_documents(papers, me), Role.OWN, known)
        yield Gone("papers")
        theirs = yield from _network(dump, OwnPapers(papers, me), me)
        yield from _replacing("network", documents(theirs), Role.NETWORK, known)

    def _one_bearer(self, name: str) -> list[str]:
        """For a name that was written into the config, where nobody has picked."""
        found = self.candidates(name)
        if not found:
            raise UnreadableError(f"has no paper by {name}")
        if len(found) > 1 or found[0].id.endswith(AT + NOWHERE):
            choices = "; ".join(one.id for one in found[:MAX_CANDIDATES])
            raise UnreadableError(
                f"{name} may be several people; add the source again with --author to pick, "
                f"or set `author` to those that are you: {choices}"
            )
        return [found[0].id]


@contextmanager
def _opened(path: Path) -> Iterator[Dump]:
    try:
        yield Dump(path)
    except UnreadableError as error:
        raise UnreadableError(f"{path}: {error}") from None
    except OSError as error:
        raise PenchantError(f"{path}: {describe(error)}") from None


def _candidate(author: Author, title: str, count: int) -> Candidate:
    place = author.affiliation or "no affiliation"
    if not author.affiliation and not is_id(author.id):
        place += ", so any namesakes without one are included"
    return Candidate(author.id, author.name, f"{count} papers; {place}; {title}")


def _title(paper: Paper) -> Paper:
    return replace(paper, abstract="")


def _network(dump: Dump, own: OwnPapers, me: set[str]) -> Generator[Change, None, list[Paper]]:
    """A paper with the user's name on it is left out: it may be theirs, from another address."""
    names = {one.name for paper in own.papers for one in paper.authors if one.id in me}
    theirs: list[Paper] = []
    for batch in dump.batches_by(own.coauthors) if own.coauthors else ():
        theirs += (_title(one) for one in batch if names.isdisjoint(by.name for by in one.authors))
        if len(theirs) > MAX_OWN_WORKS:
            theirs = own.network(theirs)
        yield _STILL_READING
    return own.network(theirs)


def _replacing(
    container: str,
    current: Iterable[Document],
    role: Role,
    known: Known,
) -> Generator[Change, None, int]:
    """Streams the documents, and tells how many there were. Only a network may become empty."""
    stored, seen = known.items(container), set()
    for document in current:
        if (item := document.identity) not in stored and item not in seen:
            yield Found(container, item, document, role)
        seen.add(item)
    if seen or role is Role.NETWORK:
        yield Gone(container, stored - seen)
    return len(seen)
