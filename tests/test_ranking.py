import sqlite3
import subprocess
import sys
from random import Random
from string import ascii_lowercase

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from penchant.config.editing import editing
from penchant.operations.models.fitting import Fitter
from penchant.operations.search import ranking
from penchant.operations.search.ranking import rank_documents
from penchant.operations.search.searching import search
from penchant.store.database import Database
from penchant.store.documents import Documents
from penchant.store.schema import MIGRATIONS
from penchant.store.store import Store
from penchant_filters.search.rerank import recency
from penchant_filters.search.signals import DEFAULT_WEIGHTS, Page, Signal
from penchant_filters.search.weights import learn_weights
from tests.conftest import eventually
from tests.samples import DAY, GLACIERS, mail, mbox, note, write

BREAD = "Sourdough starter ferments the rye flour overnight before the loaf is baked."


@pytest.fixture
def library(penchant, tmp_path):
    """For "core", the processors match best. The user writes about glaciers."""
    files = {f"cpu{n}.txt": f"Core core core: processor benchmark {n}" for n in range(20)}
    files |= {"ice.txt": f"{GLACIERS} We drilled a core.", "apple.txt": f"{BREAD} Core a quince."}
    files |= {"loaf.txt": f"{BREAD} A recipe.", "soup.txt": "Recipe: a recipe for leek soup."}
    penchant("source", "add", "folder", write(tmp_path / "library", files), "--use", "search")
    penchant.add("folder", write(tmp_path / "mine", {"a.txt": GLACIERS}), "--use", "profile")
    return tmp_path / "library"


def click(penchant, query, title):
    rank = penchant.found(query, "--limit", 100).index(title) + 1
    assert penchant.found(query, "--open", rank) == [title]


def signals(penchant, title, *arguments):
    hits = penchant.json("search", *arguments, "--limit", 100)
    return next(hit["signals"] for hit in hits if hit["title"] == title)


def clicks(penchant):
    with penchant.home() as home:
        return home.store.database.execute("SELECT key, query FROM clicks").fetchall()


def test_a_document_of_ones_own_is_judged_by_the_others(penchant, tmp_path):
    mine = {"ice1.txt": GLACIERS, "ice2.txt": f"{GLACIERS} A note.", "odd.txt": f"{BREAD} A note."}
    theirs = {"calving.txt": "A note: the calving front retreats.", "cpu.txt": "A note on caches."}
    penchant("source", "add", "folder", write(tmp_path / "theirs", theirs), "--use", "search")
    penchant.add("folder", write(tmp_path / "mine", mine))
    own, fitting, unique = (
        signals(penchant, title, "note")["profile"]
        for title in ("ice2.txt", "calving.txt", "odd.txt")
    )
    assert own > fitting > unique


def test_stored_later_and_foreign_documents_are_on_one_scale(penchant, library, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"own.txt": "The core of the ice sheet."}))
    click(penchant, "recipe", "loaf.txt")
    penchant("sync")
    with penchant.home() as home:
        stored = search(home, "core")
        documents = [one for _, one in home.store.documents.read(stored.matches.keys.tolist())]
        given = stored.query, documents, stored.matches.scores, None
        assert rank_documents(home, *given).scores == pytest.approx(stored.ranking.scores, abs=1e-5)
        unstored = [one if "own" in one.id else replace(one, id="other") for one in documents]
        foreign = rank_documents(home, stored.query, unstored, stored.matches.scores, None)
        assert foreign.scores == pytest.approx(stored.ranking.scores, abs=1e-5)
        assert np.isnan(home.snapshots.current().personal_scores("blend", np.array([10**6])))


def test_an_opened_result_comes_back_first_for_that_query(penchant, library):
    plain = penchant.found("core", "--plain", "--limit", 100)
    assert "apple.txt" not in penchant.found("core")
    for _ in range(2):
        click(penchant, "core", "apple.txt")
    [hit] = [one for one in penchant.json("search", "CORES") if one["title"] == "apple.txt"]
    assert hit["rank"] <= 2
    assert [one["term"] for one in hit["reasons"] if one["kind"] == "learned"] == [
        "you opened it for this query"
    ]
    elsewhere = signals(penchant, "apple.txt", "sourdough")
    assert elsewhere["opened"] > 0 and "opened for query" not in elsewhere
    assert penchant.found("core", "--plain", "--limit", 100) == plain
    with editing(penchant.config) as config:
        config["search"] = {"personal_weight": 0}
    assert penchant.found("core", "--limit", 100) == plain


def test_opened_results_pull_similar_ones_up_until_forgotten(penchant, library):
    terms, before = penchant.terms(), signals(penchant, "apple.txt", "core")
    click(penchant, "recipe", "loaf.txt")
    penchant("sync")
    assert signals(penchant, "apple.txt", "core")["like opened"] > 1
    for name in ("mine", "blend"):
        assert "like opened" not in signals(penchant, "apple.txt", "core", "--profile", name)
    assert penchant.terms() == terms
    with penchant.home() as home:
        home.store.clicks.forget()
    assert signals(penchant, "apple.txt", "core") == before


def test_the_daemon_refits_after_a_click(penchant, library):
    with penchant.daemon():
        penchant("sync")
        click(penchant, "recipe", "loaf.txt")
        eventually(lambda: "like opened" in signals(penchant, "apple.txt", "core"))


