import re
import tomllib
from contextlib import contextmanager
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from penchant.operations.configuring import Choices
from penchant.operations.sources import adding, uploads
from penchant_profiles.errors import PenchantError
from tests.conftest import eventually
from tests.loopback import replaying
from tests.samples import GLACIERS, ME, dull, mail, mbox, write, zipped
from tests.sources.exports import opened_among
from tests.sources.test_x import script, tweet
from tests.web.conftest import HOSTILE, check_accessible

PAGE = f"<html><title>Ann</title><body><p>{GLACIERS}</p></body></html>".encode()
_DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def bibliography(*titles):
    return "".join(f"@article{{{one[:4]}, title={{{one}}}, year=2020}}\n" for one in titles)


def linkedin(skill):
    return zipped({"Profile.csv": "First Name,Headline\nAnn,Hi", "Skills.csv": f"Name\n{skill}"})


def sources(penchant):
    return tomllib.loads(penchant.config.read_text()).get("sources", {})


def kept_files(penchant):
    places = [penchant.folder / "uploads", *penchant.folder.glob("cache/*/staging")]
    return [path for place in places for path in place.rglob("*") if path.is_file()]


def upload(penchant, name, content):
    with penchant.home() as home, home.staging() as folder:
        (folder / "sent").write_bytes(content.encode() if isinstance(content, str) else content)
        added = adding.add_upload(home, name, folder / "sent")
    penchant("sync")
    return added.name


@contextmanager
def home_page():
    def reply(request):
        return (200, PAGE, {"Content-Type": "text/html"}) if request.path == "/ann" else None

    with replaying(reply) as server:
        yield server


def row(page, name):
    return page.locator("#list li").filter(has=page.get_by_role("link", name=name, exact=True))


def test_a_page_is_added_synced_and_removed_by_keyboard(browse, penchant):
    with home_page() as server:
        page = browse("sources")
        expect(page.locator("#list")).to_contain_text("No sources yet")
        check_accessible(page)
        page.keyboard.press("/")
        page.keyboard.type(f"{server.url}/ann?key=hunter2\n")
        expect(page.locator("#review-title")).to_have_text("Recognised as: Home page")
        expect(page.locator("#review-title")).to_be_focused()
        assert not server.requests and not sources(penchant)
        check_accessible(page)
        for key in ("Tab", "Tab", "Space", "Enter"):
            page.keyboard.press(key)
        expect(row(page, "homepage")).to_contain_text("1 document, 1 yours")
        expect(row(page, "homepage")).to_contain_text("Synced just now")
        expect(page.locator("#target")).to_have_value("")
        assert sources(penchant)["homepage"]["use"] == ["profile", "search"]

        server.reply = lambda request: (410, b"")
        page.get_by_role("button", name="Sync now: homepage").press("Enter")
        expect(row(page, "homepage")).to_contain_text("is gone for good")
        assert "hunter2" not in page.site.get("sources").text
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Remove homepage?")
        assert sources(penchant)
        check_accessible(page)
        page.get_by_role("button", name="Remove").press("Enter")
        expect(page.locator("#list")).to_contain_text("No sources yet")
        eventually(lambda: not penchant.json("search", "glacier"))


def test_exports_are_dropped_or_chosen_and_a_mailbox_asks_for_addresses(browse, penchant, tmp_path):
    page = browse("sources")
    page.evaluate(_DROP, [f"{HOSTILE}.exe", "MZ"])
    expect(page.locator("#notices")).to_contain_text("not a kind of file that Penchant reads")
    page.evaluate(_DROP, ["My Library.bib", bibliography("Firn cores", "Serac falls")])
    expect(page.locator("#review")).to_contain_text("taken to be your own writing")
    page.get_by_role("checkbox", name="Your profile").uncheck()
    page.get_by_role("button", name="Save").click()
    expect(row(page, "my-library")).to_contain_text("For search, experts")
    expect(row(page, "my-library")).to_contain_text("2 documents")

    box = mbox(tmp_path / "old.mbox", [dull("chore"), mail("Notes", GLACIERS, sender="a@old.org")])
    page.locator("#file").set_input_files(box)
    expect(row(page, "old")).to_contain_text("None of this mail counts as yours")
    check_accessible(page)
    page.locator("#address").fill("Ann <A@old.org>")
    page.keyboard.press("Enter")
    expect(row(page, "old")).to_contain_text("2 documents, 1 yours")
    page.get_by_role("button", name=f"Remove {ME}").click()
    expect(page.locator(".addresses li")).to_have_text(["a@old.org"])


