"""What every engine must do. They hold the same terms, so they must give the same scores too."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penchant import Penchant, PenchantError
from penchant.config.editing import editing
from penchant.operations import doctor
from penchant_filters.search.engine import DamagedIndexError
from penchant_filters.search.index import Index
from penchant_filters.search.parsing import parse_query
from penchant_filters.search.query import AllOf, Prefix, Query
from penchant_filters.search.verifying import is_written_in
from penchant_profiles.document import Document, Kind, Part, Person
from penchant_profiles.text.words import fold
from tests.conftest import eventually
from tests.samples import GLACIERS, write

ENGINES = ["whoosh", "tantivy"]


def note(text, *people):
    return Document(Kind.FILE, "", "", text, people)


def add(index, documents):
    with tempfile.TemporaryDirectory(dir=index._folder.parent) as staging:
        index.commit(index.add(documents, Path(staging)))


def found(index, query, documents=None):
    """The keys with their scores."""
    matches = index.matches(parse_query(query))
    return {
        key: matches.scores[place]
        for place, key in enumerate(matches.keys.tolist())
        if matches.is_sure[place] or matches.confirms(place, documents[key])
    }


@contextmanager
def empty(name):
    with tempfile.TemporaryDirectory() as folder:
        (index := Index(Path(folder) / "index")).reset(name)
        yield index
        index.close()


@pytest.fixture(params=ENGINES)
def index(request):
    with empty(request.param) as index:
        yield index


def choose(penchant, engine):
    with editing(penchant.config) as config:
        config.setdefault("search", {})["engine"] = engine


def engine_of(penchant):
    suffixes = {path.suffix for path in penchant.folder.rglob("index/*")}
    return [name for name, own in zip(ENGINES, (".seg", ".term"), strict=True) if own in suffixes]


@pytest.fixture
def notes(penchant, tmp_path):
    files = {f"{n}.txt": f"{'firn ' * (n % 7)} core {n} {GLACIERS[: n * 9]}" for n in range(40)}
    penchant.add("folder", folder := write(tmp_path / "notes", files))
    return folder


WORDS = ["use", "using", "model", "models", "modelling", "über", "die", "dying", "3", "v3", "the"]
texts = st.lists(
    st.sampled_from([*WORDS, "und nicht", "model,", "(use)\n", "use-model"]), max_size=9
)
TEXTS = st.dictionaries(st.integers(1, 15), texts.map(" ".join), min_size=1)
word = st.sampled_from(WORDS)
prefix = st.tuples(word, st.integers(2, 7)).map(lambda one: f"{one[0][: one[1]]}*")
phrase = st.tuples(word, word | prefix).map(lambda pair: '"{} {}"'.format(*pair))
part = st.tuples(st.sampled_from(["", "", "-", "OR "]), word | prefix | phrase).map("".join)
QUERIES = st.lists(st.lists(part, min_size=1, max_size=3).map(" ".join), min_size=4, max_size=8)


@settings(max_examples=25)
@given(TEXTS, st.lists(st.tuples(st.booleans(), st.sets(st.integers(1, 15))), max_size=4), QUERIES)
def test_both_engines_after_any_changes_equal_a_fresh_index(texts, steps, queries):
    documents = {key: note(text) for key, text in texts.items()}
    live = set(documents)
    with empty("whoosh") as whoosh, empty("tantivy") as tantivy, empty("whoosh") as fresh:
        for is_addition, keys in [(True, live), *steps]:
            some = {key: documents[key] for key in keys & documents.keys()}
            live = live | some.keys() if is_addition else live - keys
            for one in (whoosh, tantivy):
                add(one, some) if is_addition else one.remove(keys)
        add(fresh, {key: documents[key] for key in live})
        for one in (whoosh, tantivy):
            assert sorted(one.keys()) == sorted(live) == sorted(one.held(range(20)))
            for query in queries:
                assert found(one, query, documents) == found(fresh, query, documents)
        assert whoosh.vocabulary(["en:m"], ["en:use"]) == tantivy.vocabulary(["en:m"], ["en:use"])


def test_a_phrase_is_found_where_an_umlaut_is_spelt_out(index):
    documents = {1: note("Wir sehen nicht die Berge und Haeuser, aber auch der See ist da")}
    add(index, documents)
    assert list(found(index, '"und haus"', documents)) == [1]


def test_words_that_many_documents_share_are_found_as_rare_ones_are():
    """tantivy keeps them apart, and a word may be common in one segment and rare in the next."""
    chance, documents = Random(0), {}
    with empty("whoosh") as whoosh, empty("tantivy") as tantivy:
        for size in (200, 5, 30):
            some = {
                len(documents) + at + 1: note(
                    " ".join(chance.choices(WORDS, [0.6**n for n in range(len(WORDS))], k=9))
                )
                for at in range(size)
            }
            documents |= some
            for index in (whoosh, tantivy):
                add(index, some)
                index.remove([min(some)])
        for query in [*WORDS, "mod*", "us* -dying", '"use model"', "title:use OR v3"]:
            assert found(tantivy, query, documents) == found(whoosh, query, documents) != {}
        assert whoosh.vocabulary(["en:"], []) == tantivy.vocabulary(["en:"], [])


@settings(max_examples=25)
@given(TEXTS, st.lists(phrase, min_size=8, max_size=12), st.lists(prefix, min_size=4, max_size=6))
def test_the_index_rules_out_no_phrase_or_prefix_that_the_text_has(texts, phrases, prefixes):
    documents = {key: note(text) for key, text in texts.items()}
    with empty("whoosh") as index:
        add(index, documents)
        for query in phrases:
            wanted = parse_query(query).condition
            has_words = index.matches(Query(AllOf(tuple(wanted.looked_up)))).keys
            expected = {key for key in has_words if is_written_in(documents[key], wanted)}
            assert found(index, query, documents).keys() == expected
        for query in prefixes:
            if isinstance(wanted := parse_query(query).condition, Prefix):
                assert found(index, query).keys() >= {
                    key
                    for key, one in documents.items()
                    if f" {fold(wanted.text)}" in f" {fold(one.text)}"
                }


def test_words_that_are_only_apart_and_prefixes_need_no_reading(index):
    add(index, {n: note(f"ice {GLACIERS[:40]} core of the universe {n}") for n in range(1, 200)})
    add(index, {200: note("An ice core at the university")})
    assert len(index.matches(parse_query('"ice core"')).keys) < 40
    assert list(found(index, "universit*")) == [200]


def test_a_word_counts_once_for_a_prefix_and_counts_can_be_large(index):
    add(index, {1: note("models"), 2: note("model"), 3: note("firn " * 70_000)})
    add(index, {n: note("tarn" * (n % 300 == 0)) for n in range(4, 700)})
    assert found(index, "mod*") == found(index, "model")
    assert list(found(index, "models*")) == [1]
    assert list(found(index, "tarn")) == [300, 600]
    assert found(index, "fir*") == found(index, "firn") != {}


def test_odd_suffixes_addresses_and_versions(index):
    ann = Person("Ann", "a=b c@x.org", Part.AUTHOR), Person("", "ann@x.org", Part.TO)
    documents = {
        1: Document(Kind.FILE, "/a.b c=1", "", "Python v3.11", ann),
        2: note("3.11", Person("", "mary.ann@x.org", Part.TO)),
        3: note("v2.3.11 and dev3.11"),
    }
    add(index, documents)
    assert list(found(index, 'type:"b c=1"')) == list(found(index, "from:@x.org")) == [1]
    assert found(index, "type:b") == {}
    assert list(found(index, "to:ann@x.org", documents)) == [1]
    assert list(found(index, "3.11", documents)) == [1, 2]


def test_an_empty_index_and_an_empty_batch(index):
    add(index, {})
    assert [found(index, query) for query in ("firn", "fi*", '"ice core"', "-firn")] == [{}] * 4


def test_a_reader_sees_another_writer_also_when_that_changes_the_engine(index):
    reader, [other] = Index(index._folder), set(ENGINES) - {index.name}
    add(index, {1: note("firn")})
    assert list(found(reader, "firn")) == [1]
    with tempfile.TemporaryDirectory() as staging:
        late = index.add({3: note("firn")}, Path(staging))
        index.reset(other)
        index.commit(late)
    add(index, {2: note("firn")})
    assert (reader.name, list(found(reader, "firn"))) == (other, [2])


def test_damage_to_any_file_is_noticed_or_harmless(index):
    add(index, {1: note("firn core"), 2: note("firn")})
    expected, noticed = found(index, "firn"), 0
    for path in list(index._folder.iterdir()):
        sound = path.read_bytes()
        for damaged in (None, b"", sound[:-9], sound.translate(bytes(range(255, -1, -1)))):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            try:
                assert found(Index(index._folder), "firn") == expected
            except DamagedIndexError:
                noticed += 1
            path.write_bytes(sound)
    assert noticed >= 24


_CRASH = """
import os, sys
from pathlib import Path
from penchant_filters.search.index import Index
from penchant_profiles.document import Document, Kind

