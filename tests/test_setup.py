import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from penchant.config.settings import Config, parse_config
from penchant.demo import server
from penchant.store.database import Database
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.kinds import kinds
from tests.samples import GLACIERS, mail, write

EXAMPLE = (Path(__file__).parent.parent / "config.example.toml").read_text()


def test_the_example_has_every_setting_and_kind_with_the_true_defaults():
    config = parse_config(re.sub(r"(?m)^#(?=\w+ = |\[)", "", EXAMPLE))
    shapes = [Config, type(config.profile), type(config.mail), type(config.search), SourceSettings]
    shapes += [type(config.experiment), type(config.arms["writing"])]
    shapes += [type(config.topics), type(config.people)]
    for name in (name for shape in shapes for name in shape.__struct_fields__):
        assert re.search(rf"(?m)^(#?{name} = |#?\[{name}[.\]])", EXAMPLE), name
    assert {source.kind for source in config.sources.values()} == kinds().keys()
    assert msgspec.structs.replace(parse_config(EXAMPLE), me=(), sources={}) == Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[mail]\nshar = 0.2", "unknown setting 'mail.shar'; did you mean 'share'?"),
        ("[serach]", "unknown setting 'serach'; did you mean 'search'?"),
        ("[mail]\nshare = 10", "mail.share: Expected `float` <= 1"),
        ("[sources.a]\nkind = 'foldr'\ntarget = 'x'", "did you mean 'folder'?"),
        ("[sources.a]\nkind = 'folder'", "sources.a: Object missing required field `target`"),
        ("[sources.a]\npassword = 'x'", "no secret belongs here"),
        ("[sources.blend]", "cannot name a source"),
        ("me = ['ann']", "'ann' is not one mail address"),
        ("me = [", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_config_is_named(penchant, text, message):
    penchant.config.write_text(text)
    assert message in penchant("status", status=1).stderr


def test_commands_keep_comments_and_what_was_there(penchant, tmp_path, monkeypatch):
    penchant.config.write_bytes(
        "# café\r\nme = 'a@example.org'\r\n[mail]\r\nflag = false # why\r\n".encode("utf-8-sig")
    )
    monkeypatch.chdir(write(tmp_path, {"My Notes/a.txt": "", "b/My Notes/a.txt": ""}))
    assert "used for profile, search" in penchant("source", "add", "folder", "My Notes").stdout
    penchant("source", "add", "folder", "b/My Notes", "--use", "Search")
    penchant("init", "--me", "b@example.org")
    assert [
        (row["name"], row["target"], row["use"]) for row in penchant.json("source", "list")
    ] == [
        ("my-notes", str(tmp_path / "My Notes"), ["profile", "search"]),
        ("my-notes-2", str(tmp_path / "b/My Notes"), ["search"]),
    ]
    text = penchant.config.read_text()
    assert "# café" in text and "flag = false # why" in text
    assert parse_config(text).me == ("a@example.org", "b@example.org")


def test_a_bad_source_is_not_added(penchant, tmp_path):
    before = penchant.config.read_text()
    assert "does not exist" in penchant("source", "add", "folder", tmp_path / "no", status=1).stderr
    assert (
        "'search'"
        in penchant("source", "add", "folder", tmp_path, "--use", "serch", status=2).stderr
    )
    penchant("source", "add", "fax", tmp_path, status=2)
    penchant("source", "add", "folder", tmp_path, "--name", "a/b", status=1)
    penchant("source", "remove", "nothing", status=1)
    assert penchant.config.read_text() == before


def test_before_init(penchant):
    penchant.config.unlink()
    assert "penchant init" in penchant("sync", status=1).stderr


def test_the_home_is_its_owners_alone(penchant):
    for path in (penchant.folder, penchant.config, penchant.folder / "penchant.db"):
        assert path.stat().st_mode & 0o077 == 0


def test_a_newer_store_is_refused(penchant):
    with penchant.home() as home:
        home.store.database.execute("PRAGMA user_version = 99")
    assert "upgrade Penchant" in penchant("status", status=1).stderr


def test_a_migration_is_all_or_nothing(tmp_path):
    first = "CREATE TABLE a (x)"
    Database(tmp_path / "db", [first]).write("INSERT INTO a VALUES (1)")
    with pytest.raises(sqlite3.OperationalError):
        Database(tmp_path / "db", [first, "DELETE FROM a;\nNONSENSE"])
    assert (
        Database(tmp_path / "db", [first, "UPDATE a SET x = x + 1"]).value("SELECT x FROM a") == 2
    )


def test_mail_cannot_control_the_terminal(penchant, tmp_path):
    raw = mail("SUBJECT", "firn \x1b]0;owned\x07").replace(
        b"SUBJECT", b"=?utf-8?q?=1B[2J_[red]firn?="
    )
    penchant.add("mail", write(tmp_path / "box", {"a.eml": raw}))
    for command in (["search", "firn"], ["read", tmp_path / "box"]):
        shown = penchant(*command).stdout
        assert "\ufffd[2J [red]firn" in shown and "\x1b" not in shown and "\x07" not in shown


HEAVY = {"sklearn", "scipy", "nltk", "wordfreq", "httpx", "imapclient", "rich", "flask", "asyncio"}
NEEDLESS = HEAVY | {"importlib.metadata", "difflib", "statistics", "numpy.ma", "whoosh.index"}
# `-X importtime` leaves out what `import_module` loads.
LISTING_MODULES = """import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from penchant.cli.main import main
main()"""


@pytest.mark.parametrize(
    ("words", "said", "unused"),
    [
        ("search firn", "your terms", {"email", "filelock", "penchant.operations.models.fitting"}),
        ("mail filter", "X-Penchant-Score", {"filelock", "penchant.operations.mail.learning"}),
        ("status", "notes", {"email", "numpy", "regex", "whoosh"}),
        ("TAB", "notes", {"email", "numpy", "regex", "whoosh"}),
    ],
)
def test_a_quick_command_loads_only_what_it_uses(penchant, tmp_path, words, said, unused):
    notes = {f"{at}.txt": f"{GLACIERS} firn {at}" for at in range(30)}
    penchant.add("folder", write(tmp_path / "notes", notes))
    tab = {"_PENCHANT_COMPLETE": "bash_complete", "COMP_WORDS": "penchant sync", "COMP_CWORD": "2"}
    done = subprocess.run(
        [sys.executable, "-c", LISTING_MODULES, *words.split()],
        input=mail("Firn", GLACIERS).decode(),
        env=os.environ | (tab if words == "TAB" else {}),
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = set(done.stderr.split())
    assert said in done.stdout and "click" in loaded
    assert not loaded & (NEEDLESS | unused)


def test_the_demo(penchant):
    before = sorted(penchant.folder.rglob("*"))
    command = [sys.executable, "-m", "penchant", "demo", "--once"]
    tour = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert int(re.search(r"shows (\d+) of them flagged", tour)[1]) > 0
    plain, personalised = tour.split("Plain:")[1].split("Who knows")[0].split("Personalised:")
    assert "Computing Centre" in plain and "Computing Centre" not in personalised
    assert "papers" in personalised
    assert re.search(r"(?m)^linkedin\* +0\.\d\d", tour)
    assert "Priya Raman" in tour.split("Who knows")[1].split("Which source")[0]
    assert "Survey (invented answers)" in tour
    assert sorted(penchant.folder.rglob("*")) == before


def test_the_demo_without_its_extra_says_how_to_get_it(penchant, monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    assert "pip install '.[demo]'" in penchant("demo", "--once", status=1).stderr


def test_other_files_in_the_home_are_left_alone(penchant):
    write(penchant.folder, {"cache/mine/a.txt": "keep"})
    penchant("sync")
    assert (penchant.folder / "cache/mine/a.txt").read_text() == "keep"


def test_text_that_a_config_cannot_hold_is_named(penchant, tmp_path):
    (tmp_path / "caf\udce9").mkdir()
    assert "UTF-8" in penchant("source", "add", "folder", tmp_path / "caf\udce9", status=1).stderr
    assert (
        "does not exist" in penchant("source", "add", "folder", "~nobody-here/x", status=1).stderr
    )


def test_an_account_that_does_not_work_yet_is_not_said_to_be_ready(penchant, server):
    result = penchant("source", "add", server.url, "--ca-file", server.ca_file)
    assert "does not work yet" in result.stderr and "penchant sync" not in result.stdout
