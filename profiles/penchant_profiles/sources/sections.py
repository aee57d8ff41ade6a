"""Sources that are read whole each time, in a few named parts: a profile, an export."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from penchant_profiles.document import Document, digest
from penchant_profiles.errors import PenchantError, TryLaterError, UnreadableError, describe
from penchant_profiles.sources.base import Change, Checkpoint, Found, Gone, Known, Role


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    documents: Iterable[Document]
    """If these are network text or raise UnreadableError, their failure costs this section only."""
    role: Role = Role.OWN
    accumulates: bool = False
    """Only the latest are given, as in a feed. An earlier one stays unless its id comes again."""
    dropped: Collection[str] = ()
    """The ids of documents that go even so."""
    cursor: str = ""
    """What `known.cursor(name)` will give next time."""


def section_changes(origin: str, sections: Iterable[Section], known: Known) -> Iterator[Change]:
    """A section that fails or comes back empty keeps what it had."""
    has_own, must_have_own = False, not any(map(known.items, known.cursors()))
    causes = []
    for section in sections:
        name, stored = section.name, known.items(section.name)
        try:
            current = {
                f"{digest(one.id)}/{one.identity}": one
                for one in section.documents
                if one.id not in section.dropped
            }
        except PenchantError as error:
            if section.role is Role.OWN and not isinstance(error, UnreadableError):
                raise
            causes.append(f" ({name}: {error})")
            yield Checkpoint(name, known.cursor(name) or "", [describe(error)])
            if isinstance(error, TryLaterError):
                break
            continue
        has_own |= bool(current) and section.role is Role.OWN
        if stored and not current and not section.accumulates:
            must_have_own |= section.role is Role.OWN
            yield Checkpoint(name, "", ["came back empty; what was learned is kept"])
            continue
        for item, document in current.items():
            if item not in stored:
                yield Found(name, item, document, section.role)
        outdated = stored - current.keys()
        if section.accumulates:
            ids = {item.partition("/")[0] for item in current} | set(map(digest, section.dropped))
            outdated = {item for item in outdated if item.partition("/")[0] in ids}
        yield Gone(name, outdated)
        yield Checkpoint(name, section.cursor)
    if must_have_own and not has_own:
        cause = causes[0] if causes else ""
        raise PenchantError(f"{origin} has no text of yours{cause}; anything learned is kept")
