"""The short cuts of bulk work give what the long way gives."""

import os
import sqlite3
import sys
import threading
import tracemalloc
from email.utils import getaddresses
from itertools import islice
from random import Random
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant.operations import indexing, memory
from penchant.operations.keeper import Keeper
from penchant.operations.models import fitting
from penchant.operations.workers import Workers, _Places
from penchant.store.database import Database
from penchant.store.schema import MIGRATIONS
from penchant.store.sources import SourceRecord
from penchant.store.store import Store
from penchant_filters.search.parsing import parse_query
from penchant_filters.search.verifying import is_written_in
from penchant_profiles.errors import PenchantError, StoppedError
from penchant_profiles.formats import files
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.formats.mbox import split_mbox
from penchant_profiles.sources.base import Found, Gone, Role, SourceSettings
from penchant_profiles.sources.disk import tree
from penchant_profiles.text.memo import Memo, forgettable
from tests.conftest import eventually
from tests.samples import note, write


def message(number):
    return f"From - Mon\nFrom: a@example.org\nSubject: s{number}\n\nFrom here {number}\n".encode()


@pytest.fixture
def box(penchant, tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "_WORTH_A_BOOKMARK", 2)
    (box := tmp_path / "in.mbox").write_bytes(b"".join(map(message, range(3))))
    penchant.add("mail", box, "--name", "box")
    return box


def test_only_what_was_added_to_an_mbox_is_read(penchant, box, monkeypatch):
    read = []
    monkeypatch.setattr(files, "may_have_attachments", read.append)
    for number in (3, 4):
        box.write_bytes(box.read_bytes() + b"From - Tue\nX-Not: mail\n\n" + message(number))
        assert penchant.json("sync")[0]["added"] == 1
    assert len(read) == 4
    assert len(penchant.found("here")) == 5
    assert "message 1 after byte" in penchant("status").stdout


def test_an_mbox_is_stored_as_it_stands_however_it_got_there(penchant, box):
    chance, coming = Random(0), b"".join(map(message, range(3, 200)))
    with penchant.home() as home:
        keeper, record = Keeper(home), home.store.source("box")
        for _ in range(150):
            data = box.read_bytes()
            size = coming.index(b"From - ", 1) if chance.random() < 0.8 else chance.randint(1, 50)
            data, coming = data + coming[:size], coming[size:]
            if chance.random() < 0.1:
                data = data.replace(b"here", b"HERE", 1)
            box.write_bytes(data)
            if chance.random() < 0.2:  # cut off
                keeper.take("box", islice(keeper.source("box").changes(record), 3))
                continue
            keeper.pull("box")
            whole = {files.digest(raw) for raw in split_mbox(box) if b"\nFrom:" in b"\n" + raw}
            assert record.items(".") == whole