def test_skipped_files_are_paged_and_stay_text(browse, penchant, tmp_path):
    broken = {f"{number:02}.pdf": "no" for number in range(29)}
    broken[HOSTILE.replace("/", "") + ".pdf"] = "no"
    penchant.add("folder", write(tmp_path / "notes", {"ice.txt": GLACIERS, **broken}))
    page = browse("sources")
    page.get_by_role("link", name="30 skipped").click()
    expect(page.locator(".skipped li")).to_have_count(25)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".skipped li")).to_have_count(5)
    expect(page.locator(".skipped")).to_contain_text("<img src=x onerror=alert(1)>")
    check_accessible(page)
    page.get_by_role("checkbox", name="Experts").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#notices")).to_contain_text("Changed notes")
    assert sources(penchant)["notes"]["use"] == ["profile", "search", "experts"]


def test_no_form_sets_a_command_or_moves_a_key_and_none_is_shown(serve, penchant, tmp_path):
    with replaying() as service, home_page() as other:
        keyed = ("--password-command", "echo hunter2", "--base-url", service.url)
        penchant("source", "add", "github", "ann", *keyed)
        penchant("source", "add", "x", "@ann", "--name", "paid", *keyed)
        site, before = serve(), sources(penchant)
        extra = dict.fromkeys(("password_command", "token_command", "password_env"), "X")
        extra |= {"base_url": other.url, "ca_file": str(penchant.config), "profile": "1"}

        def refusal(path, **fields):
            answer = site.post(f"sources/{path}", **extra | fields)
            assert answer.status_code == 400
            return unescape(answer.text)

        assert "named github already" in refusal("add", target=f"{other.url}/ann", name="github")
        assert "cannot name a source" in refusal("add", target=str(tmp_path), name='a]\nx = "y')
        assert "Give one address" in refusal("add", target=f'{other.url}"\npassword_command = "x')
        assert "source add imap" in refusal("add", target=ME)
        assert "at least one use" in refusal("github/choices", profile="")
        assert "costs money" in refusal("paid/sync")
        assert "Give a mail address" in refusal("addresses", add='"]\n[x]')
        assert site.post("sources/add", target="github.com/ann", **extra).is_success
        assert site.post("sources/github/choices", **extra).is_success
        assert sources(penchant) == before and not other.requests

        folder = write(tmp_path / 'a" password_command = "b', {"ice.txt": GLACIERS})
        assert site.post("sources/add", target=str(folder), name="new", **extra).is_success
        added = {"kind": "folder", "target": str(folder), "use": ["profile"]}
        assert sources(penchant) == before | {"new": added}
        for path in ("sources", "sources/github", "sources/paid", "sources/paid/remove"):
            assert (shown := site.get(path)).is_success and "hunter2" not in shown.text
        assert site.get("sources/none").status_code == 404


def test_only_the_upload_takes_a_large_request(serve, penchant):
    archive = zipped({"tweets.js": "[]", "film.mp4": bytes(33 * 2**20)}, method=0)
    site, files = serve(), {"file": ("twitter.zip", archive)}
    assert site.post("sources/addresses", files, add="a@b.org").status_code == 413
    assert site.post("sources/upload", files, csrf="wrong").status_code == 403
    assert "twitter.zip" in site.post("sources/upload", files).text
    assert "Choose one file" in site.post("sources/upload").text
    assert not kept_files(penchant)


@pytest.mark.parametrize(
    ("typed", "kind", "cause"),
    [
        ("imaps://ann@example.org", "", "penchant source add imap"),
        ("@ann", "x", "penchant source add x"),
        ("Ann Lee", "openalex", "penchant source add openalex"),
        ("notes", "", "whole path"),
        ("/no/such/place", "", "choose its kind"),
        ("https://ann:secret@example.org", "", "must not hold"),
        ("ann", "nonsense", "no kind"),
    ],
)
def test_what_cannot_be_typed_says_why(penchant, tmp_path, monkeypatch, typed, kind, cause):
    monkeypatch.chdir(write(tmp_path, {"notes/a.txt": "a"}))
    with penchant.home() as home, pytest.raises(PenchantError, match=cause):
        adding.add_typed(home, typed, kind, "", Choices(("profile",), False))


