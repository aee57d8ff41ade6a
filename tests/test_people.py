import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_filters.experts.identities import Byline, byline_of, identify
from penchant_profiles.document import Person
from penchant_profiles.formats.papers import Author, Paper
from tests.samples import mail, mbox
from tests.shelf import ICE, configure, names, paper, shelve

ORCID, OTHER_ORCID = "0000-0002-1825-0097", "0000-0001-5109-3700"


@pytest.mark.parametrize(
    ("spellings", "people"),
    [
        (["Ann Lee", "Lee, Ann", "ANN  LEE", "Dr. Ann Lee (Ice Lab)", "A. Lee", "Lee A"], [0] * 6),
        (["A. Lee", "Ann Lee", "Ann B. Lee"], [0, 0, 0]),
        (["Ann Lee", "Ann B. Lee", "Ann C. Lee"], [0, 1, 2]),
        (["A. Lee", "Ann Lee", "Adam Lee", "Lee, A."], [0, 1, 2, 0]),
        (["José van der Berg", "van der Berg, Jose"], [0, 0]),
        (["Jean-Paul Roux", "J.-P. Roux"], [0, 0]),
        (["Wei Li", "Wei-Ming Li", "Li Wei"], [0, 1, 2]),
        (["Tom Berg", "Tom Berg Jr.", "Berg, Jr., Tom"], [0, 1, 1]),
        (["yang-liu", "yang-liu-ict", "y-liu"], [0, 1, 2]),
    ],
)
def test_spellings(spellings, people):
    assert identify(list(map(Byline, spellings))) == people


@pytest.mark.parametrize(
    ("bylines", "people"),
    [
        ([("Ann Lee", "", ORCID), ("Ann Berg", "", ORCID)], [0, 0]),
        ([("Wei Li", "", ORCID), ("Wei Li", "", OTHER_ORCID), ("Wei Li", "")], [0, 1, 2]),
        ([("Wei Li", "", "", "A1"), ("Wei Li", "", "", "A2")], [0, 1]),
        ([("Wei Li", "", "", "A1"), ("Wei Li", "", "", "12/345")], [0, 0]),
        ([("Wei Li", "", ORCID, "A1"), ("W. Li", "", ORCID, "A2")], [0, 0]),
        ([("Bob", "b@x.org"), ("Robert Ash", "b@x.org"), ("Robert Ash", "r@y.org")], [0, 0, 0]),
        ([("Ann", "a@x.org"), ("Ann", "a@y.org"), ("", "b@x.org"), ("", "c@x.org")], [0, 1, 2, 3]),
        ([("A. Lee", "a@x.org"), ("Ann Lee", "a@y.org")], [0, 1]),
        ([("Ann Lee via Ice", "l@x"), ("'Tom' via Ice", "l@x"), ("Ann Lee", "a@x")], [0, 1, 0]),
        ([("Ann Lee", "hub@x"), ("Tom Berg", "hub@x"), ("Ida Frost", "hub@x")], [0, 1, 2]),
    ],
)
def test_ids_and_addresses(bylines, people):
    assert identify([byline_of(*one) for one in bylines]) == people


_NAMES = st.sampled_from(["Ann Lee", "A. Lee", "Lee, Ann B.", "Ann"]) | st.text(
    " ,.-(Aa", max_size=6
)
_BYLINES = st.builds(
    Byline, _NAMES, st.sampled_from(["", "a@x", "b@x"]), st.sampled_from(["", ORCID, OTHER_ORCID])
)


@given(st.lists(_BYLINES, max_size=8))
def test_no_person_has_two_orcids(bylines):
    pairs = {
        (person, one.orcid)
        for person, one in zip(identify(bylines), bylines, strict=True)
        if one.orcid
    }
    assert len(pairs) == len(dict(pairs)) == len({orcid for _, orcid in pairs})


def test_a_databases_ids_reach_the_document():
    authors = Author("A1", "Ann", "Ice Lab", f"https://orcid.org/{ORCID}"), Author("Tom", "Tom")
    assert Paper("1", "Ice", authors).document().people == (
        Person("Ann", orcid=ORCID, id="A1", affiliation="Ice Lab"),
        Person("Tom"),
    )


@pytest.fixture
def shelf(penchant):
    ann = {"literal": "Ann Lee", "ORCID": f"http://orcid.org/{ORCID}"}
    ann["affiliation"] = [{"name": "Polar Institute, Oslo"}]
    authors = [[ann], ["Lee, Ann"], ["A. Lee"], ["Ann Berg"], ["Tom Berg"]]
    shelve(penchant, [paper(f"Ice {n}", one, 2015 + n, ICE) for n, one in enumerate(authors)])
    return penchant


def counts(penchant):
    return {row["name"]: row["documents"] for row in penchant.json("people")}


def test_list_and_show(shelf):
    assert counts(shelf) == {"Ann Lee": 3, "Ann Berg": 1, "Tom Berg": 1}
    assert names(shelf.json("people", "list", "berg")) == ["Ann Berg", "Tom Berg"]
    shown = shelf("people", "show", ORCID).stdout
    assert all(part in shown for part in ("Lee, Ann", "Polar Institute", "3, 2015-2017", "Ice 2"))
    assert "fits 2 people: Ann Berg; Tom Berg" in shelf("people", "show", "berg", status=1).stderr
    assert "did you mean 'Tom Berg'" in shelf("people", "show", "Tim Berg", status=1).stderr


def test_corrections_go_both_ways_and_can_be_undone(shelf):
    before = counts(shelf)
    shelf("people", "merge", "Ann Lee", "Berg, Ann")
    shelf("people", "split", "A. Lee")
    assert counts(shelf) == {"Ann Lee": 3, "A. Lee": 1, "Tom Berg": 1}
    assert set(names(shelf.json("experts", "glacier"))) == set(counts(shelf))
    assert 'same = [["Ann Lee", "Ann Berg"]]' in shelf.config.read_text()
    shelf("people", "split", "Ann Berg")
    shelf("people", "merge", "A. Lee", "Ann Lee")
    assert counts(shelf) == before
    assert "already" in shelf("people", "merge", "Ann Lee", "Lee, Ann", status=1).stderr
    assert "parts nothing" in shelf("people", "split", "Tom Berg", status=1).stderr


def test_namesakes_in_mail_are_parted_by_address(penchant, tmp_path):
    raws = [mail(place, ICE, sender=f"Tom Berg <tom@{place}.org>") for place in ("ice", "sea")]
    penchant.add("mail", mbox(tmp_path / "mail.mbox", raws))
    assert len(penchant.json("people")) == 1
    penchant("people", "split", "tom@sea.org")
    assert [row["known_as"] for row in penchant.json("people", "--group", "sea.org")] == [
        ["tom@sea.org"]
    ]
    assert "tom@ice.org" in penchant("people", "show", "Tom Berg", status=1).stderr


def test_groups_come_from_the_config_or_from_affiliations(shelf):
    configure(shelf, '[people.groups]\nBergs = ["Tom Berg", "Berg, Ann"]\nlost = ["No Body"]')

    def group(name):
        return sorted(names(shelf.json("experts", "glacier", "--group", name)))

    assert group("bergs") == ["Ann Berg", "Tom Berg"]
    assert group("polar institute") == ["Ann Lee"]
    assert "people.groups.lost" in shelf("people", "--group", "lost", status=1).stderr
    assert "it has Bergs, lost" in shelf("people", "--group", "pol", status=1).stderr
