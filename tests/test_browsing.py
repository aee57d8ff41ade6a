"""What the Experts page shows, without a browser."""

from random import Random

import pytest

from penchant.operations.expertise import short_words
from penchant.operations.expertise.browsing import choices
from penchant.operations.expertise.browsing.careers import timeline
from penchant.operations.expertise.browsing.columns import (
    Leaf,
    document_column,
    person_column,
    topic_column,
)
from penchant.operations.expertise.browsing.progress import is_stale, keep_up
from penchant.operations.expertise.experts import experts
from penchant.operations.expertise.panorama import panorama
from penchant.operations.expertise.venues import venues
from tests.conftest import eventually
from tests.samples import DAY, ME, mail, mbox, note, write
from tests.shelf import configure, names, paper, shelve

TOPICS = [
    "sea ice",
    "Arctic sea ice",
    "brine pockets",
    "firn density",
    "vitamin D",
    "Ångström gaps",
]
FAMILIES = ["Frost", "Berg", "Firn", "Lund", "Moor", "Dale"]
PEOPLE = [f"{one} {other}" for one in ("Ida", "Tom", "Zoë") for other in FAMILIES]
_chance = Random(1)
PAPERS = [
    paper(
        f"On {_chance.choice(TOPICS)} in {1900 + number}",
        sorted({PEOPLE[number % 18], _chance.choice(PEOPLE[:3])}),
        2000 + number % 7,
        "A model of {}. An analysis of {}.".format(*_chance.sample(TOPICS, 2)),
    )
    for number in range(30)
]


@pytest.fixture
def home(penchant):
    shelve(penchant, PAPERS)
    penchant("topics")
    with penchant.home() as opened:
        yield opened


def rows(column):
    return [row for _, some in column.sections for row in some]


def listed(view, lists):
    return list(map(view.people.name_of, lists.people.tolist()))


def check_sums(penchant, home, owner=lambda name: name):
    """From what `penchant topics` prints, and the papers as they were written."""
    ranks = {one["topic"]: one["score"] for one in penchant.json("topics", "--top", 999)}
    by_title, by_name = {one["title"]: set() for one in PAPERS}, {}
    for topic in ranks:
        for one in penchant.json("topics", topic, "--top", 999)[0]["evidence"]:
            by_title[one["title"]].add(topic)
    for one in PAPERS:
        for name in one["author"]:
            by_name.setdefault(owner(name), set()).update(by_title[one["title"]])
    lists = choices.opening(view := panorama(home))
    documents = home.store.documents.read(view.catalogue.keys[lists.documents].tolist())
    for shown, topics in [
        ([one.title for _, one in documents], by_title),
        (list(map(owner, listed(view, lists))), by_name),
    ]:
        expected = [sum(map(ranks.get, topics[one])) for one in shown]
        assert sorted(shown) == sorted(topics) and max(expected) > 1.1 * min(expected)
        assert expected == pytest.approx(sorted(expected, reverse=True))
    assert list(view.person_sums[lists.people]) == pytest.approx(expected)


def test_the_opening_order_is_the_sum_of_topics_ranks_also_after_a_merge(penchant, home):
    check_sums(penchant, home)
    penchant("people", "merge", *PEOPLE[:2])
    penchant("sync")
    home.reload()
    check_sums(penchant, home, lambda name: PEOPLE[0] if name == PEOPLE[1] else name)


def test_choices_agree_with_the_commands(penchant, home, monkeypatch):
    monkeypatch.setattr(short_words, "_FEW", 1)
    view = panorama(home)
    assert choices.of_topic(view, "vitamin D").is_pending
    eventually(lambda: not choices.of_topic(view, "vitamin D").is_pending)
    for topic in ("sea ice", "density of brine", "vitamin D"):
        found = listed(view, choices.of_topic(view, topic))
        assert found and found == names(penchant.json("experts", topic, "--limit", 99))
    theirs = penchant.json("topics", "--person", PEOPLE[0], "--top", 8)
    strands = timeline(view, view.people.person(PEOPLE[0])).strands
    assert [(one.label, sum(one.counts)) for one in strands] == [
        (one["topic"], one["documents"]) for one in theirs
    ]


