import json
import shutil
import zipfile

import pytest

from penchant.operations.keeper import Keeper
from penchant_profiles.sources.base import Found
from tests.samples import ME, mail, mbox, pdf, write


def papers(*titles):
    return json.dumps([{"id": title, "title": title} for title in titles])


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


WRITERS = {
    "folder": ("folder", folder_of),
    "mbox": ("mail", lambda path, titles: mbox(path, map(mine, titles))),
    "maildir": ("mail", maildir),
    "bibliography": ("bibliography", lambda path, titles: path.write_text(papers(*titles))),
    "linkedin": (
        "linkedin",
        lambda path, titles: write(path, {"Skills.csv": "\n".join(["Name", *titles])}),
    ),
}


@pytest.mark.parametrize("shape", WRITERS)
class TestEveryLocalSource:
    @pytest.fixture(autouse=True)
    def source(self, shape, penchant, tmp_path):
        kind, writer = WRITERS[shape]
        self.path = tmp_path / "source"
        self.hold = lambda *titles: writer(self.path, titles)
        self.hold("firn", "moraine")
        penchant("source", "add", kind, self.path, "--name", "source", "--use", "profile,search")

    def changes(self, penchant):
        [report] = penchant.json("sync")
        return report["added"], report["removed"]

    def test_follows_changes_and_leaves_no_trace_of_what_is_gone(self, penchant):
        assert self.changes(penchant) == (2, 0)
        assert self.changes(penchant) == (0, 0)
        assert penchant.files_holding("morain")
        self.hold("firn", "serac")
        assert self.changes(penchant) == (1, 1)
        assert penchant.terms().keys() == {"firn", "serac"}
        assert penchant.files_holding("morain") == []
        penchant("source", "remove", "source")
        assert penchant.files_holding("firn") == penchant.found("firn") == []

    def test_an_unplugged_drive_erases_nothing(self, penchant):
        penchant("sync")
        self.path.rename(self.path.with_name("away"))
        assert "is not there" in penchant("sync", status=1).stderr
        assert "is not there" in penchant.json("status")[0]["error"]
        assert len(penchant.found("firn")) == 1

    def test_resumes_where_it_was_cut_off(self, penchant):
        with penchant.home() as home:
            keeper = Keeper(home)
            keeper.adopt_config()
            changes = keeper.source("source").changes(home.store.source("source"))
            keeper.take("source", [next(one for one in changes if isinstance(one, Found))])
            changes.close()
        assert self.changes(penchant) == (1, 0)
        assert len(penchant.found("firn") + penchant.found("moraine")) == 2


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


EXPORT = {
    "Profile.csv": "First Name,Last Name,Address,Headline,Summary\n"
    "Ann,Lee,Secretstreet,Glaciologist,Ann Lee\n",
    "Profile Summary.csv": "Profile Summary\n",
    "Positions.csv": "Company Name,Title,Description,Started On\n"
    'Polaris,Lead,"Firn, moraine",Sep 2019\n',
    "Comments_123.csv": 'Date,Link,Message\n2025-06-25 06:12:39,x,"A \\"serac, or\\" névé"\n',
    "Connections.csv": 'Notes:\n"When, you"\n\nFirst Name,Company,Position\nBob,Acme,Plumber\n,,\n',
    "messages.csv": "CONTENT\nconfidential\n",
}
EXPORT_TERMS = {"glaciologist", "polaris", "lead", "firn", "moraine", "serac", "névé"}


def test_a_zipped_linkedin_export_gives_the_users_text_and_nothing_private(penchant, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip.zip", "w") as archive:
        archive.writestr("__MACOSX/Basic/._Profile.csv", "\0")
        for name, content in EXPORT.items():
            archive.writestr(f"Basic/{name}", content)
    penchant.add("linkedin", tmp_path / "export.zip.zip")
    assert penchant.terms().keys() == EXPORT_TERMS
    assert penchant.files_holding("confidential") == penchant.files_holding("secretstreet") == []


def test_a_linkedin_file_saved_again_by_a_spreadsheet(penchant, tmp_path):
    saved = "My jobs;;\r\n;;\r\nCOMPANY NAME; title ;Description\r\n"
    saved += ";;\r\nPolaris;Lead;Firn, moraine\r\n"
    files = {name: text for name, text in EXPORT.items() if name != "Positions.csv"}
    penchant.add(
        "linkedin", write(tmp_path / "export", files | {"positions.CSV": saved.encode("utf-16")})
    )
    assert penchant.terms().keys() == EXPORT_TERMS


def test_a_folder_that_is_no_export_is_refused(penchant, tmp_path):
    assert (
        "not a LinkedIn export" in penchant("source", "add", "linkedin", tmp_path, status=1).stderr
    )


def test_the_sample_linkedin_export(penchant, shared):
    penchant.add("linkedin", shared / "sources" / "linkedin" / "export")
    terms = penchant.terms()
    assert {"retrieval", "c++", "deep pooling"} <= terms.keys()
    assert not {"ada", "addressmarker", "lnkd", "scientist", "statistician"} & terms.keys()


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