def test_a_sources_count_follows_its_places_from_format_2_on(tmp_path):
    chance, database = Random(0), Database(tmp_path / "old.db", MIGRATIONS[:2])
    with pytest.raises(sqlite3.OperationalError):
        SourceRecord(database, "a").count()
    for step in range(300):
        if step == 50:
            database = Store(tmp_path / "old.db").database
        record = SourceRecord(database, chance.choice("ab"))
        record.register(SourceSettings(kind="mail", target=str(step // 200)))
        container, item = chance.choice("xy"), chance.choice("123456")
        if chance.random() < 0.7:
            record.place(Found(container, item, note(""), Role.INBOX), chance.randrange(6))
        else:
            record.remove(Gone(container, chance.choice([None, [item]])))
        select = "SELECT count(DISTINCT key) FROM locations WHERE source = ?"
        assert step < 50 or record.count() == database.value(select, record.name)


def test_what_goes_while_it_is_being_indexed_leaves_no_trace(penchant, tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "_FIRST_BATCH", 2)
    notes = write(tmp_path / "notes", {"a.txt": "firn", "b.txt": "firn", "c.txt": "zqsecret firn"})
    penchant("source", "add", "folder", notes)
    with penchant.home() as home:
        keeper, commit = Keeper(home), home.index.commit
        keeper.adopt_config()
        is_written, may_commit = threading.Event(), threading.Event()

        def commit_late(batch):
            if batch.receipt[1].rows:
                is_written.set()
                may_commit.wait(60)
            commit(batch)

        monkeypatch.setattr(home.index, "commit", commit_late)
        with keeper.indexer.keeping_pace():
            keeper.take("notes", keeper.source("notes").changes(home.store.source("notes")))
            eventually(is_written.is_set)
            (notes / "c.txt").unlink()
            keeper.pull("notes")
            threading.Timer(0.2, may_commit.set).start()
        keeper.indexer.catch_up()
        stored = home.store.documents.all_keys().tolist()
        assert sorted(home.index.keys()) == home.vectors.keys().tolist() == stored == [1, 2]
        keeper.indexer.tidy(purge=True)
    assert penchant.files_holding("zqsecret") == []


def test_sync_fits_again_for_a_trifle_more_only_when_it_is_asked_or_overdue(
    penchant, tmp_path, monkeypatch
):
    def is_fitted_by(*arguments, adding=()):
        write(notes, dict.fromkeys(adding, "tarn"))
        with penchant.home() as home:
            before = home.snapshots.current().number
            penchant("sync", *arguments)
            return home.snapshots.current().number != before

    monkeypatch.setattr(fitting, "_SMALL_COLLECTION", 100)
    notes = write(tmp_path / "notes", {f"{n}.txt": f"firn {n}" for n in range(150)})
    penchant.add("folder", notes, "--name", "notes")
    assert not is_fitted_by(adding=["a.txt"])
    assert len(penchant.found("tarn")) == 1
    assert is_fitted_by(adding=["b.txt"])
    assert is_fitted_by("notes", adding=["c.txt"])
    (notes / "0.txt").unlink()
    assert is_fitted_by()
    assert is_fitted_by(adding=["1.txt"])  # an edit takes words back
    assert not is_fitted_by(adding=["d.txt"])
    monkeypatch.setattr(fitting, "DAY", 0)
    assert is_fitted_by()


mailboxes = st.sampled_from(
    ["a@x.org", "Ann B. <a.b@x.org>", '"Lee, Ann" <l@x.org>', '"A" <A@x.org>', "team: c@x.org", ""]
)


@given(st.lists(mailboxes, min_size=1, max_size=4), st.sampled_from([",", ", "]))
def test_recipients_that_are_parsed_apart_are_those_of_the_whole_header(some, comma):
    header = comma.join(["b@x.org", *some])
    people = read_mail(f"To: {header}\n\n".encode()).people
    expected = [(name, one.lower()) for name, one in getaddresses([header.strip()]) if one]
    assert not expected or [(one.name, one.address) for one in people] == expected


def process_id(home):
    return os.getpid()


def give_up(home):
    print("x" * 200_000, file=sys.stderr)
    raise PenchantError("no room")


def test_a_worker_stays_only_while_it_is_kept_and_sound(penchant, monkeypatch, pytestconfig):
    paths = [str(pytestconfig.rootpath), os.environ.get("PYTHONPATH", "")]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, paths)))
    with penchant.home() as home:
        workers = Workers(home)
        with workers.kept():
            first = workers.call(process_id)
            assert workers.call(process_id) == first
            with pytest.raises(PenchantError, match=r"^no room$"):
                workers.call(give_up)
            second = workers.call(process_id)
        assert second != first
        with pytest.raises(ProcessLookupError):
            os.kill(second, 0)
        workers.stop()
        with pytest.raises(StoppedError):
            workers.call(process_id)


def test_an_idle_worker_gives_way_to_other_work(penchant, monkeypatch, pytestconfig):
    paths = [str(pytestconfig.rootpath), os.environ.get("PYTHONPATH", "")]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    monkeypatch.setattr(Workers, "_places", _Places(2))
    with penchant.home() as home, (workers := Workers(home)).kept():
        kept, alone = workers.call(process_id), workers.call(process_id, is_alone=True)
        assert kept == workers.call(process_id) != alone
        assert not psutil.pid_exists(alone)
        with workers.standing_in():
            Workers(home).call(process_id)
        assert not psutil.pid_exists(kept)


def test_lines_without_spaces_are_not_remembered():
    chance, characters = Random(0), list(map(chr, range(0x4E00, 0x4E20)))
    wanted = parse_query('"冰川融化"').condition

    def read():
        document = note("\n".join("".join(chance.choices(characters, k=38)) for _ in range(100)))
        return is_written_in(document, wanted)

    read()
    tracemalloc.start()
    read()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 100_000


def test_memos_are_emptied_after_a_busy_spell_and_in_a_long_one(monkeypatch):
    clock = SimpleNamespace(wall=0, cpu=0)
    clocks = SimpleNamespace(monotonic=lambda: clock.wall, process_time=lambda: clock.cpu)
    monkeypatch.setattr(memory, "time", clocks)
    shedding, memo, kept = memory.Shedding(), forgettable(Memo(str.upper, 10)), []
    for used in (0, 3, 3, 0, 0, *[3] * 11):
        assert memo["firn"] == "FIRN"
        clock.wall, clock.cpu = clock.wall + 6, clock.cpu + used
        shedding.tick()
        kept.append(bool(memo))
    assert kept == [True, True, True, False, *[True] * 11, False]