index = Index(folder := Path(sys.argv[1]))
(staging := folder.parent / "staging").mkdir()
notes = {key: Document(Kind.FILE, "", "", "firn") for key in (1, 2)}
batch, steps = index.add(notes, staging), iter(range(int(sys.argv[2])))

def crash(event, arguments):
    if event in ("os.rename", "os.remove") and next(steps, None) is None:
        os._exit(9)

sys.addaudithook(crash)
index.commit(batch)
"""


@pytest.mark.parametrize("name", ENGINES)
def test_a_crash_in_a_commit_leaves_the_old_or_the_new(name):
    outcomes = []
    for steps in (2, 5, 8, 10):
        with empty(name) as index:
            add(index, {1: note("firn")})
            command = [sys.executable, "-c", _CRASH, index._folder, str(steps)]
            assert subprocess.run(command, check=False).returncode == 9
            outcomes.append(sorted(found(index, "firn")))
            index.remove([1, 2])
            assert max(len(path.name) for path in index._folder.glob("[!.]*")) < 16
    assert outcomes[0] == [1] and outcomes[-1] == [1, 2] and outcomes == sorted(outcomes)


@pytest.mark.parametrize("name", ENGINES)
def test_a_deleted_documents_words_are_wiped(penchant, notes, name):
    def is_in_a_dictionary():  # tantivy's is compressed, so its bytes would tell nothing
        with penchant.home() as home:
            return bool(home.index.vocabulary(["en:zqx", "~zqx"], []))

    write(notes, {"gone.txt": "zqxjkings firn", "kept.txt": "tarn"})
    penchant("sync")
    choose(penchant, name)
    penchant("sync")
    holding = {path.name for path in penchant.folder.rglob("index/*.*") if len(path.stem) > 16}
    assert is_in_a_dictionary()
    (notes / "gone.txt").unlink()
    penchant("sync")
    assert not is_in_a_dictionary() and not penchant.files_holding("zqxjk")
    if name == "tantivy":  # it was rebuilt as one segment
        assert holding.isdisjoint(path.name for path in penchant.folder.rglob("index/*"))
    assert penchant.found("tarn") == ["kept.txt"]


def test_an_open_home_follows_the_setting_and_gives_the_same_pages(penchant, notes):
    queries = ["core", "firn -glacier", '"firn core"', "gla*", "fiirn"]
    with Penchant() as opened:
        before = [opened.search(query, plain=True) for query in queries]
        assert [bool(page.hits) for page in before] == [True] * 4 + [False]
        for name in reversed(ENGINES):
            choose(penchant, name)
            assert [opened.search(query, plain=True) for query in queries] == before
            assert engine_of(penchant) == [name]


def test_the_daemon_follows_the_setting_and_no_search_is_partial(penchant, notes):
    with penchant.daemon(), Penchant() as opened:
        choose(penchant, "tantivy")
        eventually(lambda: engine_of(penchant) == ["tantivy"])
        assert opened.search("core").total == 40
        write(notes, {"new.txt": "tarn"})
        eventually(lambda: opened.search("tarn").hits)
        choose(penchant, "whoosh")
        assert [opened.search("core").total for _ in range(20)] == [40] * 20
        assert engine_of(penchant) == ["whoosh"]


def test_a_missing_extra_is_named_and_loses_nothing(penchant, notes, monkeypatch):
    monkeypatch.setitem(sys.modules, "tantivy", None)
    choose(penchant, "tantivy")
    advice = 'pip install ".[tantivy]"'
    assert advice in penchant("search", "core", status=1).stderr
    assert advice in penchant.json("doctor", status=1)[1]["detail"]
    with Penchant() as opened, pytest.raises(PenchantError, match="not installed"):
        opened.search("core")
    write(notes, {"new.txt": "tarn"})
    penchant("sync")
    with penchant.home() as home:
        assert (home.index.name, len(home.index.keys())) == ("whoosh", 41)
    shutil.rmtree(penchant.folder / "cache")
    penchant("sync")
    assert engine_of(penchant) == ["whoosh"]


def test_going_back_needs_no_tantivy(penchant, notes, monkeypatch):
    choose(penchant, "tantivy")
    penchant("sync")
    monkeypatch.setitem(sys.modules, "tantivy", None)
    choose(penchant, "whoosh")
    assert len(penchant.found("core", "--limit", 99)) == 40


def test_doctor_suggests_tantivy_for_a_large_index(penchant, notes, monkeypatch):
    def advice():
        return [row["detail"] for row in penchant.json("doctor") if row["check"] == "engine"]

    assert not advice()
    monkeypatch.setattr(doctor, "LARGE_INDEX", 39)
    assert 'search.engine to "tantivy"' in advice()[0]
    choose(penchant, "tantivy")
    assert not advice()
