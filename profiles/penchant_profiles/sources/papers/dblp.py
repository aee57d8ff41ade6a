"""DBLP through SPARQL, the one route that it leaves open to programs. A pass is two queries."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from msgspec import Struct

from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.formats.dblp import HOW_TO_SAVE, dblp_author, is_bot_check
from penchant_profiles.formats.nested import text_at
from penchant_profiles.formats.papers import Paper, documents, own_documents
from penchant_profiles.sources.base import Known, Role
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.papers.scholarly import MAX_OWN_WORKS, OwnPapers, ids_in, name_words
from penchant_profiles.sources.people import MAX_CANDIDATES, Candidate, FindsPeople
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.web_addresses import web_address

CRAWL_DELAY = 10
"""Seconds, as its robots.txt asks."""

_PID = r"\w{1,4}/[\w=-]+"
_ID = re.compile(rf"(?:^|/pid/)({_PID})(?:\.(?:html|xml|bib))?/?(?:[?#].*)?$", re.A)
_PLAINLY_DBLP = re.compile(
    r"(?:https?://)?(?:www\.)?dblp\.(?:org|uni-trier\.de|dagstuhl\.de)/", re.I
)
_PERSON = "https://dblp.org/pid/"
_MAX_ROWS = 50_000

# An AmbiguousCreator is a disambiguation page: the unsorted papers of several namesakes.
_PAPERS = """SELECT ?paper ?title ?year ?venue ?author ?name WHERE {{
  VALUES {who} {{ {people} }}
  ?paper dblp:authoredBy {authors} ; dblp:title ?title .
  ?author dblp:primaryCreatorName ?name .
  MINUS {{ {who} a dblp:AmbiguousCreator }}
  OPTIONAL {{ ?paper dblp:yearOfPublication ?year }}
  OPTIONAL {{ ?paper dblp:publishedIn ?venue }}
}} ORDER BY DESC(?year) ?paper ?author ?venue LIMIT {limit}"""
_PEOPLE = """SELECT ?person ?name (COUNT(DISTINCT ?paper) AS ?papers)
  (SAMPLE(?place) AS ?affiliation) (SAMPLE(?title) AS ?example) WHERE {{
  {{ SELECT DISTINCT ?person WHERE {{ {which} }} }}
  ?person dblp:primaryCreatorName ?name .
  ?paper dblp:authoredBy ?person ; dblp:title ?title .
  MINUS {{ ?person a dblp:AmbiguousCreator }}
  OPTIONAL {{ ?person dblp:primaryAffiliation ?place }}
}} GROUP BY ?person ?name ORDER BY DESC(?papers) LIMIT {limit}"""
type _Row = dict[str, str]


class _Results(Struct):
    bindings: list[dict[str, Any]]


class _Answer(Struct):
    results: _Results


class DblpSource(OnlineSource, FindsPeople):
    service_name = "DBLP"
    api = "https://sparql.dblp.org"

    @classmethod
    def recognises(cls, target: str) -> bool:
        return bool(_PLAINLY_DBLP.match(target))

    @classmethod
    def resolve(cls, target: str) -> str:
        return ",".join(ids_in(target, _ID, "a DBLP pid (305/5359), a page with one, or a name"))

    @property
    def pause(self) -> float:
        is_dblp = f".{web_address(self.base_url).host}".endswith(".dblp.org")
        return CRAWL_DELAY if is_dblp else 0

    def connect(self) -> Service:
        headers = {"Accept": "application/sparql-results+json"}
        return Service(self.service_name, self.base_url, headers=headers, pause=self.pause)

    def candidates(self, name: str) -> list[Candidate]:
        tests = (f'REGEX(?alias, "(^| ){word}( |$)", "i")' for word in name_words(name))
        with self.connect() as service:
            return _people(service, f"?person dblp:creatorName ?alias FILTER({' && '.join(tests)})")

    def check(self, service: Service) -> str:
        if not (people := _people(service, f"VALUES ?person {{ {_iris(self._pids)} }}")):
            raise self._nobody()
        return f"DBLP knows {', '.join(f'{one.id} as {one.name}' for one in people)}"

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        own = OwnPapers(_papers(service, self._pids, with_coauthors=True), self._pids)
        if not own.papers:
            raise self._nobody()
        yield Section("own", own_documents(own.papers[:MAX_OWN_WORKS], self._pids))
        yield Section("network", _network(service, own), Role.NETWORK)

    @property
    def _pids(self) -> list[str]:
        return self.resolve(self.settings.target).split(",")

    def _nobody(self) -> PenchantError:
        return PenchantError(
            f"DBLP has no papers by {self.settings.target}: it is unknown, merged into another "
            "pid, or a disambiguation page, which mixes namesakes"
        )


def _network(service: Service, own: OwnPapers) -> Iterator[Document]:
    if own.coauthors:
        yield from documents(own.network(_papers(service, own.coauthors, with_coauthors=False)))


def _papers(service: Service, pids: Iterable[str], *, with_coauthors: bool) -> Iterator[Paper]:
    who, authors = ("?me", "?me, ?author") if with_coauthors else ("?author", "?author")
    query = _PAPERS.format(who=who, people=_iris(pids), authors=authors, limit=_MAX_ROWS)
    for paper, group in groupby(_ask(service, query), lambda row: row.get("paper", "")):
        first, *_ = rows = list(group)
        people = (dblp_author(_pid(row.get("author", "")), row.get("name", "")) for row in rows)
        yield Paper(
            id=paper,
            title=first.get("title", ""),
            authors=tuple(dict.fromkeys(people)),
            venue=first.get("venue", ""),
            date=first.get("year", ""),
        )


def _people(service: Service, which: str) -> list[Candidate]:
    rows = _ask(service, _PEOPLE.format(which=which, limit=MAX_CANDIDATES))
    return [_candidate(row) for row in rows if "person" in row]


def _candidate(row: _Row) -> Candidate:
    details = f"{row.get('papers', 0)} papers", row.get("affiliation"), row.get("example")
    return Candidate(_pid(row["person"]), row.get("name", ""), "; ".join(filter(None, details)))


def _ask(service: Service, query: str) -> list[_Row]:
    prefix = "PREFIX dblp: <https://dblp.org/rdf/schema#>\n"
    try:
        reply = service.fetch("/sparql", {"query": prefix + query})
        if not reply.body.lstrip().startswith(b"{") and is_bot_check(reply.text):
            raise ServiceError("DBLP answered with a bot check, which Penchant does not pass")
        rows = service.parse(reply, _Answer).results.bindings
    except ServiceError as error:  # the bot check has also been seen as a 500
        raise PenchantError(f"{error}; you can instead {HOW_TO_SAVE}") from None
    return [{name: text_at(row, name, "value") for name in row} for row in rows]


def _iris(pids: Iterable[str]) -> str:
    return " ".join(f"<{_PERSON}{pid}>" for pid in pids if re.fullmatch(_PID, pid))


def _pid(iri: str) -> str:
    return iri.removeprefix(_PERSON)
