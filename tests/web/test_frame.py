"""What all pages share: history, notices, double submits, and doing without scripts."""

import tomllib

import pytest
from playwright.sync_api import expect

from penchant.store.survey import TermList
from penchant.web.access import Keys
from tests.conftest import eventually
from tests.samples import GLACIERS, HOUR, ME, dull, interesting, mbox, write
from tests.web.conftest import HOSTILE


@pytest.fixture
def filled(penchant, tmp_path):
    raws = [dull(f"chore {number}", age=number * HOUR) for number in range(20)]
    raws += [interesting("Ice news"), interesting("Field notes", sender=ME)]
    penchant("source", "add", "mail", mbox(tmp_path / "inbox.mbox", raws))
    penchant.add("folder", write(tmp_path / "notes", {"ice.txt": GLACIERS}))


def settings(penchant):
    return tomllib.loads(penchant.config.read_text())


def test_back_returns_to_the_last_query_that_was_entered(filled, browse):
    page = browse()
    for query in ("chore", "news"):
        page.locator("#q").fill(query)
        page.wait_for_url(f"**q={query}&typing=1*")
        page.keyboard.press("Enter")
        page.wait_for_url(f"**q={query}&order*")
    page.go_back()
    expect(page.locator("#q")).to_have_value("chore")
    expect(page.locator(".hits > li")).to_have_count(10)


def test_a_double_click_bans_one_term_and_a_form_is_sent_once(filled, browse, penchant):
    page, posts = browse("profile"), []
    page.on("request", lambda one: one.method == "POST" and posts.append(one))
    ban = page.locator("#view button[id^=ban-]").first
    ban.hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#notices")).to_contain_text("Banned")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.goto(f"{page.site.base}/sources")
    page.locator("#address").fill("ann@example.org")
    page.locator("#address-form").evaluate("form => { form.requestSubmit(); form.requestSubmit() }")
    expect(page.locator("#me")).to_contain_text("ann@example.org")
    assert len(posts) == 2 and len(settings(penchant)["profile"]["ban"]) == 1


def test_a_poll_tells_of_an_outage_while_it_lasts_and_of_a_removal(filled, browse, penchant):
    page = browse("sources/notes")
    page.locator("#state").evaluate("one => { one.dataset.poll = 1 }")
    page.context.set_offline(True)
    expect(page.locator("#notices")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#notices p")).to_have_count(0)
    penchant("source", "remove", "notes")
    expect(page.locator("h1")).to_have_text("Not found")


def test_a_poll_leaves_a_notice_to_the_page_that_it_is_for(serve):
    site = serve()
    form = {"csrf": Keys(site.token).csrf, "how": "pin", "term": "firn"}
    site.client.post(f"{site.base}/profile", data=form, follow_redirects=False)
    assert "Pinned “firn”" not in site.get("mail", headers={"Penchant-Glance": "1"}).text
    assert "Pinned “firn”" in site.get("profile").text
    assert "Pinned “firn”" not in site.get("profile").text


def test_every_main_task_can_be_done_without_scripts(filled, browser, serve, penchant, tmp_path):
    with penchant.home() as home:
        home.store.survey.replace("default", [TermList("notes", "folder", False, (HOSTILE,))], {})
    site = serve()
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)

        def visit(path):
            page.goto(f"{site.base}/{path}")
            while (again := page.get_by_role("link", name="Look again").first).count():
                again.click()

        def press(name):
            with page.expect_navigation():
                page.get_by_role("button", name=name).first.click()

        page.goto(site.link)
        page.locator("#q").fill("news \u202c")
        press("Search")
        assert page.locator("#q").input_value() == "news \u202c"
        page.get_by_role("link", name="Ice news").click()
        expect(page.locator("h1")).to_have_text("Ice news")

        visit("mail/past")
        press("More like this")
        expect(page.locator("[aria-pressed=true]")).to_have_count(1)
        visit("mail/threshold")
        page.locator("#budget").fill("3")
        press("Try")
        press("Save to the config")
        assert settings(penchant)["mail"]["max_per_day"] == 3

        visit("profile")
        page.locator("#typed [name=term]").fill("serac \u202e\x85")
        page.locator("#typed").get_by_role("button", name="Ban").click()
        expect(page.locator("#notices")).to_contain_text("Banned")
        assert "\u202e" not in page.locator("main").inner_text()
        with page.expect_navigation():
            page.locator("#corrections button").last.click()
        assert not settings(penchant)["profile"].get("ban")

        visit("experiments/survey")
        page.locator("#level-4").check()
        press("Work")
        with penchant.home() as home:
            assert home.store.survey.answers()[HOSTILE].specificity == 4

        visit("sources")
        page.locator("#file").set_input_files(write(tmp_path, {"b.txt": "moraine"}) / "b.txt")
        press("Upload")
        visit("sources/notes/remove")
        press("Remove")
        assert len(sources := settings(penchant)["sources"]) == 2 and "notes" not in sources

        eventually(lambda: "Topics were mined" in site.get("experts").text)
        visit("experts")
        page.locator("#topic").fill("glacier")
        press("Find experts")
        expect(page.locator("#explorer")).to_contain_text("bob")
