"""AMiner's API and dumps, in the shapes that others describe. The people are invented."""

import gzip
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_profiles.document import Part
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats import packed
from penchant_profiles.formats.aminer import Dump
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.exports import aminer_dump
from penchant_profiles.sources.exports.aminer_dump import AMinerDumpSource
from penchant_profiles.sources.papers.aminer import MAX_PAID_COAUTHORS, AMinerSource
from tests.sources.contract import NETWORK_TEXT, FileContract, OnlineContract

ANN_ID = "a" * 24


class TestAMiner(OnlineContract):
    kind, target, has_network = "aminer", f"https://www.aminer.cn/profile/ann/{ANN_ID}", True

    def hold(self, *words):
        self.people = {"bob": "Bob Brandt", ANN_ID: "Ann Leeuwenhoek"}
        self.authors = list(self.people.values())
        self.papers = {ANN_ID: words, "bob": [*words, NETWORK_TEXT]}

    def reply(self, request):
        if request.path == "/api/person/paper/relation":
            data = [{"id": one, "title": one} for one in self.papers[request.query["id"]]] or None
        elif request.path == "/api/paper/info":
            authors = [{"name": name} for name in self.authors]
            data = [{"_id": one, "authors": authors, "year": 2020} for one in request.json["ids"]]
        else:
            people = [{"id": one, "name": name, "org": None} for one, name in self.people.items()]
            data = [person for person in people if person["name"] == request.json["name"]]
        return 200, {"code": 200, "success": True, "msg": "", "data": data}

    def paid(self):
        return [one.query["id"] for one in self.server.requests if one.path.endswith("relation")]

    def test_one_paid_call_and_only_when_asked(self, penchant, added):
        self.papers[ANN_ID] = ["Firn, by Leeuwenhoek"]
        penchant("sync")
        penchant("sync")
        assert (self.paid(), penchant.terms().keys()) == ([ANN_ID], {"firn"})
        assert self.server.requests[0].headers["Authorization"] == "k3y-of-ann"

    def test_no_namesake_is_taken_for_a_coauthor(self, penchant):
        self.hold("firn")
        self.people |= {"wei1": "Wei Wang", "wei2": "Wei Wang", "cy": "Cy Stranger"}
        self.authors += ["Wei Wang", "Cy Stranger"]
        self.papers["cy"] = ["polymers"]
        self.add(penchant, "--network")
        assert self.changes(penchant) == (2, 0)
        assert self.paid() == [ANN_ID, "bob", "cy"]
        assert not penchant.files_holding("polymers")

    def test_paid_calls_are_capped(self, penchant):
        self.hold("firn")
        for letter in "cdefghij":
            self.people[letter], self.papers[letter] = letter, ["firn"]
            self.authors.append(letter)
        self.add(penchant, "--network")
        self.changes(penchant)
        assert len(self.paid()) == 1 + MAX_PAID_COAUTHORS

    def test_a_failure_sent_as_a_success_keeps_what_was_paid_for(self, penchant, added):
        failure = {"code": 40301, "success": False, "msg": "k3y-of-ann expired", "data": None}
        self.server.reply = lambda one: (200, failure) if one.json else self.reply(one)
        assert "(your key) expired" in penchant.json("sync", status=1)[0]["error"]
        assert penchant.terms().keys() == {"firn", "moraine"}

    def test_search_and_check_are_free(self):
        self.hold()
        settings = {"base_url": self.server.url, "password_env": "KEY"}
        source = AMinerSource(SourceSettings(kind="aminer", target=ANN_ID, **settings))
        assert [one.id for one in source.candidates("Bob Brandt")] == ["bob"]
        with source.connect() as service:
            assert source.check(service) == "AMiner takes the token"
        assert self.paid() == []
        assert AMinerSource.recognises(self.target)

    def test_a_token_is_needed(self, penchant):
        add = "source", "add", "aminer", ANN_ID, "--base-url", self.server.url
        assert "needs a token" in penchant(*add, status=1).stderr


ANN, NAMESAKE, BOB = (11, "Ann Lée", "Oslo, NO"), (111, "Ann Lée", "Lima"), (12, "Bob Brandt", "")


def tagged(papers):
    return "".join(
        f"#index {len(title)}\n#* {title}\n#@ {';'.join(one[1] for one in authors)}\n"
        f"#o {';'.join(one[2] or '-' for one in authors)}\n#t 2008\n#c Ice\n#% 7\n#! On drifts\n \n"
        for title, authors in papers.items()
    )


