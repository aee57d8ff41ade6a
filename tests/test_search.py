import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import index as whoosh_index
from whoosh.query import And, Term

from penchant import Penchant
from penchant.operations import jobs
from penchant.operations.keeper import Keeper
from penchant_filters.search.index import Index
from penchant_filters.search.parsing import parse_query
from penchant_filters.search.snippets import snippet
from penchant_profiles.document import Document, Kind
from tests.conftest import eventually
from tests.samples import GLACIERS, mail, write


@pytest.fixture
def library(penchant, tmp_path):
    """One file fits the user and is the worst match for "core" of 150."""
    files = {f"cpu{n}.txt": f"Core core core: processor benchmark {n}" for n in range(149)}
    files["ice.txt"] = f"{GLACIERS} " * 3 + "We drilled a core."
    penchant("source", "add", "folder", write(tmp_path / "library", files), "--use", "search")
    penchant.add("folder", write(tmp_path / "mine", {"a.txt": GLACIERS}), "--use", "profile")


def segments(penchant):
    """The file of each with its postings."""
    return [path for path in penchant.folder.rglob("index/*") if path.suffix in (".seg", ".idx")]


def test_every_match_is_reranked_and_explained(penchant, library):
    assert penchant.found("core", "--plain", "--limit", 200)[-1] == "ice.txt"
    hit = penchant.json("search", "core")[0]
    assert hit["title"] == "ice.txt"
    assert "We drilled a core." in hit["snippet"]
    query, *personal = hit["reasons"]
    assert (query["kind"], query["term"]) == ("query", "core")
    assert personal and all(
        one["term"] in GLACIERS and one["sources"] == ["mine"] for one in personal
    )
    assert len(penchant.json("search", "core", "--plain")[0]["reasons"]) == 1


def test_each_source_has_its_own_ranking(penchant, library, tmp_path):
    penchant.add("folder", write(tmp_path / "job", {"a.txt": "processor"}), "--use", "profile")
    assert penchant.found("core", "--profile", "mine")[0] == "ice.txt"
    assert penchant.found("core", "--profile", "job")[0].startswith("cpu")
    assert "did you mean 'mine'" in penchant("search", "core", "--profile", "mien", status=1).stderr


@pytest.mark.usefixtures("each_engine")
def test_words_are_found_whatever_their_case_accents_ending_or_script(penchant, tmp_path):
    files = {
        "de.txt": "Die Häuser sind nicht an der Straße und haben auch Gärten",
        "fr.txt": "Nous avons les données qui sont dans un café",
        "zh.txt": "我们研究冰川融化的速度",
        "ja.txt": "東京で氷河の研究をしています",
        "ru.txt": "Мы изучаем ледники и не только",
        "hi.txt": "हिमनद पिघल रहे हैं",
        "he.txt": "שָׁלוֹם gla\u200dcis, g++17",
        "en.txt": "The Who played corn songs in C++ with foo_bar",
        "from.eml": mail("Minutes", sender="Zoë Quist <zq@example.net>"),
    }
    penchant.add("folder", write(tmp_path / "files", files))
    expected = {
        "de.txt": ["haus", "HAUSER", "strasse", "die Gärten"],
        "fr.txt": ["cafe", "donnee"],
        "zh.txt": ["冰川", "冰川融化", "川"],
        "ja.txt": ["氷河", "東京 研究"],
        "ru.txt": ["ледник"],
        "he.txt": ["שלום", "glacis", "g++"],
        "hi.txt": ["हिमनद"],
        "en.txt": ["playing", "the who", "c++", 'foo_bar "song', "en.txt"],
        "Minutes": ["zoe", "zq@example.net"],
    }
    for title, queries in expected.items():
        assert {query: penchant.found(query) for query in queries} == {q: [title] for q in queries}
    assert [penchant.found(query) for query in ("corner", "corn cafe", "c#", "*", "")] == [[]] * 5


def test_a_snippet_shows_the_words_together():
    text = "Ice alone. " + "Filler words go here. " * 50 + "The ice sheets melted. " + "More. " * 50
    shown = snippet(text, parse_query("melting ice"))
    assert "The ice sheets melted." in shown.text
    assert shown.text[0] == shown.text[-1] == "…"
    assert [shown.text[start:end] for start, end in shown.spans] == ["ice", "melted"]


