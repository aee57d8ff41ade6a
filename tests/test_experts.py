import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from penchant.operations.expertise import collection
from penchant.operations.expertise.mining import topic_rank
from penchant_filters.experts.postings import Postings
from penchant_filters.experts.titles import is_overview
from penchant_profiles.text.analyser import vector_of
from tests.loopback import replaying
from tests.samples import DAY, ME, mail, mbox, note, pdf, with_files, write, zipped
from tests.shelf import BEES, ICE, configure, names, paper, shelve

PAPERS = [
    paper("Glacier calving in Greenland", ["Ida Frost", "Tom Berg"], 2018, ICE, "Ice"),
    paper("Models of glacier calving", ["Frost, Ida"], 2020, ICE, "Ice"),
    paper("Fjords", ["Tom Berg"], 2018, "Glacier calving cools them; glacier calving " * 2, "Sea"),
    paper("Calving of cows that graze below a glacier", ["Vera Kuh"], 2020, "Herds.", "Farm"),
    paper("The waggle dance", ["Bea Hive"], 2020, BEES, "Ice"),
]


@pytest.fixture
def shelf(penchant):
    shelve(penchant, PAPERS)
    return penchant


@pytest.fixture(params=["posted by readers", "saved"])
def either_cache(request, monkeypatch):
    if request.param == "saved":
        monkeypatch.setattr(collection, "_UNPOSTED", 0)


def test_experts_come_with_evidence_and_years(either_cache, shelf):
    found = shelf.json("experts", "glacier calving")
    assert names(found) == ["Ida Frost", "Tom Berg", "Vera Kuh"]
    assert found[0]["years"] == [2018, 2020]
    assert {one["id"] for one in found[0]["evidence"]} == {one["id"] for one in PAPERS[:2]}
    assert "2 documents · 2018-2020" in shelf("experts", "Glaciers", "calved").stdout
    assert len(shelf.json("experts", "glacier", "--limit", 1)) == 1
    assert shelf.found("glacier") == []


def test_an_unknown_topic_has_no_experts(shelf):
    assert shelf.json("experts", "quantum gravity") == []
    assert "No one" in shelf("experts", "quantum gravity").stderr
    assert "no word to look for" in shelf("experts", "of the", status=1).stderr
    assert "up to 1,000" in shelf("experts", "ice " * 300, status=1).stderr


def test_the_papers_formulas(shelf):
    def scores(*options):
        found = shelf.json("experts", "glacier calving", *options)
        return {row["name"]: row["score"] for row in found}

    with shelf.home() as home:
        rank = topic_rank(home, "glacier calving")
    unit = rank * math.log(4 / 2)
    assert scores("--method", "paper") == pytest.approx(
        {"Tom Berg": 6 * unit, "Ida Frost": 4 * unit}
    )
    assert scores("--factor", "years") == pytest.approx({"Ida Frost": 2 * rank, "Tom Berg": rank})
    shelf("experts", "ice", "--method", "default", "--factor", "years", status=2)


def test_hits_are_counted_only_if_allowed_and_only_for_public_sources(shelf):
    shelve(shelf, [paper("Secret glacier calving", ["Sam Hidden"])], "private")
    asked = "experts", "glacier calving", "--factor", "hits"
    assert "hit_counts = true" in shelf(*asked, status=1).stderr

    def reply(request):
        return 200, {"meta": {"count": 70 if "Frost" in request.query.get("filter", "") else 7}}

    with replaying(reply) as server:
        settings = f'hit_counts = true\npublic = ["shelf"]\nopenalex_url = "{server.url}"'
        configure(shelf, f"[topics]\n{settings}")
        first, second = shelf.json(*asked)
        assert shelf.json(*asked) == [first, second]
    assert (first["name"], first["score"]) == ("Ida Frost", pytest.approx(10 * second["score"]))
    assert sorted(one.query["filter"] for one in server.requests if "filter" in one.query) == [
        'raw_author_name.search:"Ida Frost"',
        'raw_author_name.search:"Tom Berg"',
    ]
    shelf("source", "remove", "shelf")
    assert "public = []" in shelf.config.read_text()  # or the next of that name would be public


