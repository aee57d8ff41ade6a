import pytest
from playwright.sync_api import expect

from tests.conftest import eventually
from tests.samples import DAY, GLACIERS, HOUR, ME, dull, interesting, mail, mbox
from tests.web.conftest import HOSTILE, check_accessible


@pytest.fixture
def mailbox(penchant, tmp_path):
    """On disk only. Of its 60 messages, 12 are more and more about glaciers."""
    words = GLACIERS.split()
    raws = [dull(f"chore {number}", age=number * 2 * HOUR) for number in range(48)]
    raws += [
        mail(f"ice {count} {HOSTILE}", " ".join(words[: count + 2]), age=count * HOUR)
        for count in range(12)
    ]
    raws.append(interesting("Field notes", sender=ME, age=9 * DAY))
    penchant.add("mail", mbox(tmp_path / "inbox.mbox", raws))


def titles(page, name):
    return page.get_by_role("region", name=name).get_by_role("heading", level=3)


def feedback(penchant):
    with penchant.home() as home:
        return list(home.store.reactions.feedback().values())


def has_learned(penchant):
    with penchant.home() as home:
        return home.snapshots.current().summary.calibrations["blend"].evidence > 0


def test_flags_are_explained_judged_and_taken_back(penchant, account, browse):
    account.deliver(interesting("good"), dull(f"boring {HOSTILE}"))
    penchant("sync")
    page = browse("mail")
    expect(page.get_by_text("Flagging is on")).to_be_visible()
    expect(titles(page, "Flagged")).to_have_text(["good"])
    expect(titles(page, "Near misses")).to_contain_text(["<script>alert(2)</script>"])
    good = page.locator(".message", has=page.get_by_role("link", name="good"))
    expect(good.get_by_role("list", name="Your terms")).to_contain_text("glacier")
    check_accessible(page)

    page.get_by_role("link", name="Take flags back").click()
    expect(page.get_by_text("Take back 1 flag and pause?")).to_be_visible()
    assert account.flagged() == {"good"}
    page.get_by_role("button", name="Take back and pause").click()
    expect(page.locator("#view")).to_contain_text("imap: 1 flag taken back")
    assert account.flagged() == set()
    assert "paused" in penchant("status").stdout
    page.get_by_role("button", name="Resume flagging").click()
    expect(page.get_by_text("Flag taken back")).to_be_visible()
    account.deliver(interesting("next"))
    eventually(lambda: account.flagged() == {"next"})

    good.get_by_role("button", name="Less like this").click()
    expect(good.get_by_role("button", pressed=True)).to_have_text("Less like this")
    assert feedback(penchant) == [False]
    eventually(lambda: has_learned(penchant), 300)
    page.get_by_role("link", name="Feedback").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("No feedback yet")).to_be_visible()
    assert feedback(penchant) == []


def test_a_threshold_is_tried_and_saved_by_keyboard_alone(penchant, mailbox, browse):
    page = browse("mail")
    expect(page.get_by_text("there is no IMAP account")).to_be_visible()
    expect(titles(page, "Would be flagged")).to_have_count(6)
    titles(page, "Would be flagged").get_by_role("link").first.focus()
    for key in ("j", "Tab", "Enter"):
        page.keyboard.press(key)
    second = page.locator(".message").nth(1)
    expect(second.get_by_role("button", name="More like this", pressed=True)).to_be_focused()
    page.keyboard.press("Enter")
    expect(second.get_by_role("button", pressed=True)).to_have_count(0)

    page.get_by_role("link", name="Threshold", exact=True).press("Enter")
    page.get_by_role("slider").press("Home")
    expect(page.locator("#outcome")).to_contain_text("The threshold goes no lower")
    expect(page.locator("#changes")).to_contain_text("6 added")
    assert all(text.startswith("ice") for text in page.locator("#changes h3").all_inner_texts())
    check_accessible(page)
    page.keyboard.press("Tab")
    page.keyboard.type("9")
    expect(page.locator("#outcome")).to_contain_text("keeps a flag off 3 messages")
    assert "share" not in penchant.config.read_text()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("With your settings")).to_be_visible()
    with penchant.home() as home:
        assert (home.config.mail.share, home.config.mail.max_per_day) == (0.2, 9)


def test_an_empty_home_says_what_to_do_and_bad_requests_change_nothing(penchant, browse):
    page = browse("mail")
    expect(page.get_by_text("No mail yet")).to_be_visible()
    check_accessible(page)
    site, before = page.site, penchant.config.read_text()
    for path in ("new", "past", "threshold?shift=1", "feedback?page=7", "flagging"):
        assert site.get(f"mail/{path}").status_code == 200
    for path in ("new?days=0", "past?page=x", "threshold?shift=nan", "threshold?budget=-1"):
        assert site.get(f"mail/{path}").status_code == 400
    for share, per_day in (("0", "1"), ("1.5", "1"), ("nan", "1"), ("0.2", "inf"), ("0.2", "")):
        assert site.post("mail/threshold", share=share, per_day=per_day).status_code == 400
    assert site.post("mail", key=5, wish="more").status_code == 404
    assert site.get("mail/undo").status_code == 405
    assert penchant.config.read_text() == before