@pytest.mark.parametrize("word", ["C++", "C#", "GPU", "加速"])
def test_a_highlight_is_the_word_itself(word):
    text, spans = snippet("C, C++ or C#: 使用GPU加速", parse_query(word))
    assert [text[start:end] for start, end in spans] == [word]


def test_explain_tells_what_moved_and_the_signals_add_up(penchant, library):
    hit = penchant.json("search", "core", "--explain")[0]
    assert (hit["rank"], hit["plain_rank"]) == (1, 150)
    assert sum(hit["signals"].values()) == pytest.approx(hit["score"])
    assert "up from 150" in penchant("search", "core", "--explain").stdout


def test_pages_follow_on_from_each_other(penchant, library):
    pages = [penchant.found("core", "--limit", 60, "--page", page) for page in (1, 2, 3, 4)]
    assert [title for page in pages for title in page] == penchant.found("core", "--limit", 999)
    assert "11 to 20 of 150. --page 3" in penchant("search", "core", "--page", 2).stderr
    assert "no page 99" in penchant("search", "core", "--page", 99).stderr


def test_a_page_past_a_common_phrase_is_not_called_no_match(penchant, tmp_path):
    files = {f"{number}.txt": "ice core" for number in range(210)}
    penchant.add("folder", write(tmp_path / "files", files), "--use", "search")
    assert "has 210 hits" in penchant("search", '"ice core"', "--page", 99).stderr


@pytest.mark.usefixtures("each_engine")
def test_a_thread_is_one_hit_even_if_its_mail_names_only_parents(penchant, tmp_path):
    files = {"other.eml": mail("Serac", "firn")}
    for number in range(4):
        parent = {"In_Reply_To": f"<{number - 1}@x>"} if number else {}
        text = "firn " * (1 + (number == 2)) + f"reply{number}"
        files[f"{number}.eml"] = mail("Plan", text, message_id=f"<{number}@x>", **parent)
    penchant.add("mail", write(tmp_path / "box", files))
    hits = penchant.json("search", "firn")
    assert [(hit["id"], hit["messages"]) for hit in hits if hit["title"] == "Plan"] == [
        ("<2@x>", 4)
    ]
    assert len(hits) == 2
    assert penchant.json("search", '"firn reply3"')[0]["messages"] == 1


def test_opening_a_file_starts_its_program_and_mail_is_shown_as_text(
    penchant, tmp_path, monkeypatch
):
    opener = write(tmp_path, {"bin/xdg-open": '#!/bin/sh\necho "$@" > "$0.said"'}) / "bin/xdg-open"
    opener.chmod(0o700)
    monkeypatch.setenv("PATH", str(opener.parent), prepend=":")
    monkeypatch.setenv("DISPLAY", ":0")
    files = {"a $(b).txt": "firn", "c.eml": mail("Minutes", "serac \x1b[2J")}
    penchant.add("folder", write(tmp_path / "notes", files))
    penchant("search", "firn", "--open", 1)
    said = opener.with_suffix(".said")
    eventually(lambda: said.exists() and said.read_text() == f"{tmp_path}/notes/a $(b).txt\n")
    shown = penchant("search", "serac", "--open", 1).stdout
    assert "serac" in shown and "\x1b" not in shown
    assert "no hit 2" in penchant("search", "serac", "--open", 2, status=1).stderr


@pytest.mark.parametrize(
    "pattern", ["segments.json", "*.seg", "vectors.db", "arrays.bin", "summary.json"]
)
def test_a_damaged_cache_is_rebuilt(penchant, library, pattern):
    before = penchant.json("search", "core")
    [path, *_] = penchant.folder.rglob(pattern)
    path.write_bytes(b"damaged " * 20)
    penchant("sync")
    assert penchant.json("search", "core") == before


@pytest.mark.parametrize("is_rot", [False, True])
def test_a_changed_term_in_a_segment_is_noticed(penchant, library, is_rot):
    path = max(penchant.folder.rglob("*.seg"), key=lambda one: one.stat().st_size)
    with Penchant() as opened:
        assert opened.search("core").total == 150
        times = path.stat().st_atime_ns, path.stat().st_mtime_ns
        path.write_bytes(path.read_bytes().replace(b"en:core", b"en:cord"))
        if is_rot:  # which leaves no trace but in the bytes
            os.utime(path, ns=times)
            penchant("sync")
        assert opened.search("core").total == 150


