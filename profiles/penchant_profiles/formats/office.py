"""What Word, PowerPoint and Excel files share."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from penchant_profiles.formats.zipped import Event, Zipped, linked

UNSEEN = frozenset({"oMath", "Fallback"})
"""Formulas, and the second copy of a text box that is there for old programs."""

_SEPARATORS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-", "oMath": " "}
SHOWN = frozenset({"t", *_SEPARATORS})
"""The elements that `shown` needs."""


class Relation(NamedTuple):
    id: str
    type: str
    member: str


def relations(archive: Zipped, member: str) -> Iterator[Relation]:
    """The other members that one refers to. Those of "" are the file's own."""
    folder, name = posixpath.split(member)
    if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) in archive:
        for one in archive.elements(listing, "Relationship"):
            if (target := linked(member, one.get("Target"))) in archive:
                yield Relation(one.get("Id"), one.get("Type").rpartition("/")[2], target)


def related(archive: Zipped, member: str, *types: str) -> list[str]:
    return [one.member for one in relations(archive, member) if one.type in types]


def main_member(archive: Zipped, usual: str) -> str:
    return usual if usual in archive else related(archive, "", "officeDocument")[0]


def shown(event: Event) -> str:
    """Nothing comes between runs, since a word may be split over several."""
    if event.kind == "end":
        return _SEPARATORS.get(event.name, "")
    return event.text if event.name == "t" else ""


def is_typed_field(instruction: str) -> bool:
    """Other fields show what Word made: a date, a citation, the contents, a merge field's name."""
    return instruction.lstrip().upper().startswith(("HYPERLINK", "FORMTEXT"))
