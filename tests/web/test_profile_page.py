import os
import time

import pytest
from playwright.sync_api import expect

from tests.conftest import eventually
from tests.samples import DAY, GLACIERS, ME, mail, mbox, write
from tests.web.conftest import HOSTILE, check_accessible


@pytest.fixture
def notes(penchant, tmp_path):
    """Notes that turn from volcanoes to glaciers, and mail that has glaciers too."""
    files = {f"old{n}.txt": f"Volcano number {n}: magma, and a glacier." for n in range(8)}
    files |= {f"new{n}.txt": f"Permafrost, day {n}: a glacier." for n in range(8)}
    folder = write(tmp_path / "notes", files | {"pets.txt": "Quokka, quokka, quokka."})
    for path in folder.glob("old*"):
        os.utime(path, (time.time() - 200 * DAY,) * 2)
    sent = [mail(f"Zebra {HOSTILE}", f"{GLACIERS}\n> quoted walrus", sender=ME)]
    penchant("source", "add", "mail", mbox(tmp_path / "sent.mbox", sent))
    penchant.add("folder", folder)
    return folder


def term(page, text):
    return page.locator("#view").get_by_role("link", name=text, exact=True)


def test_terms_are_pinned_and_banned_by_keyboard_alone(penchant, notes, browse):
    page = browse("profile")
    expect(term(page, "calving")).to_be_visible()
    term(page, "permafrost").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Pin permafrost", pressed=True)).to_be_focused()
    expect(page.locator(".term").first).to_have_text("permafrost")

    page.keyboard.press("/")
    page.keyboard.type("Calving")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("region", name="Banned")).to_contain_text("calving")
    assert "calving" not in page.locator("#view").inner_text()
    expect(page.get_by_role("textbox")).to_be_empty()
    page.get_by_role("textbox").fill(HOSTILE)
    page.get_by_role("button", name="Ban", exact=True).press("Enter")
    expect(page.get_by_role("region", name="Banned")).to_contain_text("<script>alert(2)</script>")
    expect(page.get_by_text("The model is catching up")).to_be_hidden()
    with penchant.home() as home:
        assert list(home.snapshots.current().summary.pins.values()) == ["permafrost"]
    check_accessible(page)

    page.get_by_role("button", name="Unban <img").press("Enter")
    expect(page.get_by_role("button", name="Unban")).to_have_count(1)
    page.get_by_role("button", name="Unban calving").press("Enter")
    expect(term(page, "calving")).to_be_visible()
    page.get_by_role("button", name="Unpin permafrost").press("Enter")
    expect(page.get_by_role("button", pressed=True)).to_have_count(0)
    with penchant.home() as home:
        assert home.config.profile.pin == home.config.profile.ban == ()


def test_sources_time_and_evidence_are_shown_until_the_document_is_deleted(notes, browse):
    page = browse("profile/sources")
    expect(page.get_by_role("list", name="Shared terms")).to_have_text("glacier")
    expect(page.get_by_role("region", name="notes").get_by_label("Also in sent")).to_have_count(1)
    check_accessible(page)

    page.get_by_role("link", name="Over time").click()
    expect(page.get_by_role("region", name="Rising")).to_contain_text("permafrost")
    expect(page.get_by_role("region", name="Falling")).to_contain_text("magma")
    assert "glacier" not in page.locator("#view").inner_text()
    check_accessible(page)
    term(page, "magma").click()
    expect(page.locator(".subject")).to_contain_text("In 8 of your 18 documents")
    expect(page.locator(".witnesses mark")).to_have_text(["magma"] * 5)
    expect(page.get_by_text("times as often as people in general")).to_be_visible()
    check_accessible(page)
    page.get_by_role("button", name="Ban magma").click()
    expect(page.get_by_text("This term is banned")).to_be_visible()
    assert "magma" not in page.site.get("profile/time").text

    page.goto(f"{page.site.base}/profile/term?term=zebra")
    expect(page.locator(".witnesses")).to_contain_text("<script>alert(2)</script>")
    assert "walrus" not in page.content()
    assert "quokka" in page.site.get("profile/sources").text
    (notes / "pets.txt").unlink()
    eventually(lambda: "quokka" not in page.site.get("profile/sources").text)


def test_an_empty_home_says_what_to_do_and_bad_requests_change_nothing(penchant, browse):
    page = browse("profile")
    expect(page.get_by_text("No terms yet")).to_be_visible()
    check_accessible(page)
    site, before = page.site, penchant.config.read_text()
    for path in ("sources", "time?span=x", "term", "term?term=%22*(&page=9"):
        assert site.get(f"profile/{path}").status_code == 200
    assert site.get("profile?source=nobody").status_code == 400
    for how, text in (
        ("pin", "the"),
        ("ban", " "),
        ("reset", "ice"),
        ("x", "ice"),
        ("ban", "ab " * 101),
    ):
        assert site.post("profile", how=how, term=text).status_code == 400
    assert penchant.config.read_text() == before
    assert "From your pin" in site.post("profile", how="pin", term="sea ice").text
    eventually(lambda: "because you pinned it" in site.get("profile/term?term=sea ice").text)