def test_a_search_waits_for_a_second_one_that_rebuilds_too(penchant, library, monkeypatch):
    def overtaken(home, job):
        monkeypatch.setattr(jobs, "request", request)
        request(home, job)
        Keeper(home).indexer.start_again()

    request = jobs.request
    monkeypatch.setattr(jobs, "request", overtaken)
    shutil.rmtree(next(penchant.folder.rglob("index")))
    assert len(penchant.found("core")) == 10


@pytest.mark.usefixtures("each_engine")
def test_a_search_rebuilds_deleted_caches(penchant, library):
    before = penchant.json("search", "core")
    shutil.rmtree(penchant.folder / "cache")
    assert penchant.json("search", "core") == before


@pytest.mark.usefixtures("each_engine")
def test_the_caches_can_be_deleted_under_an_open_home_or_the_daemon(penchant, library, tmp_path):
    with Penchant() as opened, ThreadPoolExecutor() as pool:
        before = opened.search("core")
        shutil.rmtree(penchant.folder / "cache")
        assert [page.total for page in pool.map(opened.search, ["core"] * 3)] == [150] * 3
        assert opened.search("core") == before
    with penchant.daemon():
        penchant("sync")
        (penchant.folder / "cache").rename(tmp_path / "trash")
        write(tmp_path / "library", {"new.txt": "tarn"})
        eventually(lambda: penchant.found("tarn"))
        eventually(lambda: penchant.found("core")[0] == "ice.txt")


@pytest.mark.usefixtures("each_engine")
def test_searches_stay_right_while_the_daemon_writes_and_rebuilds(penchant, library, tmp_path):
    def ids(query):
        return {hit["id"] for hit in penchant.json("search", query, "--plain", "--limit", 999)}

    before = ids("core")
    with penchant.daemon():
        for number in range(12):
            write(tmp_path / "library", {f"new{number}.txt": f"moraine{number}x tarn"})
            if number == 4:
                shutil.rmtree(next(penchant.folder.rglob("index")))
            if number == 8:
                max(segments(penchant), key=lambda one: one.stat().st_size).unlink()
            eventually(lambda n=number: ids("core") != before or ids(f"moraine{n}x"))
            assert ids("core") == before
        assert len(ids("tarn")) == 12


@pytest.mark.usefixtures("each_engine")
def test_bulk_indexing_and_many_small_updates_keep_few_segments(penchant, tmp_path):
    folder = write(tmp_path / "files", {f"{n}.txt": f"firn {n}" for n in range(700)})
    penchant.add("folder", folder, "--use", "search")
    for number in range(700, 709):
        write(folder, {f"{number}.txt": "firn"})
        penchant("sync")
    assert len(set(penchant.found("firn", "--limit", 1000))) == 709
    assert 0 < len(segments(penchant)) <= 4


keys = st.sets(st.integers(1, 12), min_size=1)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), keys), min_size=1, max_size=6))
def test_the_index_agrees_with_a_set_and_with_whooshs_own_searcher(steps):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        index, expected = Index(folder / "index"), set()
        index.reset("whoosh")
        for is_addition, some in steps:
            if is_addition:
                notes = {key: f"firn {'serac' * (key % 2)}" for key in sorted(some)}
                files = {key: Document(Kind.FILE, "", "", text) for key, text in notes.items()}
                index.commit(index.add(files, folder))
            else:
                index.remove(some)
            expected = expected | some if is_addition else expected - some
        assert sorted(index.keys()) == sorted(expected)
        matches = index.matches(parse_query("firn serac"))
        with whoosh_index.open_dir(str(folder / "index")).searcher() as searcher:
            hits = searcher.search(
                And([Term("text", "en:firn"), Term("text", "en:serac")]), limit=None
            )
            theirs = sorted(hit["key"] for hit in hits)
        assert sorted(matches.keys) == theirs == sorted(key for key in expected if key % 2)
        index.close()
