import re

import pytest
from playwright.sync_api import expect

from tests.conftest import eventually
from tests.samples import DAY, GLACIERS, dull, mail, mbox, write
from tests.web.conftest import HOSTILE, NARROW, check_accessible


@pytest.fixture
def filled(penchant, tmp_path):
    write(tmp_path / "notes", {"ice.txt": GLACIERS * 3})
    raws = [dull(f"chore {number}", age=40 * DAY) for number in range(25)]
    raws += [
        mail("Core switch core upgrade", "The core of the network gets a new core."),
        mail("Drilling plans", f"We take a core there. {GLACIERS}"),
        mail(f"Zebra {HOSTILE}", f"zebra {HOSTILE} <img src='http://example.invalid/a.png'>"),
    ]
    penchant("source", "add", "mail", mbox(tmp_path / "inbox.mbox", raws))
    penchant.add("folder", tmp_path / "notes")


def titles(page):
    return page.locator(".hits h2")


def test_results_come_while_typing_and_the_switch_shows_what_moved(filled, browse):
    page = browse()
    check_accessible(page)
    page.keyboard.type("drilli")
    expect(titles(page)).to_have_text(["Drilling plans"])
    page.get_by_role("searchbox").fill("core")
    expect(titles(page)).to_have_text(["Drilling plans", "Core switch core upgrade"])
    first = page.locator(".hits > li").first
    expect(first).to_contain_text("up from 2")
    expect(first.get_by_role("list", name="Your terms")).to_contain_text("notes")
    expect(first.locator("mark")).to_have_text("core")
    expect(page.locator("#preview")).to_contain_text("We take a core there.")
    check_accessible(page)

    page.get_by_label("Plain").check()
    expect(titles(page)).to_have_text(["Core switch core upgrade", "Drilling plans"])
    page.reload()
    expect(page.get_by_label("Plain")).to_be_checked()
    expect(titles(page).first).to_have_text("Core switch core upgrade")


def test_the_keyboard_previews_and_only_enter_is_logged_as_a_click(filled, browse, penchant):
    page = browse("search?q=core")
    page.get_by_role("searchbox").press("ArrowDown")
    page.keyboard.press("j")
    expect(page.locator("#preview")).to_contain_text("The core of the network")
    with penchant.home() as home:
        assert not home.store.clicks.opened()
        page.keyboard.press("Enter")
        (key,) = eventually(home.store.clicks.opened)
        assert next(home.store.documents.read([key]))[1].title == "Core switch core upgrade"
    expect(page.locator("#preview")).to_be_focused()
    page.keyboard.press("Escape")
    expect(titles(page).last.get_by_role("link")).to_be_focused()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_filters_pages_suggestions_and_bad_queries(filled, browse):
    page = browse("search?q=glacier")
    page.get_by_label("Kind").select_option("Files")
    expect(titles(page)).to_have_text(["ice.txt"])
    page.get_by_label("Kind").select_option("Everything")
    page.get_by_label("Source", exact=True).select_option("inbox")
    expect(titles(page)).to_have_text(["Drilling plans"])

    page.get_by_role("searchbox").fill("chore")
    expect(page.locator(".tally")).to_contain_text("25 results")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2")
    page.get_by_role("link", name="Next").click()
    expect(titles(page)).to_have_count(5)
    page.get_by_label("Age", exact=True).select_option("Past month")
    expect(page.get_by_role("heading", name="No matches")).to_be_visible()

    page.goto(f"{page.site.base}/search?q=glaicer")
    page.get_by_role("link", name="glacier").click()
    expect(titles(page)).to_have_count(2)
    page.get_by_role("searchbox").fill("ice after:soon")
    expect(page.locator("#results .empty")).to_contain_text("soon")


def test_hostile_subjects_names_and_queries_stay_text(filled, browse, penchant, tmp_path):
    name = "<img src=x onerror=alert(3)> \"zebra'.html"
    write(tmp_path / "notes", {name: "<p>zebra</p><script>alert(4)</script>"})
    penchant("sync")
    page = browse("search?q=zebra&type=mail")
    shown = HOSTILE.replace("\u202e", "\ufffd")
    expect(titles(page)).to_have_text([f"Zebra {shown}"])
    expect(page.locator("#preview .text")).to_contain_text(shown)
    expect(page.locator("main img, main script")).to_have_count(0)

    page.get_by_label("Kind").select_option("Files")
    expect(titles(page)).to_have_text([name])
    with page.expect_download() as download:
        page.get_by_role("link", name="Get the original").click()
    assert "alert(4)" in download.value.path().read_text()

    page.get_by_role("searchbox").fill(HOSTILE)
    expect(page.get_by_role("heading", name="No matches")).to_be_visible()
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value(shown)


def test_on_a_narrow_screen_a_hit_opens_as_a_page(filled, browse, penchant):
    page = browse("search?q=drilling")
    page.set_viewport_size(NARROW)
    titles(page).get_by_role("link").click()
    expect(page).to_have_url(re.compile(r"/items/\d+"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Drilling plans")
    check_accessible(page)
    with penchant.home() as home:
        eventually(home.store.clicks.opened)


def test_an_empty_home_leads_to_the_sources(browse):
    page = browse()
    check_accessible(page)
    page.get_by_role("link", name="Add a source").click()
    expect(page).to_have_url(re.compile("/sources$"))
