"""DBLP's saved page, and its queries run by a real SPARQL engine. The people are invented."""

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from penchant_profiles.document import Part, Person
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.dblp import person_papers
from penchant_profiles.formats.papers import own_documents
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.exports.dblp_file import DblpFileSource
from penchant_profiles.sources.papers.dblp import DblpSource
from tests.sources.contract import NETWORK_TEXT, FileContract, OnlineContract

BOT_CHECK = b"<html><head><title>Making sure you&#39;re not a bot!</title></head></html>"
ANN, BOB, NAMESAKE, UNSORTED = "12/34-1", "b/BobBrandt", "12/34-2", "12/34"
_NAMES = {
    ANN: "Ann O'Lée 0001",
    BOB: "Bob Brandt",
    NAMESAKE: "Ann O'Lée 0002",
    UNSORTED: "Ann O'Lée",
}


def graph(papers):
    lines = ["@prefix : <https://dblp.org/rdf/schema#> ."]
    person = {pid: f"<https://dblp.org/pid/{pid}>" for pid in _NAMES}
    for pid, name in _NAMES.items():
        lines.append(f'{person[pid]} :primaryCreatorName "{name}" ; :creatorName "{name}" .')
    lines.append(
        f'{person[UNSORTED]} a :AmbiguousCreator . {person[ANN]} :primaryAffiliation "Oslo" .'
    )
    for title, authors in papers.items():
        paper = f"<https://dblp.org/rec/{title.replace(' ', '')}>"
        lines.append(
            f'{paper} :title "{title}." ; :authoredBy {",".join(map(person.get, authors))} .'
        )
        if ANN in authors:
            lines.append(f'{paper} :yearOfPublication "2021" ; :publishedIn "Ice", "Snow" .')
    store = Store()
    store.load("\n".join(lines), RdfFormat.TURTLE)
    return store


@pytest.mark.parametrize(
    "page", ["dblp.org/pid/12/34-1.html?view=by", "dblp.uni-trier.de/pid/12/34-1"]
)
def test_a_page_is_recognised(page):
    assert DblpSource.recognises(f"https://{page}")
    assert DblpSource.resolve(f"https://{page}") == ANN


def test_a_pid_cannot_carry_a_query():
    with pytest.raises(PenchantError, match="is not a DBLP pid"):
        DblpSource.resolve("12/34>}")


def test_only_dblp_itself_is_waited_for():
    urls = None, "https://sparql.dblp.org/", "http://127.0.0.1:1"
    sources = (DblpSource(SourceSettings(kind="dblp", target=ANN, base_url=url)) for url in urls)
    assert [source.pause for source in sources] == [10, 10, 0]