def older(papers):
    return f"{len(papers)}\n" + "".join(
        f"#*{title}.\n#@{','.join(one[1] for one in authors)}\n#year2008\n#confIce\n#citation-1\n"
        f"#index{len(title)}\n#!On drifts\n\n"
        for title, authors in papers.items()
    )


def records(papers):
    return [
        {
            "id": len(title),
            "authors": [dict(zip(("id", "name", "org"), one, strict=True)) for one in authors],
            "title": title,
            "year": 2008,
            "venue": {"raw": "Ice", "id": 11},
            "indexed_abstract": {"InvertedIndex": {"drifts": [1], "On": [0]}},
        }
        for title, authors in papers.items()
    ]


def v10(papers):
    return "\n".join(
        json.dumps(one | {"authors": [by["name"] for by in one["authors"]], "venue": "Ice"})
        for one in records(papers)
    )


def v12(papers):
    return "[\n" + "\n,".join(map(json.dumps, records(papers))) + "\n]\n"


def v13(papers):
    spread = ",\n".join(json.dumps(one, indent=4, ensure_ascii=False) for one in records(papers))
    return re.sub(r": (\d+)", r" : NumberInt(\1)", f"[\n{spread}\n]").replace('"id"', '"_id"')


def indented(papers):
    return json.dumps(records(papers), indent=2)


def one_line(papers):
    return json.dumps(records(papers))


LAYOUTS = [tagged, older, v10, v12, v13, indented, one_line]
PAPERS = {"Firn": [BOB, ANN], "Polymers": [NAMESAKE], "Lava flows": [BOB]}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_every_layout_gives_the_same_papers(tmp_path, layout, encoding, newline):
    (path := tmp_path / "dump").write_text(layout(PAPERS), encoding, newline=newline)
    dump = Dump(path)
    papers = [paper.document() for batch in dump.batches() for paper in batch]
    assert [paper.title for paper in papers] == list(PAPERS)
    assert {(one.text, one.venue, one.written) for one in papers} == {
        ("On drifts", "Ice", 1199145600)
    }
    assert [one.name for one in papers[0].people] == ["Bob Brandt", "Ann Lée"]
    hits = [paper.document() for batch in dump.batches_by(["ANN LÉE"]) for paper in batch]
    assert (hits[:2], dump.is_damaged) == (papers[:2], False)
    assert AMinerDumpSource.recognises(str(path))


@given(
    st.sampled_from(LAYOUTS),
    st.integers(1, 400),
    st.text("aZé李😀'.-(* \\\"", min_size=1, max_size=8).map(lambda name: " ".join(name.split())),
)
def test_no_name_or_end_of_a_block_hides_a_paper(tmp_path_factory, layout, size, name):
    papers = {f"Firn {'n' * n}": [BOB, (5, f"{name}x", "")][: 1 + n % 2] for n in range(1, 7)}
    (path := tmp_path_factory.getbasetemp() / "blocks").write_text(layout(papers), "utf-8")
    dump = Dump(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed.text_blocks, "__defaults__", (size,))
        hits = [paper for batch in dump.batches_by([f"{name}x"]) for paper in batch]
    assert sum(paper.authors[-1].name == f"{name}x" for paper in hits) == 3


class DumpContract(FileContract):
    kind, has_network = "aminer-dump", True

    def hold(self, *words):
        others = {NETWORK_TEXT: [BOB], "Polymers": [NAMESAKE, BOB]}
        self.path.write_text(type(self).layout(dict.fromkeys(words, (ANN, BOB)) | others), "utf-8")

    def arguments(self):
        return [self.path, "--author", self.author]

    def source(self, author):
        return AMinerDumpSource(
            SourceSettings(kind=self.kind, target=str(self.path), author=author)
        )

    def test_namesakes_are_listed_apart_and_never_merged(self, penchant):
        self.hold("firn", "moraine")
        source = self.source("ann  lée")
        ann, namesake = source.candidates(source.name_to_find())
        assert (ann.id, namesake.detail) == (self.author, "1 papers; Lima; Polymers")
        with penchant.home() as home, pytest.raises(PenchantError, match="may be several people"):
            list(source.changes(home.store.source("dump")))
        both = AMinerDumpSource(source.choosing([ann.id, namesake.id]))
        assert both.name_to_find() is None
        with penchant.home() as home:
            changes = both.changes(home.store.source("dump"))
            found = [one.document for one in changes if getattr(one, "role", "") == "own"]
        assert [one.people[0].part for one in found] == [Part.USER] * 3

    def test_it_is_read_again_only_after_a_change(self, penchant, added, monkeypatch):
        assert self.changes(penchant) == (3, 0)
        with monkeypatch.context() as patch:
            patch.delattr(aminer_dump, "Dump")
            assert self.changes(penchant) == (0, 0)
        self.author = self.namesake
        self.add(penchant)
        self.changes(penchant)
        assert penchant.terms().keys() == {"polymers"}
        assert not penchant.files_holding("firn")