def test_a_liking_for_recent_results_is_learned_without_a_sync(penchant, tmp_path):
    """The older a message, the better it matches. There is no profile."""
    topics = [f"topic{letter}x" for letter in ascii_lowercase]
    raws = [
        mail(f"{topic} {age}", f"{topic} " * age + "and other matters " * 9, age=100 * age * DAY)
        for topic in [*topics, "voucher"]
        for age in range(6)
    ]
    penchant.add("mail", mbox(tmp_path / "box.mbox", raws))
    assert penchant.found("voucher")[0] == "voucher 5"
    for topic in topics:
        click(penchant, topic, f"{topic} 0")
    assert penchant.found("voucher")[0] == "voucher 0"
    assert penchant.found("voucher", "--plain")[0] == "voucher 5"
    assert penchant.found("voucher other matters")[0] != "voucher 0"


def test_clicks_hold_no_words_follow_an_edit_and_end_with_the_file(penchant, library):
    click(penchant, "quince OR xylophone", "apple.txt")
    assert penchant.files_holding("xylophone") == []
    write(library, {"apple.txt": "Peel a quince."})
    penchant("sync")
    assert signals(penchant, "apple.txt", "xylophone OR quince")["opened for query"] >= 3
    with penchant.home() as home:
        [row] = home.store.clicks.rows()
    assert (row.document, row.rank) == (str(library / "apple.txt"), 1)
    (library / "apple.txt").unlink()
    penchant("sync")
    assert clicks(penchant) == [(None, None)]
    assert penchant.files_holding("quince") == []
    with penchant.home() as home:
        assert home.snapshots.current().summary.opened == 0


def test_a_search_that_has_learned_imports_no_heavy_library(penchant, library):
    program = """if True:
        import sys
        from penchant.cli.main import cli
        for options in (["--open", "2"], []):
            cli(["search", "core", "--json", *options], standalone_mode=False)
        assert not {"sklearn", "scipy"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)
    assert len(clicks(penchant)) == 1


def test_a_database_of_the_first_format_gains_clicks(tmp_path):
    old = Database(tmp_path / "old.db", MIGRATIONS[:1])
    key = Documents(old).add(note(GLACIERS), 0)
    with pytest.raises(sqlite3.OperationalError):
        old.execute("SELECT * FROM clicks")
    store = Store(tmp_path / "old.db")
    for one in (key, key + 1):
        store.clicks.add(one, None, Page([1], {}), DEFAULT_WEIGHTS, 5)
    assert store.clicks.opened() == {key: 5}
    assert dict(store.documents.read([key]))[key].text == GLACIERS


def browsed(appeal, count):
    """Pages in the default order, where rank r is looked at with probability 1/r."""
    chance, names = Random(0), (Signal.QUERY, Signal.PROFILE, Signal.RECENCY)
    for _ in range(count):
        hits = [[chance.gauss(0, 1) for _ in names] for _ in range(10)]
        hits.sort(key=lambda hit: -hit[0] - DEFAULT_WEIGHTS[Signal.PROFILE] * hit[1])
        [first] = chance.choices(range(10), [appeal(*hit) / r for r, hit in enumerate(hits, 1)])
        order = [first, *(place for place in range(10) if place != first)]
        values = zip(*(hits[place] for place in order), strict=True)
        yield Page([place + 1 for place in order], dict(zip(names, values, strict=True)))


def test_position_alone_teaches_nothing_and_content_does():
    assert learn_weights(list(browsed(lambda *hit: 1, 500))) == pytest.approx(
        DEFAULT_WEIGHTS, rel=0.1, abs=0.1
    )
    literal = learn_weights(list(browsed(lambda query, *_: np.exp(2 * query), 100)))
    assert literal[Signal.PROFILE] < 0.7


@given(st.lists(st.lists(st.floats(-500, 500), min_size=12, max_size=12), min_size=1, max_size=30))
def test_no_clicks_let_a_habit_decide_an_exact_look_up(rows):
    pages = [
        Page([10**6, 1], {signal: row[2 * n : 2 * n + 2] for n, signal in enumerate(Signal)})
        for row in rows
    ]
    weights = learn_weights(pages)
    assert weights.pop(Signal.QUERY) == 1 and weights.pop(Signal.OPENED_FOR_QUERY) >= 3
    assert sum(map(abs, weights.values())) / 3**2 < 1


def test_unknown_and_future_dates_are_neither_new_nor_old():
    now = 1000 * DAY
    new, old, unknown, future = recency(np.array([now, DAY, 0, 2 * now]), now)
    assert new > unknown == future == 0 > old


def test_far_ahead_of_the_model_only_the_best_new_matches_are_scored(
    penchant, library, monkeypatch
):
    monkeypatch.setattr(ranking, "_MAX_UNFITTED", 1)
    monkeypatch.setattr(Fitter, "fit_if_due", lambda self, may_wait: None)
    news = {"best.txt": f"Firn firn firn. {BREAD}", "weak.txt": f"Firn. {GLACIERS} {BREAD}"}
    write(library, news)
    penchant("sync")
    assert [hit["signals"]["profile"] for hit in penchant.json("search", "firn")] == [0, 0]
    monkeypatch.setattr(ranking, "_MAX_UNFITTED", 2)
    by_title = {hit["title"]: hit["signals"]["profile"] for hit in penchant.json("search", "firn")}
    assert by_title["weak.txt"] > by_title["best.txt"]


def test_a_long_hit_has_reasons_even_if_its_opening_has_none(penchant, library):
    write(library, {"long.txt": f"Tarn. {BREAD * 100} {GLACIERS}"})
    penchant("sync")
    [hit] = penchant.json("search", "tarn")
    terms = [one["term"] for one in hit["reasons"] if one["kind"] == "profile"]
    assert terms and all(term in GLACIERS.lower() for term in terms)