def test_a_path_is_taken_as_file_managers_copy_it(penchant, tmp_path):
    folder = write(tmp_path / "my notes", {"a.txt": "a"})
    with penchant.home() as home:
        for typed in (f' "{folder}" ', folder.as_uri(), f"{folder}/"):
            assert adding.propose(home, typed).settings.target == str(folder)


def test_recognising_never_opens_the_database_whose_locks_that_would_drop(penchant, tmp_path):
    (tmp_path / ".link").symlink_to(penchant.folder / "penchant.db")
    with penchant.home() as home, opened_among(["penchant.db", "penchant.db-shm"]) as opened:
        assert adding.propose(home, str(tmp_path)).settings.kind == "folder"
        for typed in (penchant.folder, tmp_path / ".link"):
            with pytest.raises(PenchantError, match="own folder"):
                adding.propose(home, str(typed))
    assert not opened


def test_a_newer_export_takes_the_older_ones_place_but_a_namesake_does_not(penchant):
    assert (
        upload(penchant, "Basic_LinkedInDataExport_01-02-2026.zip", linkedin("soup")) == "linkedin"
    )
    assert upload(penchant, "Complete_Export.zip", linkedin("sourdough")) == "linkedin"
    assert "sourdough" in penchant.terms() and "soup" not in penchant.terms()

    assert upload(penchant, "refs.bib", bibliography("Firn cores")) == "refs"
    assert upload(penchant, "refs (1).bib", bibliography("Serac falls", "Firn cores")) == "refs"
    assert upload(penchant, "refs.bib", bibliography("Canteen menus")) == "refs-2"
    counts = {one["name"]: one["documents"] for one in penchant.json("status")}
    assert (counts["refs"], counts["refs-2"]) == (2, 1)
    modes = [(one.stat().st_mode, one.parent.stat().st_mode) for one in kept_files(penchant)]
    assert modes == [(0o100600, 0o40700)] * 3


def test_an_archive_follows_the_same_accounts_wherever_that_lies(penchant, tmp_path):
    def archive(*posts):
        rows = [tweet(len(one), f"All about {one}") for one in posts]
        return zipped({"data/tweets.js": script("tweets", rows)})

    own = write(tmp_path, {"mine.zip": archive("firn")}) / "mine.zip"
    penchant.add(own, "--name", "posts", "--use", "profile,search")
    assert upload(penchant, "twitter.zip", archive("serac", "firn")) == "posts"
    assert upload(penchant, "twitter.zip", archive("noodles")) == "x"
    assert penchant.found("serac") and not penchant.found("noodles") and own.exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("refs.bib", "", "refs.bib is empty"),
        ("a.zip", zipped({"Inbox.mbox": "From -"}), "unpack it first"),
        ("cv.pdf", "not one", "^cv.pdf: "),
    ],
)
def test_a_refused_file_is_not_left_behind(penchant, name, content, cause):
    with pytest.raises(PenchantError, match=cause):
        upload(penchant, name, content)
    assert not kept_files(penchant) and not sources(penchant)


def test_an_upload_goes_with_its_source_however_that_is_removed(penchant):
    blank = penchant.config.read_text()
    mine = write(penchant.folder / "uploads" / "mine", {"a.txt": "not Penchant's"}) / "a.txt"
    for name in ("first", "second", "third"):
        upload(penchant, f"{name}.bib", bibliography(f"{name} zebra"))
    penchant("source", "remove", "first")
    penchant("forget", "second", "--yes")
    assert {one.name for one in kept_files(penchant)} == {"a.txt", "third.bib"}
    penchant.config.write_text(blank)
    penchant("sync")
    assert kept_files(penchant) == [mine] and not penchant.files_holding("zebra")


@given(st.text() | st.sampled_from(["../../config.toml", "..", "C:\\a\\.b", "𝒜" * 300 + ".bib"]))
def test_any_name_becomes_a_plain_one(name):
    safe = uploads.safe_name(name)
    assert re.fullmatch(r"\w[\w-]*(\.[a-z0-9]+)?", safe) and Path(safe).name == safe
    assert len(safe.encode()) < 255