class TestTaggedDump(DumpContract):
    layout, author, namesake = tagged, "Ann Lée @ Oslo, NO", "ann lée @ lima"


class TestJsonDump(DumpContract):
    layout, author, namesake = v12, "11", "111"

    def test_a_damaged_record_costs_only_itself(self, penchant, added):
        self.path.write_text(self.path.read_text().replace('"firn"', '"firn'))
        self.changes(penchant)
        assert penchant.terms().keys() == {"moraine"}
        assert penchant.json("status")[0]["skipped"] == ["dump: damaged records were passed over"]

    def test_a_failure_is_remembered_and_erases_nothing(self, penchant, added, monkeypatch):
        self.changes(penchant)
        self.hold()
        for _ in range(2):
            assert "has no paper by 11" in penchant.json("sync", status=1)[0]["error"]
            monkeypatch.delattr(aminer_dump, "Dump", raising=False)
        assert penchant.terms().keys() == {"firn", "moraine"}

    def test_packed(self, penchant, added):
        content = self.path.read_bytes()
        self.path.write_bytes(gzip.compress(content))
        assert self.changes(penchant) == (3, 0)
        with zipfile.ZipFile(self.path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("README.txt", "About")
            archive.writestr("v12/dblp.json", content)
        assert self.changes(penchant) == (0, 0)
        for bad, cause in [
            (gzip.compress(content)[:-30], "cut short"),
            (gzip.compress(content) + gzip.compress(b"\n" * 10**6) * 1000, "expands to over"),
            (b"Rar!\x1a\x07", "must be unpacked"),
            (b"#index 1\n#n Ann Lee\n", "not one of AMiner's dumps of papers"),
        ]:
            self.path.write_bytes(bad)
            assert cause in penchant.json("sync", status=1)[0]["error"]
        assert penchant.terms().keys() == {"firn", "moraine"}


def test_with_no_author_a_dump_is_only_searched(penchant, tmp_path, monkeypatch):
    (path := tmp_path / "dump.json").write_text(v12(PAPERS))
    monkeypatch.setattr(aminer_dump, "MAX_COLLECTION", 3)
    penchant.add("aminer-dump", path, "--use", "search")
    assert sorted(penchant.found("drifts")) == sorted(PAPERS)
    path.write_text(v12(PAPERS | {"Serac": [BOB]}))
    assert "more than the limit of 3 papers" in penchant.json("sync", status=1)[0]["error"]
    penchant.config.write_text(penchant.config.read_text().replace('["search"]', '["profile"]'))
    assert "say who you are" in penchant.json("sync", status=1)[0]["error"]


def test_other_things_are_not_recognised(tmp_path):
    (path := tmp_path / "csl.json").write_text('[{"title": "Firn", "authors": []}]')
    for target in path, tmp_path, "", "a\0b", "x" * 5000:
        assert not AMinerDumpSource.recognises(str(target))


@pytest.mark.parametrize(
    ("name", "author", "title"),
    [
        ("AMiner-Paper.txt", "Ada Example @ -", "Term extraction for patent search"),
        ("citation-v6.txt", "Ada Example @ -", "Term extraction for patent search"),
        ("dblp.v12.json", "11", "Term extraction for patent search"),
        ("dblpv13.json.txt", None, "3GIO"),
    ],
)
def test_the_samples(penchant, shared, name, author, title):
    path = shared / "sources" / "aminer" / name
    assert AMinerDumpSource.recognises(str(path))
    penchant.add("aminer-dump", path, "--use", "search", *["--author", author] * bool(author))
    assert penchant.found(title.split()[0]) == [title]
