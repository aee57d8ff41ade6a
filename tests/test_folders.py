"""Which files of a tree are read, and what becomes of them when they move."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from penchant.operations.keeper import Keeper
from penchant_profiles.sources.base import Found
from penchant_profiles.sources.disk import skipping
from penchant_profiles.sources.disk.folder import FolderSource
from penchant_profiles.sources.disk.mailbox import MailboxSource
from tests.conftest import eventually
from tests.samples import ME, mail, mbox, pdf, with_files, write

KEY = "-----BEGIN OPENSSH PRIVATE " + "KEY-----\n" + "A" * 70


@pytest.fixture
def notes(tmp_path):
    return tmp_path / "notes"


def firn(folder, *names):
    return write(folder, dict.fromkeys(names, "firn"))


def held(penchant, folder):
    hits = penchant.json("search", "firn", "--limit", 100)
    return sorted(hit["id"].removeprefix(f"{folder}/") for hit in hits)


def skipped(penchant):
    return dict(line.split(": ", 1) for line in penchant.json("status")[0]["skipped"])


def test_patterns_apply_at_the_next_pass(penchant, notes):
    firn(notes, "A.MD", "b.txt", "Old/c.md", "Old/d.md", "cafe\u0301/e.txt", "node_modules/f.md")
    for options, expected in [
        (["--include", "*.md", "--exclude", "old/"], ["A.MD"]),
        (["--exclude", "OLD/*", "--exclude", "!old/d.md"], ["A.MD", "Old/d.md"]),
        (["--include", "./Café", "--include", notes / "b.txt"], ["b.txt", "cafe\u0301/e.txt"]),
        (["--exclude", "*"], []),
    ]:
        penchant.add("folder", notes, *options)
        assert held(penchant, notes) == expected


def test_a_bad_pattern_is_named_and_erases_nothing(penchant, notes):
    penchant.add("folder", firn(notes, "a.txt"), "--include", "*.txt")
    config = penchant.config.read_text()
    for pattern in ("", "!", "#a", "[z-a]", "old\\drafts", "../a", "*.{md,txt}"):
        penchant.config.write_text(config.replace('"*.txt"', f"'{pattern}'"))
        assert f"pattern that cannot be used: {pattern!r}" in penchant("sync", status=1).stderr
    assert held(penchant, notes) == ["a.txt"]


def test_patterns_apply_to_mail(penchant, tmp_path):
    box = write(tmp_path / "box", {"cur/1:2,": mail("firn"), ".Lists/cur/2:2,": mail("firn too")})
    penchant.add("mail", box, "--exclude", ".lists")
    assert penchant.found("firn") == ["firn"]


def test_what_is_skipped_by_default_is_listed_if_one_might_wonder(penchant, notes, tmp_path):
    read = ["build/shed.md", "password-policy.md", "target/goals.txt", "trade secrets.md"]
    secret = ["My Passwords (2).txt", "github-recovery-codes.txt", "id_rsa.txt"]
    made = ["app/dist/a.txt", "app/LICENSE.txt", "env/lib/a.txt"]
    firn(notes, *read, *secret, *made, "app/package.json", "env/pyvenv.cfg")
    firn(
        notes,
        "Passwords/bank.txt",
        ".git/a.txt",
        "app/node_modules/a.md",
        "a.egg-info/a.txt",
        "~$a.docx",
    )
    write(notes, {"server.txt": f"firn\n{KEY}", "ssh.md": "firn BEGIN RSA PRIVATE KEY----- opens"})
    (notes / "link").symlink_to(firn(tmp_path / "elsewhere", "a.txt"))
    penchant.add("folder", notes)
    assert held(penchant, notes) == sorted([*read, "ssh.md"])
    causes = skipped(penchant)
    assert causes.keys() == {
        *secret,
        "Passwords",
        "server.txt",
        "app/dist",
        "app/LICENSE.txt",
        "env",
        "link",
    }
    assert (causes["server.txt"], causes["env"]) == (
        "holds a private key",
        "is a Python environment",
    )
    (notes / "app/package.json").rename(notes / "package.json")
    penchant("sync")
    assert {"app/dist/a.txt", "build/shed.md"} & set(held(penchant, notes)) == {"app/dist/a.txt"}
    assert {"app/dist", "build"} & skipped(penchant).keys() == {"build"}


@pytest.mark.parametrize("mark", [{"st_flags": 0x40000000}, {"st_file_attributes": 0x400000}])
def test_a_cloud_placeholder_is_never_opened_and_keeps_its_text(penchant, notes, monkeypatch, mark):
    penchant.add("folder", firn(notes, "a.txt"))
    write(notes, {"a.txt": "downloaded", "b.txt": "downloaded"})
    has = skipping._has
    with monkeypatch.context() as patch:  # Linux has no such marks
        patch.setattr(skipping, "_MARKS_FILES", True)
        patch.setattr(
            skipping,
            "_has",
            lambda status, *bits: has(
                SimpleNamespace(**mark) if status.st_size == 10 else status, *bits
            ),
        )
        penchant("sync")
        assert "downloaded\n" not in penchant("read", notes, status=1).stdout
    assert (held(penchant, notes), penchant.found("downloaded")) == (["a.txt"], [])
    assert all("online only" in skipped(penchant)[name] for name in ("a.txt", "b.txt"))
    penchant("sync")
    assert (len(penchant.found("downloaded")), skipped(penchant)) == (2, {})


def test_an_icloud_stub_and_a_link_to_an_absent_drive_keep_their_text(penchant, notes, tmp_path):
    (firn(notes, "a.txt", "c.txt") / "b.txt").symlink_to(firn(tmp_path / "usb", "b.txt") / "b.txt")
    penchant.add("folder", notes)
    (notes / "a.txt").rename(notes / ".a.txt.icloud")
    shutil.rmtree(tmp_path / "usb")
    penchant("sync")
    assert held(penchant, notes) == ["a.txt", "b.txt", "c.txt"]
    assert skipped(penchant).keys() == {"a.txt", "b.txt"}
    for name in (".a.txt.icloud", "b.txt"):
        (notes / name).unlink()
    penchant("sync")
    assert (held(penchant, notes), skipped(penchant)) == (["c.txt"], {})


@pytest.fixture
def drives(monkeypatch):
    """A folder with a file named "drive" in it passes for a mount point."""
    monkeypatch.setattr(os.path, "ismount", lambda path: Path(path, "drive").exists())


@pytest.mark.parametrize("leaves_a_folder", [True, False])
def test_an_unplugged_drive_below_the_root_erases_nothing(
    penchant, notes, tmp_path, drives, leaves_a_folder
):
    penchant.add("folder", firn(notes, "a.txt", "usb/drive", "usb/x/b.txt", "plain/c.txt"))
    (notes / "usb").rename(tmp_path / "away")
    (notes / "plain/c.txt").unlink()
    if leaves_a_folder:
        (notes / "usb").mkdir()
    for _ in range(2):
        penchant("sync")
        assert held(penchant, notes) == ["a.txt", "usb/x/b.txt"]
        assert "not plugged in" in skipped(penchant)["usb"]
    (tmp_path / "away").rename(notes / "usb")
    assert (penchant.json("sync")[0]["added"], skipped(penchant)) == (0, {})
    shutil.rmtree(notes / "usb")
    penchant.add("folder", notes, "--exclude", "usb/")
    assert (held(penchant, notes), skipped(penchant)) == (["a.txt"], {})


def test_nor_does_the_root_with_a_stray_file_under_it(penchant, notes, drives):
    penchant.add("folder", firn(notes, "drive", "a.txt"))
    shutil.rmtree(notes)
    firn(notes, "stray.txt")
    assert "not plugged in" in penchant("sync", status=1).stderr
    assert held(penchant, notes) == ["a.txt"]


def test_a_file_that_was_being_saved_when_a_pass_began_is_not_lost(penchant, notes):
    penchant.add("folder", firn(notes, "a.txt"))
    (firn(notes, "b.txt") / "a.txt").rename(notes / "a.txt~")
    with penchant.home() as home:
        keeper = Keeper(home)
        changes = keeper.source("notes").changes(home.store.source("notes"))
        first = next(one for one in changes if isinstance(one, Found))
        firn(notes, "a.txt")
        assert keeper.take("notes", [first, *changes]).removed == 0


def test_the_daemon_follows_saves_moves_and_what_it_missed(penchant, notes, tmp_path):
    def holds(*names):
        eventually(lambda: held(penchant, notes) == sorted(names))

    penchant.add("folder", firn(notes, "a.txt", "x/y/b.txt", "gone.txt"))
    (notes / "gone.txt").unlink()
    with penchant.daemon():
        holds("a.txt", "x/y/b.txt")
        (notes / "a.txt").rename(notes / "a.txt~")  # as Vim saves
        write(notes, {"a.txt": "firn serac"})
        eventually(lambda: penchant.found("serac"))
        (notes / "x").rename(notes / "z")
        holds("a.txt", "z/y/b.txt")
        write(notes, {"z/y/c.pdf": pdf("firn")})
        holds("a.txt", "z/y/b.txt", "z/y/c.pdf")
        (notes / "z").rename(tmp_path / "outside")
        holds("a.txt")
        firn(tmp_path / "other", "deep/d.txt").rename(notes / "in")
        holds("a.txt", "in/deep/d.txt")
        firn(notes, "in/deep/e.txt")
        holds("a.txt", "in/deep/d.txt", "in/deep/e.txt")
        (tmp_path / "outside").rename(notes / "z")
        (notes / "z/y/c.pdf").unlink()
        firn(notes, "in/.penchant-skip")
        holds("a.txt", "z/y/b.txt")
        firn(notes, "z/y/f.txt")
        holds("a.txt", "z/y/b.txt", "z/y/f.txt")
        penchant("source", "add", "folder", notes, "--exclude", "z")
        holds("a.txt")


@pytest.mark.parametrize(
    ("kind", "name"),
    [("mail", "in.mbox"), ("mail", "cur/1:2,S"), ("folder", "a.eml"), ("folder", "in.mbox")],
)
def test_attachments_of_mail_on_disk(penchant, notes, kind, name):
    def hold(*raws):
        write(notes, {name: raws[0], "other.eml": mail("Other")})
        if name.endswith(".mbox"):
            mbox(notes / name, raws)

    files = {"Bericht ü.PDF": pdf("moraine"), "b.tex": "\\emph{serac}", "c.jpg": "picture"}
    raw = with_files(mail("firn", sender=ME), files)
    hold(raw)
    penchant.add(kind, notes)
    hold(raw, mail("Later"))
    penchant("sync")
    assert penchant.found("moraine") + penchant.found("serac") == ["Bericht ü.PDF", "b.tex"]
    assert list(penchant.terms()) == ["firn"]
    for command in ("read", "score"):
        assert [row["title"] for row in penchant.json(command, notes / name)][:1] == ["firn"]
        assert len(penchant.json(command, notes / name)) == 1 + name.endswith(".mbox")
    (notes / name).unlink()
    if name.endswith(".mbox"):
        hold(mail("Later"))
    penchant("sync")
    assert penchant.files_holding("morain") == []


def test_a_new_flag_does_not_parse_attachments_again(penchant, notes, monkeypatch):
    write(notes, {"new/1": with_files(mail("One"), {"a.txt": "firn"})})
    penchant.add("mail", notes)
    monkeypatch.setattr("penchant_profiles.formats.files.read_attachments", lambda *_: [])
    (notes / "new").rename(notes / "cur")
    (notes / "cur/1").rename(notes / "cur/1:2,S")
    penchant("sync")
    assert penchant.found("firn") == ["a.txt"]
    (notes / "cur/1:2,S").rename(notes / "cur/1:2,ST")
    penchant("sync")
    assert penchant.found("firn") == []


def test_the_limit_on_attachments_applies_at_the_next_pass(penchant, tmp_path):
    box = write(tmp_path / "box", {"cur/1:2,": with_files(mail("One"), {"a.txt": "firn " * 500})})
    penchant.add("mail", box)
    config = penchant.config.read_text()
    too_large = {"cur/1:2,": "a.txt is in a message larger than the limit of 0.001 MB"}
    for megabytes, found, causes in [(0.001, [], too_large), (1, ["a.txt"], {}), (0, [], {})]:
        penchant.config.write_text(f"{config}attachment_megabytes = {megabytes}\n")
        penchant("sync")
        assert (penchant.found("firn"), skipped(penchant)) == (found, causes)


def test_recognising_a_target(tmp_path):
    raw = mail("firn")
    files = {"maildir/cur/1": raw, "maildir/new/2": raw, "saved/x/a.EML": raw, "mixed/a.eml": raw}
    firn(write(tmp_path, files), "mixed/b.txt", "bird/Inbox.msf", "a.PDF", "a.bin", "empty/.x")
    mbox(tmp_path / "bird/Inbox", [raw])
    mails = {"maildir", "saved", "saved/x/a.EML", "bird", "bird/Inbox"}
    targets = {*mails, "mixed", "empty", "a.PDF", "a.bin", "absent", "\0", "x" * 5000}
    assert {one for one in targets if MailboxSource.recognises(f"{tmp_path}/{one}")} == mails
    assert {one for one in targets if FolderSource.recognises(f"{tmp_path}/{one}")} == {
        *(mails - {"bird/Inbox"}),
        *("mixed", "empty", "a.PDF"),
    }
    assert not any(kind.recognises("") for kind in (FolderSource, MailboxSource))


def test_penchants_own_files_are_never_opened_but_the_users_beside_them_are(penchant, notes):
    (write(notes, {"ice.txt": "Ice"}) / "state.txt").symlink_to(penchant.folder / "penchant.db")
    beside = write(penchant.folder, {"refs.bib": "@article{a, title={Firn}}"})
    penchant.add("bibliography", beside / "refs.bib")
    penchant.add("folder", notes)
    assert "Firn" in penchant.found("firn")
    assert "state.txt: is a link to one of Penchant's own files" in penchant("status").output
    penchant("source", "add", "mail", penchant.folder / "penchant.db")
    assert "one of Penchant's own files" in penchant("sync", status=1).output
