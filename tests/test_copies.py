"""Which listings are one paper. The authors are invented."""

import pytest

from penchant_profiles.formats.papers import Author, Paper, latest_of_each, own_documents
from tests.test_data import TITLE, bibliography


def paper(key, *names, title=TITLE, date="2020"):
    return Paper(key, title, tuple(Author(name, name) for name in names), date=date)


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["Müller, A."], 1),
        (["Mueller AB"], 1),
        (["Bo Ek", "Ann Muller 0001"], 1),
        (["米勒"], 1),
        ([], 1),
        (["Ann Frost"], 2),
        (["Ek, Bo", "Frost, Ida"], 2),
    ],
)
def test_one_title_is_one_paper_unless_the_authors_differ(names, count):
    assert len(own_documents([paper("a", "Ann Müller"), paper("b", *names)], ())) == count


def test_the_user_is_one_author_under_any_name():
    papers = [paper("a", "Ann Lee"), paper("b", "Ann Frost")]
    assert len(own_documents(papers, ["Ann Lee", "Ann Frost"])) == 1


def test_a_short_title_is_one_paper_only_within_a_year():
    dates = "2015", "2020-03", "2020-09"
    papers = [paper(date, "Ann Lee", title="Editorial", date=date) for date in dates]
    assert [one.id for one in own_documents(papers, ())] == ["2015", "2020-09"]


def test_a_coauthors_paper_is_left_out_only_if_it_is_the_users():
    own, theirs = paper("a", "Ann Lee", "Bo Ek"), [paper("b", "Bo Ek"), paper("c", "Ida Frost")]
    assert latest_of_each(["Bo Ek", "Ida Frost"], theirs, 5, but=[own]) == theirs[1:]


def test_both_authors_of_one_title_are_experts(penchant, tmp_path):
    entries = [{"title": TITLE, "author": [name]} for name in ("Bo Ek", "Ida Frost")]
    penchant.add("bibliography", bibliography(tmp_path / "all.json", *entries))
    assert {one["name"] for one in penchant.json("experts", "firn")} == {"Bo Ek", "Ida Frost"}
