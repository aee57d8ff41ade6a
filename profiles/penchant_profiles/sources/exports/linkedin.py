"""LinkedIn's data export. Only the files named here are opened: never messages or contacts."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from penchant_profiles.document import Document, Kind, Part, Person, digest
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.plain import unix_lines
from penchant_profiles.formats.table import column_key, read_table
from penchant_profiles.sources.base import Role
from penchant_profiles.sources.exports.export import Export, ExportSource
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.social.posts import post

MAX_ROWS = 200_000


@dataclass(frozen=True, slots=True)
class _Table:
    title: str
    text: tuple[str, ...] = ()
    date: str = ""
    role: Role = Role.OWN
    escape: str | None = None
    is_post: bool = False


_TABLES = {
    "profile": _Table("Headline", ("Summary", "Industry")),
    "positions": _Table("Title", ("Description", "Company Name"), "Started On"),
    "education": _Table("", ("Degree Name", "School Name", "Notes", "Activities"), "Start Date"),
    "skills": _Table("Name"),
    "publications": _Table("Name", ("Description",), "Published On"),
    "projects": _Table("Title", ("Description",), "Started On"),
    "certifications": _Table("", ("Name",), "Started On"),
    "honors": _Table("", ("Title", "Description"), "Issued On"),
    "courses": _Table("", ("Name",)),
    "shares": _Table("", ("ShareCommentary",), "Date", is_post=True),
    "comments": _Table("", ("Message",), "Date", escape="\\", is_post=True),  # quoted its own way
    "connections": _Table("", ("Position", "Company"), "Connected On", Role.NETWORK),
}
_FILE_NAME = re.compile(r"(.*?)(?:_\d+)?(?: ?\(\d+\))?\.csv", re.I)  # a member number, a copy's
_QUOTED_BREAK = re.compile(r'(?:(?<!")"+)?\n"*')  # a post's line breaks come in stray quotes


class LinkedInSource(ExportSource):
    is_not = "a LinkedIn export: it has no Profile.csv, Positions.csv or Skills.csv"
    belongings = re.compile(r".*\.csv", re.I)

    @classmethod
    def member_for(cls, file_name: str) -> str | None:
        found = _FILE_NAME.fullmatch(file_name[-255:])
        return name if found and (name := column_key(found[1])) in _TABLES else None

    @classmethod
    def is_typical(cls, members: Collection[str]) -> bool:
        return "profile" in members and len(members) > 1

    def sections(self, export: Export) -> Iterator[Section]:
        for name, table in _TABLES.items():
            if name in export.members:
                yield Section(name, _documents(name, export), table.role)


def user_named(name: str) -> tuple[Person, ...]:
    """People add titles and topics to their name on LinkedIn: "Ann Lee, PhD"."""
    name = name.partition(",")[0].strip()
    return (Person(name, part=Part.USER),) if name else ()


def _documents(name: str, export: Export) -> Iterator[Document]:
    table, text = _TABLES[name], unix_lines(export.text(name))
    expected = list(filter(None, [table.title, *table.text]))
    # A spreadsheet saves the file again with ordinary quoting.
    rows = read_table(text, expected, table.escape if '\\"' in text else None)
    for number, row in enumerate(rows):
        if number == MAX_ROWS:
            raise UnreadableError(f"has more than the limit of {MAX_ROWS:,} rows")
        title = row.get(column_key(table.title), "") if table.title else ""
        cells = [row.get(column_key(column), "") for column in table.text]
        body = _QUOTED_BREAK.sub("\n", ".\n".join(filter(None, cells)))
        # Connections with the same job are different people.
        who = f"{row.get('firstname', '')} {row.get('lastname', '')}"
        people = (
            user_named(who) + user_named(row.get("maidenname", "")) if name == "profile" else ()
        )
        if title or body or people:
            yield Document(
                kind=Kind.PROFILE,
                id=f"linkedin:{name}:{digest(title, body, who)[:12]}",
                title=title,
                text=post("", body).text if table.is_post else body,
                people=people,
                written=read_date(row.get(column_key(table.date), "")) if table.date else None,
            )
