"""From what a user types to a source: kinds, names, and kinds from other packages."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from penchant_profiles.sources.recognising import form_of, kind_of
from tests.loopback import replaying
from tests.samples import mail, write
from tests.sources.test_openalex import work

DOCS = Path(__file__).parents[2] / "docs"
NAMESAKES = [
    {"id": "https://openalex.org/A1", "display_name": "Ann Lee", "works_count": 3},
    {
        "id": "https://openalex.org/A2",
        "display_name": "Ann Lee",
        "last_known_institutions": [{"display_name": "Volcano \x1b[2J Institute"}],
        "topics": None,
    },
]


@pytest.fixture
def openalex():
    def reply(request):
        if request.path == "/authors":
            return 200, {"results": NAMESAKES if request.query["search"] == "Ann Lee" else []}
        if request.path == "/works":
            return 200, {"results": [work(1, "Firn", ["A1"])]}
        return 200, {"id": request.path}

    with replaying(reply) as server:
        server.option = "--base-url", server.url
        yield server


def test_namesakes_are_shown_and_none_is_taken_unasked(penchant, openalex):
    said = penchant("source", "add", "openalex", "Ann Lee", *openalex.option, status=1).stderr
    assert "3 works" in said and "Volcano" in said and "\x1b[2J" not in said
    assert (
        "nobody" in penchant("source", "add", "openalex", "Zo", *openalex.option, status=1).stderr
    )
    assert penchant.json("source", "list") == []


def test_on_a_terminal_the_user_picks(penchant, openalex, monkeypatch):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True, raising=False)
    said = penchant("source", "add", "openalex", "Ann Lee", *openalex.option, input="3\n2, 1\n")
    assert "not among 1 to 2" in said.output
    assert penchant.json("source", "list")[0]["target"] == "A2,A1"


def test_the_source_in_the_manual_works_and_a_broken_one_fails_alone(penchant, tmp_path):
    page = (DOCS / "sources" / "your-own.md").read_text()
    code, entry = re.findall(r"```(?:python|toml)\n(.*?)```", page, re.S)
    points = "[penchant.sources]\n" + entry.splitlines()[1].replace('"', "") + "\nbad = absent:KIND"
    points += "\nlate = odd:LATE\nrash = odd:RASH"
    package = {
        "penchant_lobsters.py": code,
        "odd.py": "from penchant.sources import Source, SourceKind\n"
        "LATE, RASH = SourceKind('absent:Late', ''), SourceKind('odd:Rash', '')\n"
        "class Rash(Source): recognises = int",
        "lobsters-1.dist-info/METADATA": "Name: lobsters\nVersion: 1\n",
        "lobsters-1.dist-info/entry_points.txt": points,
    }
    paths = [str(write(tmp_path / "site", package)), os.environ.get("PYTHONPATH", "")]

    def run(*arguments):
        command = [sys.executable, "-m", "penchant", *arguments]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    stories = [{"short_id": "a", "title": "Firn", "description_plain": "moraine"}]
    with replaying(lambda request: request.path == "/~ann/stories.json" and (200, stories)) as site:
        assert run("source", "add", "lobsters", "ann", "--base-url", site.url).returncode == 0
        with penchant.config.open("a") as config:
            config.write('[sources.other]\nkind = "bad"\ntarget = "x"\n')
        synced = run("sync")
    assert "lobsters: 1 added" in synced.stdout
    assert "other failed: absent:KIND cannot be loaded" in synced.stderr
    assert "moraine" in run("profile").stdout
    assert "uninstalled" in penchant("sync", status=1).stderr
    penchant("source", "remove", "lobsters")
    assert run("source", "add", "late", "x").stderr.startswith("Error: absent:Late cannot be")
    assert run("source", "add", paths[0]).returncode == 0


ADDRESSES = {
    "https://openalex.org/A5023888391": "openalex",
    "0000-0002-1825-0097": "orcid",
    "https://dblp.org/pid/305/5359.html": "dblp",
    "https://www.semanticscholar.org/author/Ann-Lee/1234567": "semanticscholar",
    "@ann@ice.example": "mastodon",
    "https://ice.example/@ann": "mastodon",
    "https://bsky.app/profile/ann.bsky.social": "bluesky",
    "ann.bsky.social": "bluesky",
    "github.com/ann": "github",
    "https://x.com/ann": "x-api",
    "https://ann.example.org/feed.xml": "feed",
    "https://ann.example.org/": "homepage",
    "ann@example.org": "imap",
    "imaps://ann@mail.example.org": "imap",
}
SAMPLES = {
    "x/archive": "x",
    "linkedin/export": "linkedin",
    "linkedin/Profile.pdf": "linkedin-pdf",
    "dblp/person.xml": "dblp-file",
    "dblp/record.bib": "bibliography",
    "aminer/AMiner-Paper.txt": "aminer-dump",
    "aminer/dblp.v12.json": "aminer-dump",
    "bibliography/citeproc.json": "bibliography",
    "bibliography/bom.ris": "bibliography",
    "bibliography/scholar_citations.csv": "bibliography",
    "": "folder",
}


def test_an_address_tells_its_kind():
    assert {target: kind_of(target) for target in ADDRESSES} == ADDRESSES
    assert (form_of("x", "@ann"), form_of("x", "no/such.zip")) == ("x-api", "x")


def test_each_sample_tells_its_kind(shared):
    for name, kind in SAMPLES.items():
        path = str(shared / "sources" / name)
        assert (kind_of(path), form_of(kind.partition("-")[0], path)) == (kind, kind)


def test_a_path_alone_is_enough(penchant, tmp_path):
    write(tmp_path, {"notes/a.txt": "firn", "box/cur/1": mail("Hi"), "box/new/2": mail("Ho")})
    added = [penchant.json("source", "add", tmp_path / name)[0] for name in ("notes", "box")]
    assert [row["kind"] for row in added] == ["folder", "mail"]
    assert "path that exists" in penchant("source", "add", tmp_path / "no", status=1).stderr
    assert "needs a target" in penchant("source", "add", "orcid", status=2).stderr


def test_a_handle_or_display_name_that_is_a_topic_stays_one(penchant):
    def reply(request):
        if request.path == "/users/glaciers":
            bio = "Ann Lee, Surveyor. I measure a glacier."
            return 200, {"login": "glaciers", "name": "Dr. Ann Lee Surveyor", "bio": bio}
        return 200, []

    with replaying(reply) as server:
        penchant.add("github", "glaciers", "--base-url", server.url)
    assert penchant.terms().keys() == {"surveyor", "measure", "glacier"}


def test_a_handle_does_not_take_a_topic_from_another_source(penchant, tmp_path):
    penchant("init", "--me", "ann.lee+firn@example.org")
    papers = write(tmp_path, {"my.bib": "@article{a, title={Firn, of a glacier}}"})
    penchant("source", "add", papers / "my.bib")
    user = {"login": "glaciers", "bio": "Surveyor"}
    with replaying(lambda one: (200, user if one.path == "/users/glaciers" else [])) as server:
        penchant.add("github", "glaciers", "--base-url", server.url)
    assert penchant.terms().keys() == {"firn", "glacier", "surveyor"}


def test_an_option_that_would_do_nothing_or_store_a_secret_is_refused(penchant, openalex, tmp_path):
    secret = openalex.url.replace("//", "//ann:s3cret@")
    for *arguments, status, cause in [
        (tmp_path, "--author", "Ann", 2, "folder has no use for --author"),
        ("feed", openalex.url, "--password-env", "KEY", 2, "no use for --password-env"),
        ("openalex", "A1", *openalex.option, "--ca-file", __file__, 2, "no use for --ca-file"),
        ("openalex", "A1", "--base-url", secret, 1, "must not hold"),
        ("openalex", "Ann Lee", *openalex.option, "--password-env", "s3cret", 1, "name of a var"),
    ]:
        said = penchant("source", "add", *arguments, status=status).stderr
        assert cause in said and "s3cret" not in said
    assert penchant.json("source", "list") == openalex.requests == []


def test_the_network_switch_goes_both_ways(penchant, openalex):
    for options, is_on in ((["--network"], True), ([], True), (["--no-network"], False)):
        penchant("source", "add", "openalex", "A1", *openalex.option, *options)
        with penchant.home() as home:
            assert home.config.source("openalex").network is is_on