def test_recent_work_and_overviews_count_for_more(penchant):
    shelve(
        penchant,
        [
            paper("Glacier calving: old news", ["Old Hand"], 2000, ICE),
            paper("Glacier calving: new data", ["New Hand"], 2020, ICE),
            paper("Glacier calving: a survey", ["Sur Veyor"], 2020, ICE),
        ],
    )
    assert names(penchant.json("experts", "glacier")) == ["Sur Veyor", "New Hand", "Old Hand"]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Findings of the Ice Challenge", True),
        ("IceEval-2020 Task 3: Crevasses", True),
        ("Frost at IceEval-2020 Task 3: Our Trees", False),
        ("Mining product reviews", False),
    ],
)
def test_overviews_are_told_by_title(title, expected):
    assert is_overview(title) == expected


def test_a_paper_listed_twice_counts_once_and_comes_back_with_its_copy(either_cache, shelf):
    before = shelf.json("experts", "glacier calving")
    shelve(shelf, [PAPERS[1] | {"id": "copy", "abstract": ""}], "other")
    assert shelf.json("experts", "glacier calving") == before
    shelf("source", "remove", "shelf")
    [left] = shelf.json("experts", "glacier calving")
    assert left["evidence"][0]["id"] == "copy"
    assert shelf.files_holding("tom berg") == []


def test_damaged_caches_change_nothing(either_cache, shelf):
    before = shelf.json("experts", "glacier")
    [census] = shelf.folder.glob("cache/*/census.bin")
    sound = census.read_bytes()
    for path in shelf.folder.glob("cache/*/*.bin"):
        path.write_bytes(path.read_bytes().replace(b"Frost", b"Trost").replace(b"\1\0", b"\7\0"))
    assert shelf.json("experts", "glacier") == before
    shelf("sync")
    assert census.read_bytes() == sound


def test_other_languages_are_stemmed_as_their_own(penchant):
    text = "Die Gletscher in den Alpen schmelzen und das ist auch für die Täler nicht gut."
    shelve(
        penchant, [*PAPERS, paper("Über die Schwankungen der Gletscher", ["Jo Eis"], 2020, text)]
    )
    assert names(penchant.json("experts", "Schwankung")) == ["Jo Eis"]


def test_in_mail_only_what_correspondents_wrote_themselves_counts(penchant, tmp_path):
    question = "What makes glacier calving speed up?"
    reply = {"In_Reply_To": "<q@example.org>"}
    raws = [
        mail(
            "Glacier calving",
            question,
            sender="Asker <a@x.org>",
            message_id="<q@example.org>",
            age=DAY,
        ),
        mail("Re: Glacier calving", ICE, sender="Ida Frost <ida@x.org>", **reply),
        mail("Re: Glacier calving", f"Lunch soon.\n\n> {ICE}", sender="Quoter <q@x.org>", **reply),
        mail("Re: Glacier calving", ICE, sender=ME, Cc="Copied <c@x.org>", **reply),
        mail("Glacier calving weekly", ICE, sender="n@x.org", List_Unsubscribe="<mailto:u@x.org>"),
        mail("Glacier calving built", ICE, sender="jenkins@x.org"),
        mail("Field notes", ICE, sender="Teller <t@x.org>"),
        *(
            mail("Re: Glacier calving", f"{question} {n}", sender="Asker <a@x.org>", **reply)
            for n in range(5)
        ),
    ]
    penchant.add("mail", mbox(tmp_path / "mail.mbox", raws))
    assert names(penchant.json("experts", "glacier calving")) == ["Ida Frost", "Teller", "Asker"]
    by_paper = penchant.json("experts", "glacier calving", "--method", "paper")
    assert set(names(by_paper)) == {"Ida Frost", "Teller", "Asker"}


def test_people_are_not_taken_for_robots_nor_silenced_by_one(penchant, tmp_path):
    people = ["Sarah Jenkins <s.jenkins@x.org>", "Gerrit Vos <gerrit@x.nl>", "Kees de Bot <k@x.nl>"]
    people.append("Ida Frost <ida@x.org>")
    robots = ["Ida Frost (Jira) <jira@x.org>", "Tom Berg (Jira) <jira@x.org>", "CI Bot <c@x.org>"]
    robots += ["Jenkins CI <ci@x.org>", "Tom Berg (Code Review) <gerrit@x.org>"]
    raws = [mail(f"Notes {n}", ICE, sender=one) for n, one in enumerate(people + robots)]
    penchant.add("mail", mbox(tmp_path / "mail.mbox", raws))
    found = penchant.json("experts", "glacier calving")
    assert {one["name"]: one["documents"] for one in found} == {
        one.partition(" <")[0]: 1 for one in people
    }


