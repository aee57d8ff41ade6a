import os
import re
import time
import tomllib

import pytest
from playwright.sync_api import expect

from penchant.operations.errands import errand
from penchant.operations.experiments import comparing, keeping, survey_lists, surveying
from penchant.operations.experiments.keeping import Study
from penchant.store.survey import TermList
from penchant_profiles.model.answers import IRRELEVANT, Answer, Side
from tests.conftest import eventually
from tests.samples import GLACIERS, write
from tests.test_experiments import TOPICS, YEAR, mailbox
from tests.web.conftest import HOSTILE, check_accessible


@pytest.fixture
def writer(penchant, tmp_path):
    """One who answers mail on ice, and has a folder on that and one on food."""

    def with_mail(count):
        for name, words in TOPICS.items():
            folder = write(tmp_path / name, {"a.txt": f"{words}. " * 5})
            os.utime(folder / "a.txt", (0, time.time() - YEAR))
            penchant("source", "add", "folder", folder)
        penchant.add("mail", mailbox(tmp_path / "box", range(count)), "--use", "search")

    return with_mail


def answers(penchant):
    with penchant.home() as home:
        return home.store.survey.answers()


def test_the_verdict_comes_by_itself_with_charts_and_weights(writer, browse, penchant):
    writer(80)
    page = browse("experiments")
    expect(page.locator("#verdict")).to_have_text("ice predicts your replies better than food.")
    expect(page.get_by_role("region", name="New mail")).to_contain_text("10 more replies needed")
    chart = page.get_by_role("img", name="AUC of each arm").first
    expect(chart.locator("g.source")).to_have_count(2)
    page.get_by_text("All the figures").click()
    expect(page.get_by_role("row", name=re.compile(r"^ice 1\.000 \["))).to_be_visible()
    check_accessible(page)
    page.get_by_role("button", name="Use these weights").click()
    expect(page.locator("#weigh")).to_have_count(0)
    sources = tomllib.loads(penchant.config.read_text())["sources"]
    assert (sources["ice"]["weight"], sources["food"]["weight"]) == (2, 0.5)


def test_thin_evidence_says_how_much_more_it_takes(writer, browse, penchant, tmp_path):
    page = browse("experiments")
    expect(page.locator("#findings")).to_contain_text("Nothing to compare yet")
    check_accessible(page)
    page.get_by_role("link", name="Survey", exact=True).click()
    page.get_by_role("button", name="Start the survey").click()
    expect(page.locator("#survey")).to_contain_text("No terms yet")
    check_accessible(page)

    writer(24)
    page.get_by_role("link", name="Verdict").click()
    expect(page.locator("#verdict")).to_contain_text("at least 4 more replies")
    assert page.site.post("experiments/weights").status_code == 400
    mailbox(tmp_path / "box", range(24, 32))
    penchant("sync")
    page.get_by_role("button", name="Replay again").click()
    expect(page.locator("#verdict")).to_contain_text("at least 2 more replies")


def test_the_survey_is_typed_ahead_resumed_and_reported(browse, penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": GLACIERS}))
    penchant.add("folder", write(tmp_path / "lunch", {"a.txt": TOPICS["food"]}))
    with penchant.home() as home:
        lists = {"notes": ("firn", "glacier", HOSTILE), "lunch": ("soup", "menu", "firn")}
        drawn = [TermList(name, "folder", False, terms) for name, terms in lists.items()]
        home.store.survey.replace("default", drawn, {})
    page = browse("experiments/survey")
    expect(page.locator("#term")).to_contain_text("<img src=x onerror=alert(1)>")
    assert not re.search("notes|lunch", page.content())
    check_accessible(page)
    page.keyboard.type("3b4wp5\n")
    expect(page.locator("#term")).to_have_text("soup")
    assert answers(penchant) == {
        HOSTILE: Answer(3, Side.BOTH),
        "firn": Answer(4, Side.PROFESSIONAL),
        "glacier": Answer(5, Side.PERSONAL),
    }
    page.goto(f"{page.site.base}/experiments/survey")
    expect(page.locator("#term")).to_have_text("menu")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("radio", name="5, very specific")).to_be_checked()
    page.keyboard.type("nnn")
    expect(page.locator("#verdict")).to_have_text("The terms of notes fit you best.")
    expect(page.get_by_role("region", name="Fit", exact=True)).to_contain_text("notes0.83")
    check_accessible(page)
    page.get_by_role("link", name="soup").click()
    page.get_by_role("radio", name="2").check()
    page.get_by_role("button", name="Personal").click()
    expect(page.locator("#survey")).to_contain_text("5 of 5 terms answered")
    assert answers(penchant)["soup"] == Answer(2, Side.PERSONAL)
    eventually(lambda: "glacier" not in penchant.terms())


def test_the_survey_is_drawn_in_the_background_and_bad_answers_are_refused(serve, penchant, writer):
    writer(4)
    site = serve()
    site.post("experiments/survey/draw")
    eventually(lambda: "Term 1 of" in site.get("experiments/survey").text)
    for fields in (
        {"term": "firn", "side": "both"},
        {"term": "firn", "side": "both", "specificity": 6},
        {"term": "firn", "side": "left", "specificity": 1},
        {"term": "unheard of", "side": "none"},
    ):
        assert site.post("experiments/survey", **fields).status_code == 400
    assert site.get("experiments/survey?at=0").status_code == 400
    assert "Term 1 of" in site.get("experiments/survey?at=999").text
    assert "half of its terms" in site.get("experiments/survey/results").text
    site.post("experiments/survey", term="firn", side="none", specificity=3)
    assert answers(penchant) == {"firn": IRRELEVANT}
    with penchant.home() as home:
        terms = surveying.questions(home)
        survey_lists.start(home, restart=True)
        assert surveying.questions(home) == terms


def test_a_replay_is_kept_whole_until_a_source_is_removed(writer, penchant):
    writer(60)
    with penchant.home() as home:
        assert keeping.standing(home, Study.REPLAY).is_working
        eventually(lambda: not errand(home, Study.REPLAY).known.is_coming)
        later = keeping.standing(home, Study.REPLAY)
        assert not later.is_working
        [kept], fresh = later.kept.sections, comparing.replay_mail(home)
        assert list(kept.records()) == list(fresh.records())
        assert kept.sentences() == fresh.sentences()
        penchant("source", "remove", "food")
        assert not keeping.read(home, Study.REPLAY)
