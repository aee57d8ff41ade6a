import shutil

from tests.samples import ME, mail, mbox, pdf, write
from tests.sources.contract import FileContract


def maildir(folder, titles):
    shutil.rmtree(folder, ignore_errors=True)
    return write(folder, {f"cur/{title}:2,S": mine(title) for title in titles})


def mine(title):
    return f"From: {ME}\nMessage-ID: <{title}@example.org>\nSubject: {title}\n\n".encode()


def folder_of(folder, titles):
    for path in folder.glob("*"):
        if path.stem not in titles:
            path.unlink()
    return write(folder, {f"{t}.txt": t for t in titles if not (folder / f"{t}.txt").exists()})


class TestFolder(FileContract):
    kind = "folder"

    def hold(self, *words):
        folder_of(self.path, words)


class TestMbox(FileContract):
    kind = "mail"

    def hold(self, *words):
        mbox(self.path, map(mine, words))


class TestMaildir(FileContract):
    kind = "mail"

    def hold(self, *words):
        maildir(self.path, words)


def test_an_emptied_mount_point_erases_nothing(penchant, tmp_path):
    penchant.add("folder", folder_of(tmp_path / "notes", ["firn", "serac"]))
    folder_of(tmp_path / "notes", [])
    assert "suddenly empty" in penchant("sync", status=1).stderr
    assert penchant.found("firn") == ["firn.txt"]


def test_one_bad_file_or_source_stops_nothing(penchant, tmp_path):
    (tmp_path / "bad.json").write_text("{")
    penchant("source", "add", "bibliography", tmp_path / "bad.json")
    (tmp_path / "some.json").write_text('[{"id": 1}, 5, {"title": "Serac"}]')
    penchant("source", "add", "bibliography", tmp_path / "some.json")
    notes = write(tmp_path / "notes", {"a.pdf": "no", "b.txt": "firn", "caf\udce9.txt": "moraine"})
    (notes / "loop.txt").symlink_to(notes / "loop.txt")
    (notes / "again").symlink_to(notes)
    penchant("source", "add", "folder", notes)
    assert "not CSL JSON" in penchant("sync", status=1).stderr
    _, some, folder = penchant.json("status")
    assert some["skipped"] == [
        "entry 1 has neither a title nor an abstract",
        "entry 2 is not an entry with fields",
    ]
    assert folder["skipped"] == ["a.pdf: cannot be opened: it is damaged or no PDF"]
    assert penchant.terms().keys() == {"firn", "moraine", "serac"}
    (notes / "a.pdf").unlink()
    penchant("sync", status=1)
    assert penchant.json("status")[2]["skipped"] == []


def test_hidden_folders_and_penchants_own_are_not_read(penchant, tmp_path):
    write(tmp_path, {".git/a.txt": "hidden", "node_modules/b.md": "package", "c.txt": "firn"})
    write(penchant.folder, {"d.txt": "private"})
    penchant.add("folder", tmp_path)
    assert list(penchant.terms()) == ["firn"]


def test_one_mail_in_several_places_is_one_document_and_junk_is_none(penchant, tmp_path):
    raw = mine("firn")
    files = {"cur/1:2,S": raw, ".Sent/cur/2:2,": raw, "saved/a.EML": raw, "dovecot-uidlist": "3 V1"}
    files |= {
        ".Junk/new/3": mine("casino"),
        ".Trash.2020/cur/4": mine("casino"),
        "cur/5:2,ST": mine("casino"),
    }
    folder = write(tmp_path / "box", files)
    mbox(folder / "Takeout.mbox", [b"X-Gmail-Labels: Opened,Spam\n" + mine("casino"), raw])
    penchant.add("mail", folder)
    assert penchant.found("firn") == list(penchant.terms()) == ["firn"]
    assert penchant.json("status")[0]["skipped"] == []


def test_new_mail_in_a_local_mailbox_is_logged_with_its_reply(penchant, tmp_path):
    folder = write(tmp_path / "box", {"cur/1:2,S": mine("firn"), "cur/2:2,": mail("Old")})
    penchant.add("mail", folder)
    write(folder, {"new/3": mail("Firn?", message_id="<q@example.org>")})
    penchant("sync")
    (folder / "new/3").rename(folder / "cur/3:2,S")
    write(folder, {"cur/4:2,S": mail("Re: Firn?", sender=ME, In_Reply_To="<q@example.org>")})
    penchant("sync")
    [entry] = penchant.entries()
    assert entry.outcomes.keys() == {"read", "replied"}
    assert entry.scores["box"] > 0


def test_a_file_that_becomes_unreadable_takes_its_old_text_with_it(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.pdf": pdf("moraine")}))
    write(tmp_path / "notes", {"a.pdf": pdf("")})
    penchant("sync")
    assert penchant.files_holding("morain") == []


def test_junk_and_mail_saved_as_text_in_a_folder_are_not_the_users(penchant, tmp_path):
    files = {
        "Trash/a.eml": mine("casino"),
        "b.txt": mail("Giraffes"),
        "Drafts/c.txt": "Plan: firn\nDo: serac\n",
    }
    mbox(
        write(tmp_path / "notes", files) / "all.mbox", [b"X-Gmail-Labels: Spam\n" + mine("lottery")]
    )
    penchant.add("folder", tmp_path / "notes")
    assert penchant.terms().keys() == {"plan", "firn", "serac"}


def test_a_folder_for_search_alone_may_lie_inside_another(penchant, tmp_path):
    notes = write(tmp_path / "notes", {"a.txt": "firn", "reading/b.txt": "giraffe"})
    penchant.add("folder", notes)
    penchant.add("folder", notes / "reading", "--use", "search")
    assert (list(penchant.terms()), penchant.found("giraffe")) == (["firn"], ["b.txt"])


def test_an_emptied_maildir_is_not_an_unplugged_one(penchant, tmp_path):
    penchant.add("mail", maildir(tmp_path / "box", ["firn", "serac"]))
    for path in tmp_path.glob("box/cur/*"):
        path.unlink()
    assert penchant.json("sync")[0]["removed"] == 2
