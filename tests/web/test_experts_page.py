import pytest
from playwright.sync_api import expect

from tests.conftest import eventually
from tests.shelf import BEES, ICE, configure, paper, shelve
from tests.web.conftest import HOSTILE, check_accessible

IDA, TOM, EVE = "Ida Frost", "Tom Berg", f"Eve {HOSTILE}"
PAPERS = [
    paper("Sea ice in winter", [IDA], 2018, f"A model of sea ice. {ICE}", "Cold Letters"),
    paper("Arctic sea ice", [IDA, TOM], 2020, "An analysis of Arctic sea ice.", "Cold Letters"),
    paper("Sea ice at night", [IDA], 2021, "A survey of sea ice.", "Cold Letters"),
    paper(f"Honey bees {HOSTILE}", [{"literal": EVE, "affiliation": HOSTILE}], 2019, BEES, HOSTILE),
    *(paper(f"Dust storms, part {one}", [f"Al Dune{one}"], 2015) for one in "abcdefghijk"),
]


@pytest.fixture
def filled(penchant):
    configure(penchant, f'[people.groups]\npolar = ["{IDA}", "{TOM}", "No Body"]')
    shelve(penchant, PAPERS)


def mined(site):
    eventually(lambda: "Topics were mined" in site.get("experts").text)
    return site


def test_a_first_visit_mines_and_each_choice_refilters_the_columns(filled, browse):
    page = browse("experts")
    topics, people, documents = map(page.locator, ("#topics", "#people", "#documents"))
    expect(page.get_by_text("Topics were mined")).to_be_visible()
    expect(topics.locator(".below li")).to_contain_text(["Arctic sea ice"])
    documents.get_by_role("link", name="Next").click()
    expect(documents.locator("li")).to_have_count(6)
    page.get_by_role("searchbox", name="Find a person").fill("fro")
    expect(people.locator("li")).to_have_count(1)
    expect(people.locator("h3:has-text('polar') + ul")).to_contain_text(IDA)
    expect(documents).to_contain_text("Page 2")
    check_accessible(page)

    topics.get_by_role("link", name="Arctic sea ice").click()
    expect(documents.locator(".title")).to_have_text(["Arctic sea ice"])
    people.locator(".entry", has_text=TOM).click()
    expect(people.locator("li")).to_contain_text([IDA])
    expect(topics).not_to_contain_text("bees")
    people.get_by_role("link", name="polar").click()
    expect(documents.locator("li")).to_have_count(3)
    expect(page.locator(".callout")).to_contain_text("No Body")
    documents.get_by_role("link", name="Sea ice at night").click()
    expect(people.locator("li")).to_contain_text([IDA])
    expect(documents.locator("li")).to_have_count(2)

    page.get_by_role("searchbox", name="Topic", exact=True).fill(f"pollen {HOSTILE}")
    page.keyboard.press("Enter")
    expect(page.locator(".chosen")).to_contain_text("pollen <img src=x")
    page.goto(f"{page.site.base}/experts?topic=pollen")
    expect(people.locator("li")).to_contain_text(["Eve <img src=x"])
    check_accessible(page)


def test_the_keyboard_goes_from_a_topic_to_a_persons_evidence_and_to_venues(filled, browse):
    page = browse("experts")
    expect(page.get_by_text("Topics were mined")).to_be_visible()

    def enter(name):
        link = page.get_by_role("link", name=name).first
        for _ in range(60):
            page.keyboard.press("Tab")
            if link.evaluate("one => one === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {name}")

    page.keyboard.type("/glacier calving\n")
    expect(page.locator("#people li")).to_have_count(1)
    enter(f"Evidence for {IDA}")
    expect(page.locator(".title")).to_have_text(["Sea ice in winter"])
    enter("sea ice 2018: 1. 2020: 1. 2021: 1.")
    expect(page.locator(".title")).to_have_count(3)
    check_accessible(page)

    page.goto(f"{page.site.base}/experts/venues")
    page.keyboard.type("/Thin sea ice in the Arctic winter, and no bees")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".venues h2")).to_contain_text(["Cold Letters", "<img src=x"])
    check_accessible(page)


def test_an_empty_home_says_what_to_add(browse):
    page = browse("experts")
    expect(page.get_by_role("link", name="Add a source")).to_be_visible()
    check_accessible(page)
    page.get_by_role("link", name="Where to submit").click()
    expect(page.get_by_text("No venues to choose from")).to_be_visible()
    for query in ("topic=ice", "topic=R", "topics_q=a&people_q=b&documents_q=ice"):
        assert page.site.get(f"experts?{query}").status_code == 200


def test_bad_parameters_corrections_and_deletion(filled, serve, penchant):
    site = mined(serve())
    for query, status, said in [
        ("?topic=the", 200, "no word to look for"),
        ("?topic=" + "ice+" * 300, 400, "up to 1,000"),
        ("?topics_q=[*%00&people_q=(&documents_q=the", 200, "Nothing matches"),
        ("?people_page=999", 200, "no more"),
        ("?people_page=0", 400, "people_page"),
        ("?group=nowhere", 400, "is no group"),
        ("?person=100099", 404, "no such person"),
        ("?document=999", 404, "no such item"),
        ("/people/99999999999999", 404, "no such person"),
    ]:
        answer = site.get(f"experts{query}")
        assert (answer.status_code, said in answer.text) == (status, True), query
    assert "up to 50,000" in site.post("experts/venues", abstract="ice " * 20_000).text

    penchant("people", "merge", IDA, TOM)
    eventually(lambda: "13 people" in site.get("experts").text)
    assert "honey" in mined(site).get("experts?topics_q=HON").text.lower()
    shelve(penchant, PAPERS[:3] + PAPERS[4:])
    for query in ("", "?topics_q=hon", "?people_q=eve", "?topic=pollen"):
        text = site.get(f"experts{query}").text.lower()
        assert "honey" not in text and "onerror" not in text
    eventually(lambda: not penchant.files_holding("honey") + penchant.files_holding("onerror"))