def test_no_one_is_an_expert_by_what_they_attach(penchant, tmp_path):
    raws = [
        with_files(mail(f"Read this {n}", "Lunch soon.", sender=one), {"a.txt": ICE.encode()})
        for n, one in enumerate([ME, "Tom Berg <tom@x.org>"])
    ]
    penchant.add("mail", mbox(tmp_path / "mail.mbox", raws))
    assert penchant.found("glacier")
    assert penchant.json("experts", "glacier calving") == []


@pytest.mark.parametrize("method", ["default", "paper"])
def test_letters_and_numbers_tell_topics_apart(penchant, method):
    titles = {
        "vitamin D": "Sun and vitamin D.",
        "vitamin a": "Vitamin A in a carrot",
        "type 2 diabetes": "Type-2 diabetes",
        "type 1 diabetes": "Type 1 diabetes in 2 towns",
        "r": "Kriging in R",
        "C": "Pointers in C",
        "C++": "R&D on C++ at 20 °C",
        "k-means": "K-means by other means",
    }
    papers = [paper(title, [f"Ann Lee{n}"]) for n, title in enumerate(titles.values())]
    shelve(penchant, [*papers, paper("The means of vitamin makers", ["Anonymous", "Bo Ek"])])
    for topic, title in titles.items():
        [found] = penchant.json("experts", topic, "--method", method)
        assert found["evidence"][0]["title"] == title
    assert names(penchant.json("experts", "makers")) == ["Bo Ek"]
    assert penchant.json("experts", "Q", "--method", method) == []
    assert "vitamin D" in [one["topic"] for one in penchant.json("topics")]


def test_a_file_gives_the_authors_in_both_its_properties_and_its_text(penchant, tmp_path, caplog):
    def declaring(authors, text):
        info = b"5 0 obj <</Author (%b)>> endobj\ntrailer <</Info 5 0 R " % authors
        return pdf(text).replace(b"trailer <<", info)

    body = f"<document><p><t>Jo Eis. {ICE}</t></p></document>"
    core = "<core><dc:creator>Eis, Jo</dc:creator></core>"
    files = {
        "a.pdf": declaring(b"Ida Frost, Tom Berg and Tem Plate", f"Ida Frost1, Tom Berg2 {ICE}"),
        "b.pdf": declaring(b"glacier", ICE),
        "c.docx": zipped({"word/document.xml": body, "docProps/core.xml": core}),
        "c.odt": zipped(
            {
                "content.xml": f"<d><body><text><p>Bo Ek. {ICE}</p></text></body></d>",
                "meta.xml": "<m><meta:initial-creator>Bo Ek</meta:initial-creator></m>",
            }
        ),
        "d.docx": zipped({"word/document.xml": body.replace("Jo", "Al")}),
    }
    penchant.add("folder", write(tmp_path / "papers", files), "--use", "experts")
    found = names(penchant.json("experts", "meltwater"))
    assert sorted(found) == ["Bo Ek", "Eis, Jo", "Ida Frost", "Tom Berg"]
    assert "2 of the 5 documents" in caplog.text


def test_it_says_why_there_can_be_no_experts(penchant, tmp_path):
    assert "--use experts" in penchant("experts", "ice", status=1).stderr
    penchant(
        "source", "add", "folder", write(tmp_path / "pdfs", {"a.txt": ICE}), "--use", "experts"
    )
    assert "penchant sync" in penchant("experts", "ice", status=1).stderr
    penchant("sync")
    for asked in (["experts", "ice"], ["topics", "--person", "Ann"]):
        assert "topics but no people" in penchant(*asked, status=1).stderr
    assert "no people" in penchant("topics").stderr


_TEXTS = st.lists(st.sampled_from(["ice", "bees", "fjord", "of", "."]), max_size=6).map(" ".join)


@given(st.lists(st.tuples(_TEXTS, _TEXTS, st.booleans()), max_size=8), st.integers(0, 8))
def test_merged_postings_equal_those_made_at_once(documents, cut):
    vectors = {key: vector_of(note(text, title)) for key, (text, title, _) in enumerate(documents)}
    old, new = (dict(part) for part in (list(vectors.items())[:cut], list(vectors.items())[cut:]))
    is_kept = np.array([documents[key][2] for key in old], np.bool_)
    merged = Postings.of([old]).only(is_kept).plus(Postings.of([new]))
    whole = Postings.of([{key: one for key, one in old.items() if is_kept[key]} | new])
    assert all(map(np.array_equal, astuple(merged), astuple(whole), strict=True))