class TestDblp(OnlineContract):
    kind, target, has_network, takes_token = "dblp", ANN, True, False

    def hold(self, *words):
        others = {NETWORK_TEXT: [BOB], "Polymers": [NAMESAKE], "Unsorted": [UNSORTED]}
        self.graph = graph(dict.fromkeys(words, (ANN, BOB, UNSORTED)) | others)

    def reply(self, request):
        rows = self.graph.query(request.query["query"])
        return 200, rows.serialize(format=QueryResultsFormat.JSON)

    def source(self, target=ANN):
        return DblpSource(SourceSettings(kind="dblp", target=target, base_url=self.server.url))

    def test_two_queries_give_papers_and_the_network(self):
        self.hold("Firn")
        with self.source().connect() as service:
            [own], [theirs] = (one.documents for one in self.source().sections(service, None))
            assert len(self.server.requests) == 2
            assert self.source().check(service) == f"DBLP knows {ANN} as Ann O'Lée 0001"
        assert (own.title, own.venue, own.written) == ("Firn", "Ice", 1609459200)
        assert [one.name for one in own.people if one.part is Part.USER] == ["Ann O'Lée"]
        assert (len(own.people), theirs.title) == (3, NETWORK_TEXT)

    @pytest.mark.parametrize("name", ["ann o'lée", "O'Lée, Ann B.", "Ann\") } # \\ O'Lée"])
    def test_namesakes_are_listed_apart_and_a_name_stays_text(self, name):
        self.hold("Firn", "Serac")
        ann, namesake = self.source().candidates(name)
        assert (ann.id, namesake.id, namesake.detail) == (ANN, NAMESAKE, "1 papers; Polymers.")
        assert ann.detail.startswith("2 papers; Oslo; ")
        assert self.source().candidates("An") == []

    def test_a_disambiguation_page_is_refused(self, penchant):
        self.target = UNSORTED
        self.hold("firn")
        self.add(penchant)
        assert "disambiguation" in penchant.json("sync", status=1)[0]["error"]

    def test_the_bot_check_is_reported_and_not_passed(self, penchant, added):
        self.server.interruptions = [(200, BOT_CHECK)]
        error = penchant.json("sync", status=1)[0]["error"]
        assert "bot check" in error
        assert ".xml in a browser" in error
        assert len(self.server.requests) == 1

    def test_the_sample_bot_check(self, penchant, added, shared):
        page = (shared / "sources" / "dblp" / "bot_challenge.html").read_bytes()
        self.server.interruptions = [(200, page)]
        assert "bot check" in penchant.json("sync", status=1)[0]["error"]


def page(*titles, head="", person=""):
    ann = f'<author pid="{ANN}">Ann Lee 0001</author>'
    records = "".join(
        f'<r><article key="{len(title)}">{ann}<title>{title}.</title></article></r>'
        for title in titles
    )
    return f"""{head}<dblpperson pid="{ANN}"><person {person}>{ann}</person>
    <homonyms><h><r><article><author pid="{NAMESAKE}"/><title>No</title></article></r></h>
    </homonyms>
    <r><proceedings><editor pid="{ANN}"/><title>Proceedings</title></proceedings></r>
    {records}</dblpperson>"""


class TestDblpFile(FileContract):
    kind, file_name = "dblp-file", "ann.xml"

    def hold(self, *words):
        self.path.write_text(page(*words))

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
    def test_entities_markup_and_encodings(self, encoding):
        head = f'<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE dblp SYSTEM "dblp.dtd">'
        self.path.write_text(page("Gl&uuml;ck &amp; <i>névé</i>", head=head), encoding)
        [paper] = own_documents(*person_papers(self.path.read_bytes()))
        assert paper.title == "Glück & névé"
        assert paper.people == (Person("Ann Lee", "", Part.USER, id=ANN),)
        assert DblpFileSource.recognises(str(self.path))

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            (BOT_CHECK.decode(), "is DBLP's bot check"),
            ("<html></html>", "is not a person's page as XML"),
            (page("Firn")[:-20], "damaged XML"),
            (page("&a;", head='<!DOCTYPE a [<!ENTITY a "Firn">]>'), "undefined entity"),
            (page("Firn", person='publtype="disambiguation"'), "mixes the papers of namesakes"),
        ],
    )
    def test_a_bad_file_is_named_and_erases_nothing(self, penchant, added, content, cause):
        self.changes(penchant)
        self.path.write_text(content)
        assert cause in penchant.json("sync", status=1)[0]["error"]
        assert cause in penchant("source", "add", self.kind, self.path, status=1).stderr
        assert penchant.terms().keys() == {"firn", "moraine"}

    def test_other_things_are_not_recognised(self):
        self.path.write_text("<rss/>")
        for target in self.path, self.path.parent, "", "a\0b", "x" * 5000:
            assert not DblpFileSource.recognises(str(target))

    def test_the_sample(self, penchant, shared):
        self.path = shared / "sources" / "dblp" / "person.xml"
        self.add(penchant)
        assert self.changes(penchant) == (3, 0)
        assert penchant.found("distillation")[0].startswith("Exploring PPG-Guided")
        assert not {"ada", "chemical", "april"} & penchant.terms().keys()
