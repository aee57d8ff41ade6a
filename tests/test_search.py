import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import index as whoosh_index
from whoosh.query import And, Term

from penchant_filters.search.index import Index
from penchant_filters.search.query import Query, parse_query
from penchant_filters.search.segments import write_segment
from penchant_filters.search.snippets import snippet
from tests.samples import GLACIERS, mail, write


@pytest.fixture
def library(penchant, tmp_path):
    """One file fits the user and is the worst match for "core" of 150."""
    files = {f"cpu{n}.txt": f"Core core core: processor benchmark {n}" for n in range(149)}
    files["ice.txt"] = f"{GLACIERS} " * 3 + "We drilled a core."
    penchant("source", "add", "folder", write(tmp_path / "library", files), "--use", "search")
    penchant.add("folder", write(tmp_path / "mine", {"a.txt": GLACIERS}), "--use", "profile")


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


def test_words_are_found_whatever_their_case_accents_ending_or_script(penchant, tmp_path):
    files = {
        "de.txt": "Die Häuser sind nicht an der Straße und haben auch Gärten",
        "fr.txt": "Nous avons les données qui sont dans un café",
        "zh.txt": "我们研究冰川融化的速度",
        "ja.txt": "東京で氷河の研究をしています",
        "ru.txt": "Мы изучаем ледники и не только",
        "hi.txt": "हिमनद पिघल रहे हैं",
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
    assert "The ice sheets melted." in shown
    assert shown[0] == shown[-1] == "…"


@pytest.mark.parametrize("pattern", ["*.toc", "*.seg", "vectors.db", "arrays.bin", "summary.json"])
def test_a_damaged_cache_is_rebuilt(penchant, library, pattern):
    before = penchant.json("search", "core")
    [path, *_] = penchant.folder.rglob(pattern)
    path.write_bytes(b"damaged " * 20)
    penchant("sync")
    assert penchant.json("search", "core") == before


def test_a_search_rebuilds_deleted_caches(penchant, library):
    before = penchant.json("search", "core")
    shutil.rmtree(penchant.folder / "cache")
    assert penchant.json("search", "core") == before


def test_bulk_indexing_and_many_small_updates_keep_few_segments(penchant, tmp_path):
    folder = write(tmp_path / "files", {f"{n}.txt": f"firn {n}" for n in range(700)})
    penchant.add("folder", folder, "--use", "search")
    for number in range(700, 709):
        write(folder, {f"{number}.txt": "firn"})
        penchant("sync")
    assert len(set(penchant.found("firn", "--limit", 1000))) == 709
    assert len(list(penchant.folder.rglob("*.seg"))) <= 4


keys = st.sets(st.integers(1, 12), min_size=1)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), keys), min_size=1, max_size=6))
def test_the_index_agrees_with_a_set_and_with_whooshs_own_searcher(steps):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        index, expected = Index(folder / "index"), set()
        index.reset()
        for is_addition, some in steps:
            if is_addition:
                counts = [(key, {"all": key, f"mod{key % 2}": 1}) for key in sorted(some)]
                index.add(write_segment(folder, counts), folder)
            else:
                index.remove(some)
            expected = expected | some if is_addition else expected - some
        assert sorted(index.keys()) == sorted(expected)
        matches = index.matches(Query({"a": frozenset({"all"}), "b": frozenset({"mod1"})}, 2))
        with whoosh_index.open_dir(str(folder / "index")).searcher() as searcher:
            hits = searcher.search(And([Term("text", "all"), Term("text", "mod1")]), limit=None)
            theirs = sorted(hit["key"] for hit in hits)
        assert sorted(matches.keys) == theirs == sorted(key for key in expected if key % 2)
        index.close()
