"""LinkedIn's data export. Only the files named here are opened: never messages or contacts."""

import csv
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from penchant_profiles.document import Document, Kind, Part, Person, digest
from penchant_profiles.errors import PenchantError, UnreadableError, describe
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.plain import MAX_TEXT_BYTES, decode, refuse_above, unix_lines
from penchant_profiles.formats.table import column_key, read_table
from penchant_profiles.sources.base import Change, Checkpoint, Gone, Known, Role, replace_items
from penchant_profiles.sources.tree import LocalSource


@dataclass(frozen=True, slots=True)
class _Table:
    title: str
    text: tuple[str, ...] = ()
    date: str = ""
    role: Role = Role.OWN
    escape: str | None = None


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
    "shares": _Table("", ("ShareCommentary",), "Date"),
    "comments": _Table("", ("Message",), "Date", escape="\\"),  # unlike every other file
    "connections": _Table("", ("Position", "Company"), "Connected On", Role.NETWORK),
}
_MEMBER_NUMBER = re.compile(r"_\d+$")
_QUOTED_BREAK = re.compile(r'"*\n"*')  # the export wraps a post's line breaks in stray quotes


class LinkedInSource(LocalSource):
    @classmethod
    def resolve(cls, target: str) -> str:
        path = super().resolve(target)
        with _tables_in(Path(path)):
            return path

    def changes(self, known: Known) -> Iterator[Change]:
        self.require_root()
        with _tables_in(self.root) as files:
            for name, file in files.items():
                try:
                    documents = list(_documents(name, file.read()))
                except (UnreadableError, OSError, BadZipFile, zlib.error, csv.Error) as error:
                    yield Checkpoint(name, "", [describe(error)])
                else:
                    yield from replace_items(name, documents, _TABLES[name].role, known)
        yield from map(Gone, known.cursors().keys() - files.keys())


@dataclass(frozen=True, slots=True)
class _File:
    name: str
    size: int
    holder: Path | ZipFile

    def read(self) -> str:
        refuse_above(self.size, MAX_TEXT_BYTES)
        if isinstance(self.holder, ZipFile):
            return unix_lines(decode(self.holder.read(self.name)))
        return unix_lines(decode((self.holder / self.name).read_bytes()))


@contextmanager
def _tables_in(export: Path) -> Iterator[dict[str, _File]]:
    if export.is_dir() or export.suffix.lower() == ".csv":
        paths = [*export.glob("*"), *export.glob("*/*")] if export.is_dir() else [export]
        files = [_File(p.name, p.stat().st_size, p.parent) for p in paths if p.is_file()]
        yield _known_tables(export, files)
        return
    try:
        archive = ZipFile(export)
    except BadZipFile:
        raise PenchantError(f"{export} is neither a zip file nor a folder") from None
    with archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename.count("/"))
        yield _known_tables(export, [_File(m.filename, m.file_size, archive) for m in members])


def _known_tables(export: Path, files: list[_File]) -> dict[str, _File]:
    tables: dict[str, _File] = {}
    for file in files:
        path = PurePosixPath(file.name)
        name = column_key(_MEMBER_NUMBER.sub("", path.stem))
        if name in _TABLES and path.suffix.lower() == ".csv" and not path.name.startswith("."):
            tables.setdefault(name, file)
    if not tables:
        raise PenchantError(
            f"{export} is not a LinkedIn export: it has no Profile.csv, Positions.csv or Skills.csv"
        )
    return tables


def _documents(name: str, text: str) -> Iterator[Document]:
    table = _TABLES[name]
    expected = list(filter(None, [table.title, *table.text]))
    # A spreadsheet saves the file again with ordinary quoting.
    for row in read_table(text, expected, table.escape if '\\"' in text else None):
        title = row.get(column_key(table.title), "") if table.title else ""
        cells = [row.get(column_key(column), "") for column in table.text]
        body = _QUOTED_BREAK.sub("\n", ".\n".join(filter(None, cells)))
        user = f"{row.get('firstname', '')} {row.get('lastname', '')}" if name == "profile" else ""
        if title or body or user:
            # Connections with the same job are different people.
            who = (row.get("firstname", ""), row.get("lastname", ""))
            yield Document(
                kind=Kind.PROFILE,
                id=f"linkedin:{name}:{digest(title, body, *who)[:12]}",
                title=title,
                text=body,
                people=(Person(user.strip(), part=Part.USER),) if user.strip() else (),
                written=read_date(row.get(column_key(table.date), "")) if table.date else None,
            )
