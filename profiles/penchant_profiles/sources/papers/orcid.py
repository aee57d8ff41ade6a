"""ORCID: the user's biography, keywords, roles and works. It has no network text."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from penchant_profiles.document import Document, Kind, Part, Person
from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.formats.nested import all_at, text_at
from penchant_profiles.formats.papers import ORCID_ID, Author, Paper, own_documents
from penchant_profiles.sources.base import Known
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.papers.scholarly import MAX_OWN_WORKS, ids_in, name_words
from penchant_profiles.sources.people import MAX_CANDIDATES, Candidate, FindsPeople
from penchant_profiles.sources.sections import Section

_ID = re.compile(rf"(?<![\w-])({ORCID_ID})(?![\w-])", re.I | re.A)
_PLAINLY_ORCID = re.compile(rf"(?:https?://)?(?:\w+\.)?orcid\.org/|{ORCID_ID}$", re.I)
_BULK = 100
_ROLES = ("employment", "education", "qualification", "invited-position")
_NAME_PARTS = ("given-names", "family-name")
_NAME_FIELDS = ("given-and-family-names", "credit-name", "other-names")
_REFUSALS = {
    301: "was merged into another; add that iD",
    409: "is locked, deactivated or unclaimed",
}


class _Record(Struct, rename="kebab"):
    orcid_identifier: dict[str, Any]
    person: Any = None
    activities_summary: Any = None
    history: Any = None

    @property
    def user(self) -> Author:
        """A merged record redirects, so this need not be the iD that was asked for."""
        parts = [text_at(self.person, "name", one, "value") for one in _NAME_PARTS]
        name = " ".join(filter(None, parts)) or text_at(self.person, "name", "credit-name", "value")
        return Author(text_at(self.orcid_identifier, "path"), name)


class _Works(Struct):
    bulk: list[Any] | None


class _Search(Struct, rename="kebab"):
    num_found: int
    expanded_result: list[Any] | None = None


class OrcidSource(OnlineSource, FindsPeople):
    service_name = "ORCID"
    api = "https://pub.orcid.org/v3.0"

    @classmethod
    def recognises(cls, target: str) -> bool:
        return bool(_PLAINLY_ORCID.match(target))

    @classmethod
    def resolve(cls, target: str) -> str:
        ids = [
            one.upper()
            for one in ids_in(target, _ID, "an ORCID iD (0000-0002-1825-0097) or a name")
        ]
        for one in ids:
            if one[-1] != _check_digit(one):
                raise PenchantError(f"{one} is mistyped: its last character does not fit the rest")
        return ",".join(ids)

    def candidates(self, name: str) -> list[Candidate]:
        words = " AND ".join(f'"{word}"' for word in name_words(name))
        query = " OR ".join(f"{field}:({words})" for field in _NAME_FIELDS)
        with self.connect() as service:
            found = service.get("/expanded-search/", _Search, {"q": query, "rows": MAX_CANDIDATES})
        return list(map(_candidate, all_at(found.expanded_result)))

    def check(self, service: Service) -> str:
        return "; ".join(
            f"ORCID knows {asked} as {record.user.name or 'someone whose name is private'}"
            + f", merged into {record.user.id}" * (record.user.id != asked)
            for asked, record in self._records(service).items()
        )

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        records = self._records(service).values()
        me = {record.user.id for record in records}
        yield Section("profile", [one for record in records for one in _profile(record)])
        works = [one for record in records for one in _works(service, record)]
        yield Section("works", own_documents(works, me))

    def _records(self, service: Service) -> dict[str, _Record]:
        return {one: _record(service, one) for one in self.resolve(self.settings.target).split(",")}


def _check_digit(orcid: str) -> str:
    """ISO 7064 MOD 11-2."""
    total = 0
    for digit in orcid[:-1].replace("-", ""):
        total = (total + int(digit)) * 2
    return "0123456789X"[(12 - total) % 11]


def _record(service: Service, orcid: str) -> _Record:
    try:
        record = service.get(f"/{orcid}/record", _Record)
    except ServiceError as error:
        if error.status in _REFUSALS:
            raise PenchantError(f"the record {orcid} {_REFUSALS[error.status]} ({error})") from None
        raise
    if text_at(record.history, "deactivation-date", "value"):
        raise PenchantError(f"the record {orcid} is deactivated")
    return record


def _candidate(person: Any) -> Candidate:
    name = f"{text_at(person, 'given-names')} {text_at(person, 'family-names')}".strip()
    places = [text_at(one) for one in all_at(person, "institution-name")]
    detail = "; ".join(places[:3]) or "no institution given"
    return Candidate(text_at(person, "orcid-id"), name or text_at(person, "credit-name"), detail)


def _profile(record: _Record) -> Iterator[Document]:
    keywords = all_at(record.person, "keywords", "keyword", "content")
    texts = {
        "biography": text_at(record.person, "biography", "content"),
        "keywords": ".\n".join(map(text_at, keywords)),
    }
    for kind in _ROLES:
        for group in all_at(record.activities_summary, f"{kind}s", "affiliation-group"):
            role = next(all_at(group, "summaries", f"{kind}-summary"), None)
            parts = text_at(role, "role-title"), text_at(role, "department-name")
            texts[f"{kind}:{text_at(role, 'put-code')}"] = ".\n".join(filter(None, parts))
    people = (Person(record.user.name, part=Part.USER),)
    for part, text in texts.items():
        if text:
            yield Document(Kind.PROFILE, f"orcid:{record.user.id}:{part}", "", text, people)


def _works(service: Service, record: _Record) -> Iterator[Paper]:
    """A group is one work as several parties reported it. Its summaries have no abstract."""
    groups = (
        list(all_at(group, "work-summary"))
        for group in all_at(record.activities_summary, "works", "group")
    )
    summaries = [max(group, key=_preference) for group in groups if group][:MAX_OWN_WORKS]
    for start in range(0, len(summaries), _BULK):
        batch = {text_at(one, "put-code"): one for one in summaries[start : start + _BULK]}
        reply = service.get(f"/{record.user.id}/works/{','.join(batch)}", _Works)
        whole = {text_at(work, "put-code"): work for work in all_at(reply.bulk, "work")}
        for code, summary in batch.items():
            yield _paper(whole.get(code, summary), record.user)


def _preference(summary: Any) -> int:
    """The user's preferred version has the highest index."""
    index = text_at(summary, "display-index")
    return int(index) if index.isdecimal() else 0


def _paper(work: Any, user: Author) -> Paper:
    date = (text_at(work, "publication-date", part, "value") for part in ("year", "month", "day"))
    listed = (
        Author(text_at(one, "contributor-orcid", "path"), text_at(one, "credit-name", "value"))
        for one in all_at(work, "contributors", "contributor")
    )
    authors = [
        user if one.id == user.id or _spelling(one) == _spelling(user) else one for one in listed
    ]
    return Paper(
        id=f"orcid:{user.id}:{text_at(work, 'put-code')}",
        title=text_at(work, "title", "title", "value"),
        authors=tuple(dict.fromkeys([*authors, user])),
        venue=text_at(work, "journal-title", "value"),
        date="-".join(filter(None, date)),
        abstract=text_at(work, "short-description"),
    )


def _spelling(author: Author) -> set[str]:
    """The same for "Lee, Ann" and "Ann Lee"."""
    return set(re.findall(r"\w+", author.name.casefold()))