def test_columns_are_searched_and_paged(home):
    lists = choices.opening(view := panorama(home))
    assert [one.label for one in rows(topic_column(view, lists, Leaf("åNG")))] == ["Ångström gaps"]
    assert not rows(topic_column(view, lists, Leaf("rine")))
    assert [one.name for one in rows(person_column(view, lists, Leaf("fr zoe")))] == ["Zoë Frost"]
    pages = [document_column(view, lists.documents, Leaf("", number)) for number in (1, 2, 3, 4)]
    assert [one.has_more for one in pages] == [True, True, True, False]
    assert len({row.key for one in pages for row in rows(one)}) == 30
    found = document_column(view, lists.documents, Leaf("pocket"))
    assert found.total == sum("brine" in one["title"] + one["abstract"] for one in PAPERS)


def test_the_last_result_outlasts_small_changes(penchant, home):
    def sums():
        view = panorama(home)
        return {view.people.name_of(at): one for at, one in enumerate(view.person_sums)}

    before = sums()
    shelve(penchant, PAPERS[1:])
    progress = keep_up(panorama(home))
    assert (progress.is_mining, progress.changes, sums()) == (False, 1, before)
    assert is_stale(2, 30, 0) and is_stale(1, 30, 2 * DAY) and not is_stale(0, 30, 2 * DAY)


def test_mail_is_listed_by_thread_and_domain_and_the_user_comes_last(penchant, tmp_path):
    senders = [ME, "Ida <ida@polar.example>", "Tom <tom@gmail.com>", "Bo <bo@polar.example>"]
    raws = [mail("Re: Sea ice", "A model of sea ice.", sender=one) for one in senders]
    configure(penchant, '[people.groups]\nfriends = ["bo@polar.example"]')
    penchant.add("mail", mbox(tmp_path / "in.mbox", raws))
    penchant("topics")
    with penchant.home() as home:
        lists = choices.opening(view := panorama(home))
        sections = person_column(view, lists, Leaf()).sections
        assert {group: [one.name for one in some] for group, some in sections} == {
            "polar.example": ["Ida"],
            "": ["Tom"],
            "friends": ["Bo"],
            "example.org": [ME],
        }
        assert listed(view, lists)[-1] == ME
        assert listed(view, choices.of_group(view, "polar.example")) == ["Ida", "Bo"]
        assert [one.others for one in rows(document_column(view, lists.documents, Leaf()))] == [3]


def test_a_deleted_author_is_not_shown_from_a_census_that_still_has_them(penchant):
    shelve(penchant, [paper("Sea ice", ["Ida Frost"]), paper("Bees", ["Tom Berg"])])
    with penchant.home() as home:
        lists = choices.opening(view := panorama(home))
        ida, tom = (one.id for one in rows(person_column(view, lists, Leaf())))
        shelve(penchant, [paper("Bees", ["Tom Berg"])])
        assert [one.id for one in rows(person_column(view, lists, Leaf()))] == [tom]
        assert view.person_with(ida) is None
        later = panorama(home)
        assert later.people.name_of(later.person_with(tom)) == "Tom Berg"


def test_the_api_does_not_wait_for_the_census_nor_name_what_was_deleted_since(penchant):
    kept = paper("Sea ice", ["Tom Berg"], venue="Cold Letters")
    shelve(penchant, [kept, paper("Thin sea ice", ["Ida Frost"], venue="Ice Review")])
    with penchant.home() as home:
        before = (home.cache / "census.bin").read_bytes()
        shelve(penchant, [kept, paper("Old sea ice", ["Zoë Lund"], venue="Floes")])
        (home.cache / "census.bin").unlink()
        (home.cache / "census.bin").write_bytes(before)
        for is_exact, people, places in [
            (False, ["Tom Berg"], ["Cold Letters"]),
            (True, ["Tom Berg", "Zoë Lund"], ["Cold Letters", "Floes"]),
        ]:
            assert [one.name for one in experts(home, "ice", 9, is_exact=is_exact)] == people
            assert [one.name for one in venues(home, note("ice"), 9, is_exact=is_exact)] == places


def test_files_without_authors_give_topics_and_documents(penchant, tmp_path):
    files = write(tmp_path / "notes", {"a.txt": "A model of sea ice."})
    penchant.add("folder", files, "--use", "experts")
    penchant("topics")
    with penchant.home() as home:
        view = panorama(home)
        for lists in (choices.opening(view), choices.of_topic(view, "ice model")):
            assert rows(topic_column(view, lists, Leaf()))[0].label == "sea ice"
            assert not rows(person_column(view, lists, Leaf()))
            assert document_column(view, lists.documents, Leaf()).total == 1
