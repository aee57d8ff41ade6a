import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest

from penchant.demo.server import PASSWORD, PASSWORD_VARIABLE, mail_server
from penchant.operations.backups import restoring, saving
from penchant_profiles.sources.imap.account import Account
from tests import dovecot
from tests.conftest import Penchant
from tests.samples import GLACIERS, dull, interesting, write, zipped

BIBTEX = "@article{a, title={Moraine dating}, author={Lee, Ann}, year=2020}"


@pytest.fixture
def file(penchant, tmp_path):
    """A backup of a home with some notes."""
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": GLACIERS, "b.txt": "firn"}))
    penchant("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Goes over to a machine that has no home yet."""

    def move():
        monkeypatch.setenv("PENCHANT_HOME", str(tmp_path / "new" / "home"))
        return Penchant(tmp_path / "new" / "home")

    return move


def dump(penchant):
    with closing(sqlite3.connect(penchant.folder / "penchant.db")) as database:
        return [line for line in database.iterdump() if 'INTO "counters"' not in line]


def changed(file, **members):
    with zipfile.ZipFile(file) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(content["penchant-backup.json"]) | members.pop("manifest", {})
    return zipped(content | {"penchant-backup.json": json.dumps(manifest)} | members)


def test_a_move_to_another_machine_loses_nothing(penchant, account, file, elsewhere, tmp_path):
    account.deliver(interesting("good", message_id="<g@example.org>"), dull("boring"))
    penchant("sync")
    penchant("mail", "feedback", "more", "<g@example.org>")
    penchant("profile", "pin", "nunatak")
    penchant("search", "firn", "--open", 1, "--json")
    terms, hits = penchant.terms(), penchant.found("glacier")
    penchant("backup", file, "--replace")
    shutil.rmtree(tmp_path / "notes")
    new = elsewhere()
    [row] = new.json("restore", file, "--latest")
    assert (row["missing"], row["disowned"]) == ({"notes": str(tmp_path / "notes")}, 0)
    assert (dump(new), new.config.read_bytes()) == (dump(penchant), penchant.config.read_bytes())
    assert (new.terms().keys(), new.found("glacier")) == (terms.keys(), hits)
    account.deliver(interesting("on the way"))
    assert "is kept" in new("sync", status=1).stderr
    assert new.found("firn") == ["b.txt"] and account.flagged() == {"good", "on the way"}
    assert new.json("mail", "undo")[0]["flags"] == 2
    with new.home() as home:
        assert home.store.database.value("PRAGMA journal_mode") == "wal"
    for path in (file, new.folder, new.config, new.folder / "penchant.db"):
        assert path.stat().st_mode & 0o077 == 0


def test_uploads_come_along_and_secrets_do_not(penchant, account, elsewhere, tmp_path):
    private = {"web-token": "t0ken", "web-port": "1", "logins/a.oauth": "refresh"}
    write(penchant.folder, {"uploads/1/my.bib": BIBTEX, **private})
    os.utime(penchant.folder / "uploads/1/my.bib", (86_400, 86_400))
    penchant.add("bibliography", penchant.folder / "uploads/1/my.bib", "--name", "papers")
    penchant("backup", file := tmp_path / "backup.zip")
    with zipfile.ZipFile(file) as archive:
        assert archive.namelist()[1:] == ["config.toml", "penchant.db", "uploads/1/my.bib"]
        assert not any(dovecot.PASSWORD.encode() in archive.read(n) for n in archive.namelist())
    shutil.rmtree(penchant.folder)
    new = elsewhere()
    assert new.json("restore", file)[0]["missing"] == {}
    assert new.found("moraine") == ["Moraine dating"]
    assert new.json("source", "list")[1]["target"] == str(new.folder / "uploads/1/my.bib")
    assert (new.folder / "uploads/1/my.bib").stat().st_mtime == 86_400
    assert [row["added"] for row in new.json("sync")] == [0, 0]


def test_an_old_backup_takes_back_no_star_of_the_users(penchant, account, tmp_path):
    account.deliver(interesting("good"))
    penchant("sync")
    penchant("backup", file := tmp_path / "backup.zip")
    account.change("good", remove=["\\Flagged"])
    penchant("sync")
    account.change("good", add=["\\Flagged"])
    assert "leave 1 earlier" in penchant("restore", file, "--replace").stderr
    penchant("sync")
    account.deliver(interesting("afterwards"))
    penchant("sync")
    assert account.flagged() == {"good", "afterwards"}
    penchant("mail", "undo")
    assert account.flagged() == {"good"}


def test_an_old_backup_flags_nothing_twice_even_without_keywords(penchant, file, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    penchant.config.write_text(penchant.config.read_text() + "[mail]\nalways = ['example.org']\n")
    with mail_server(file.parent) as settings, Account(settings).connect() as connection:
        client = connection.client
        for number in range(10):
            client.append("INBOX", dull(f"old {number}"))
        login = "--password-env", PASSWORD_VARIABLE, "--ca-file", settings.ca_file
        penchant.add("imap", settings.target, *login)
        for subject in ("wanted", "waiting"):
            client.append("INBOX", interesting(subject))
        penchant("sync")
        with penchant.home() as home:  # as if the backup came in the middle of that
            database = home.store.database
            database.write("UPDATE marks SET state = 'wanted' WHERE item = 1")
            database.write("UPDATE arrivals SET is_scored = 0 WHERE item = 2")
            for table in ("marks", "scores"):
                database.write(f"DELETE FROM {table} WHERE item = 2")
        penchant("backup", file, "--replace")
        client.append("INBOX", interesting("later"))
        penchant("sync")
        client.select_folder("INBOX")
        flagged = client.search("FLAGGED")
        assert len(flagged) == 3
        client.remove_flags(flagged, ["\\Flagged"])
        penchant("restore", file, "--replace")
        assert sum(row["flags"] for row in penchant.json("sync")) == 0
        assert penchant.found("later") == ["later"]


def test_it_is_of_one_moment_while_another_process_writes(penchant, file):
    done = threading.Event()

    def write_pairs():
        with penchant.home() as home:
            while not done.is_set():
                with home.store.database.transaction():
                    for table in ("seen VALUES ('x', random())", "troubles VALUES (random(), '')"):
                        home.store.database.execute(f"INSERT INTO {table}")

    with penchant.daemon(), penchant.home() as home:
        (writer := threading.Thread(target=write_pairs)).start()
        try:
            while not home.store.troubles():
                assert writer.is_alive()
            penchant("backup", file, "--replace")
        finally:
            done.set()
            writer.join()
        assert "stop it first" in penchant("restore", file, "--replace", status=1).stderr
    penchant("restore", file, "--replace")
    with penchant.home() as home:
        count = home.store.database.value
        assert count("SELECT count(*) FROM seen") == count("SELECT count(*) FROM troubles") > 0


def test_nothing_is_overwritten_unasked(penchant, file, tmp_path):
    before = file.read_bytes()
    assert "--replace" in penchant("backup", file, status=1).stderr
    assert "no backup" in penchant("backup", penchant.config, "--replace", status=1).stderr
    assert "no folder" in penchant("backup", tmp_path / "no" / "a.zip", status=1).stderr
    penchant.add("folder", write(tmp_path / "more", {"c.txt": "zeppelin"}))
    assert "--replace" in penchant("restore", file, status=1).stderr
    assert penchant.found("zeppelin") and file.read_bytes() == before
    penchant("restore", file, "--replace")
    assert penchant.files_holding("zeppelin") == []
    penchant.add("folder", write(tmp_path / "other", {"d.txt": "serac"}))  # it gets the same key
    assert (penchant.found("zeppelin"), penchant.found("serac")) == ([], ["d.txt"])


def test_a_ruined_home_can_be_restored_but_not_backed_up(penchant, file):
    database, before = penchant.folder / "penchant.db", file.read_bytes()
    with database.open("r+b") as stream:
        stream.seek(2 * 4096)
        stream.write(b"\xff" * 8192)
    penchant("backup", file, "--replace", status=1)
    assert file.read_bytes() == before
    database.write_text("ruined")
    penchant.config.write_text("me = [")
    penchant("restore", file, "--replace")
    assert penchant.found("firn") == ["b.txt"]


def test_a_bad_backup_is_refused_with_its_cause(penchant, file, tmp_path):
    good, before = file.read_bytes(), (dump(penchant), sorted(penchant.folder.iterdir()))
    with penchant.home() as home, closing(sqlite3.connect(tmp_path / "newer")) as newer:
        home.store.database.execute("SELECT 1").connection.backup(newer)
        newer.execute("PRAGMA user_version = 99")
    files = {"config.toml": 0, "penchant.db": 0, "uploads/../../out": 0}
    middle = len(good) // 2
    for content, cause in [
        (b"", "not a Penchant backup"),
        (zipped({"a.txt": "firn"}), "not a Penchant backup"),
        (good[:middle], "cut short"),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "damaged"),
        (changed(file, manifest={"format": 2, "files": None}), "upgrade Penchant"),
        (changed(file, manifest={"files": files}), "does not hold the files"),
        (changed(file, **{"penchant.db": (tmp_path / "newer").read_bytes()}), "format 99"),
        (changed(file, **{"penchant.db": "nonsense" * 99}), "not a database"),
        (changed(file, **{"penchant.db": ""}), "empty"),
        (changed(file, **{"config.toml": "me = ["}), "not valid TOML"),
    ]:
        file.write_bytes(content)
        said = penchant("restore", file, "--replace", status=1).stderr
        assert cause in said and str(file) in said
    after = [one for one in sorted(penchant.folder.iterdir()) if one.name != "daemon.lock"]
    assert (dump(penchant), after) == before


def test_a_failure_half_way_loses_nothing(penchant, file, tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    write(penchant.folder, {"uploads/my.bib": BIBTEX})
    penchant.add("bibliography", penchant.folder / "uploads/my.bib")
    before = dump(penchant), penchant.config.read_bytes(), file.read_bytes()
    monkeypatch.setattr(restoring, "write_privately", fail)
    monkeypatch.setattr(saving, "pack", fail)
    for command in ("backup", "restore"):
        said = penchant(command, file, "--replace", status=1).stderr
        assert "No space" in said and str(file if command == "backup" else penchant.folder) in said
    assert (dump(penchant), penchant.config.read_bytes(), file.read_bytes()) == before
    assert not list(tmp_path.glob(".penchant-*"))
    with penchant.home() as home:
        assert (home.cache / "index").is_dir()
    penchant("sync")
    assert penchant.found("moraine")


def test_a_disk_without_room_is_not_filled(penchant, file, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
    for command, folder in (("backup", file.parent), ("restore", penchant.folder)):
        assert f"{folder} has no room" in penchant(command, file, "--replace", status=1).stderr


def test_a_home_that_was_lost_does_not_overwrite_its_backup(penchant, file):
    before = file.read_bytes()
    (penchant.folder / "penchant.db").unlink()
    assert "penchant restore" in penchant("backup", file, "--replace", status=1).stderr
    assert file.read_bytes() == before
    penchant("restore", file, "--replace")
    penchant("backup", file, "--replace")
    file.write_bytes(before[:200])
    penchant("backup", file, "--replace")
    assert zipfile.is_zipfile(file)


def test_a_database_that_is_open_is_not_replaced(penchant, file):
    """A `sync` that waited for the restore would work on the deleted one."""
    penchant("profile", "pin", "nunatak")
    with penchant.home():
        assert "has this home open" in penchant("restore", file, "--replace", status=1).stderr
        assert "no backup" in penchant("backup", penchant.folder / "penchant.db", status=1).stderr
    assert "nunatak" in penchant.terms()


def test_latest_is_refused_where_penchant_has_run_since(penchant, file):
    penchant("restore", file, "--replace")
    penchant("restore", file, "--replace", "--latest")
    penchant("sync")
    assert "has run here" in penchant("restore", file, "--replace", "--latest", status=1).stderr


def test_a_machine_that_cannot_rebuild_says_that_the_data_is_back(penchant, file, elsewhere):
    missing = b"[profile]\nbackground = '/no/such/list.txt'\n"
    file.write_bytes(changed(file, **{"config.toml": penchant.config.read_bytes() + missing}))
    new = elsewhere()
    result = new("restore", file, "--json", status=1)
    assert json.loads(result.stdout)[0]["documents"] == 2
    assert all(one in result.stderr for one in ("is restored", "list.txt", str(new.config)))
    new.config.write_bytes(penchant.config.read_bytes())
    new("sync")
    assert new.found("firn") == ["b.txt"]


def test_a_backup_from_windows_finds_its_uploads(penchant, file, elsewhere, tmp_path):
    penchant.add("bibliography", write(penchant.folder, {"uploads/my.bib": BIBTEX}) / "uploads")
    penchant("backup", file, "--replace")
    config = penchant.config.read_text().replace(f"{penchant.folder}/", r"C:\\Ann\\")
    config = config.replace(f"{tmp_path}/", r"D:\\")
    file.write_bytes(changed(file, manifest={"data": r"C:\Ann"}, **{"config.toml": config}))
    new = elsewhere()
    assert new.json("restore", file)[0]["missing"] == {"notes": r"D:\notes"}
    assert new.json("source", "list")[1]["target"] == str(new.folder / "uploads")


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_a_closed_terminal_leaves_no_copy_behind(penchant, file, tmp_path, command):
    code = f"""import os, signal
from penchant.cli.main import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.fsync = lambda file: signal.raise_signal({signal.SIGHUP:d})
main()"""
    result = subprocess.run([sys.executable, "-c", code, command, file, "--replace"])
    assert list(tmp_path.rglob("config.toml")) == [penchant.config]
    assert result.returncode == 1 and penchant.found("firn") == ["b.txt"]
