import dataclasses
import email
import email.policy
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from whoosh import fields, index

import penchant as package
from penchant import Penchant, PenchantError
from penchant.operations.search import searching
from tests.plugged import DULL, ICY, profiled  # noqa: F401
from tests.samples import dull, interesting, mbox, write

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture
def app(profiled):  # noqa: F811
    write(Path(), {"plain.txt": "Report: weekly timesheet late, desk, heating, lunch, holiday."})
    profiled.add("folder", Path.cwd(), "--use", "search")
    with Penchant() as opened:
        yield opened


def names(page):
    return [Path(hit.id).name for hit in page.hits]


def test_the_api_is_imported_by_its_first_use():
    code = "import sys, penchant; print({'numpy', 'penchant.api'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__
    assert not hasattr(package, "Home")


def test_search_gives_what_the_command_does(app, penchant):
    for plain in (False, True):
        page = app.search("report", plain=plain)
        rows = penchant.json("search", "report", *["--plain"] * plain)
        assert [hit.id for hit in page.hits] == [row["id"] for row in rows]
        assert (page.total, page.suggestion) == (3, None)
    assert names(app.search("report"))[0] == "icy.txt"
    assert {reason.kind for hit in page.hits for reason in hit.reasons} == {"query"}
    second = app.search("report", plain=True, limit=1, offset=1)
    assert (second.hits, second.total) == (page.hits[1:2], 3)
    assert app.search("report", offset=3).hits == ()


def test_a_hit_is_plain_data_with_highlights_and_reasons(app):
    page = app.search("glaciers", profile="mine")
    (hit,) = page.hits
    assert [hit.snippet[start:end] for start, end in hit.snippet_highlights] == ["glacier"]
    assert hit.written.timestamp() == pytest.approx(Path("icy.txt").stat().st_mtime, abs=1)
    assert ("profile", ("mine",)) in {(one.kind, one.sources) for one in hit.reasons}
    assert dataclasses.asdict(page)["hits"][0]["sources"] == ("work",)
    assert pickle.loads(pickle.dumps(page)) == page


def test_a_misspelt_query_gets_a_suggestion(app):
    page = app.search("meltwatter")
    assert (page.hits, page.total, page.suggestion) == ((), 0, "meltwater")


def test_opening_is_noted_for_the_hit_even_if_it_has_moved(app, penchant, monkeypatch):
    page = app.search("report", plain=True)
    Path(page.hits[0].id).unlink()
    penchant("sync")
    noted, note = [], searching.Results.note_opened
    monkeypatch.setattr(
        searching.Results, "note_opened", lambda *given: (noted.append(given[1]), note(*given))
    )
    for hit in page.hits[:2]:
        app.note_opened(page, hit)
    assert [(hit.rank, hit.document.id) for hit in noted] == [(1, page.hits[1].id)]


def test_an_open_home_sees_syncs_and_settings(app, penchant):
    assert not app.search("moraine").hits
    write(Path(), {"new.txt": "A moraine."})
    penchant("sync")
    assert names(app.search("moraine")) == ["new.txt"]

    assert app.rerank([DULL, ICY], ranked=False)[0].item == ICY
    settled = penchant.config.read_text()
    penchant.config.write_text("nonsense")
    for _ in range(2):
        with pytest.raises(PenchantError, match="not valid TOML"):
            app.search("report")
    penchant.config.write_text(settled + "\n[search]\npersonal_weight = 0\n")
    assert app.rerank([DULL, ICY], ranked=False)[0].item == DULL


def test_an_open_home_survives_being_made_anew(app, penchant, tmp_path):
    assert app.search("report").hits
    shutil.rmtree(penchant.folder)
    with pytest.raises(PenchantError, match="penchant init"):
        app.search("report")
    penchant("init")
    penchant.add("folder", write(tmp_path / "later", {"later.txt": "A report."}))
    assert names(app.search("report")) == ["later.txt"]


def test_threads_share_a_home_while_it_is_synced(app, penchant):
    def ask(_):
        best = app.rerank([DULL, ICY], ranked=False)[0].item
        return names(app.search("meltwater")), best, app.score_text(ICY).reasons != ()

    write(Path(), {f"{number}.txt": f"Agenda {number}" for number in range(20)})
    with (
        subprocess.Popen([sys.executable, "-m", "penchant", "sync"]) as sync,
        ThreadPoolExecutor(4) as pool,
    ):
        while sync.poll() is None:
            assert list(pool.map(ask, range(8))) == [(["icy.txt"], ICY, True)] * 8
    assert app.search("agenda").total == 20


def test_a_message_scores_the_same_in_every_form(app, penchant):
    raw = interesting("Névé").replace(b"ice sheet", "ice sheet é".encode())
    write(Path(), {"one.eml": raw, "1700000000.host:2,S": raw})
    score = app.score_message(raw)
    assert score.value == pytest.approx(penchant.json("score", "one.eml")[0]["score"])
    assert score.value > app.score_message(dull("Desk")).value
    for message in (
        raw.decode(),
        email.message_from_bytes(raw),
        email.message_from_string(raw.decode()),
        email.message_from_bytes(raw, policy=email.policy.default),
    ):
        assert app.score_message(message) == score
    assert app.score_file("one.eml") == app.score_file("1700000000.host:2,S") == [score]


def test_texts_and_files_are_scored(app):
    write(Path(), {"model.py": ICY})
    icy = app.score_text(ICY, learning=False).value
    assert icy > app.score_text(DULL, learning=False).value
    for name in ("icy.txt", "model.py"):
        assert [one.value for one in app.score_file(name, learning=False)] == [icy]
    box = mbox(Path("Inbox"), [dull("First"), interesting("Second")])
    assert [one.title for one in app.score_file(box)] == ["First", "Second"]
    assert not app.score_text("").reasons + app.score_text("\udcff").reasons


def test_rerank_weighs_the_callers_relevance(app):
    def order(items, **options):
        return [one.input_rank for one in app.rerank(items, **options)]

    texts = [DULL, f"{DULL} Desk.", ICY, f"{DULL} Lunch."]
    assert order(texts) == [3, 1, 2, 4]
    assert order(texts, query="parking badge report") == [1, 2, 3, 4]
    scores = dict(zip(texts, [-3, -9, -90, 50], strict=True))
    assert order(texts, score=scores.get, query="parking badge") == [4, 1, 2, 3]
    assert order(["", DULL, ICY], ranked=False) == [3, 2, 1]
    assert order(texts, text=lambda one: None, title=str, limit=1) == [3]
    best = app.rerank(iter(texts), explain=True)[0]
    assert any("meltwater" in reason.term for reason in best.reasons)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.sampled_from([ICY, DULL, None]) | st.text(), max_size=8), st.text(max_size=20))
def test_rerank_returns_every_item_and_leaves_the_textless_in_place(app, texts, query):
    ranked = app.rerank(enumerate(texts, 1), lambda item: item[1], query=query)
    assert sorted(one.item[0] for one in ranked) == list(range(1, len(texts) + 1))
    for rank, one in enumerate(ranked, 1):
        assert one.input_rank == one.item[0]
        assert one.item[1] is not None or (one.input_rank, one.score) == (rank, None)


def test_failures_are_penchant_errors_that_name_the_cause(app, tmp_path):
    write(Path(), {"broken.pdf": "no"})
    for cause, call in {
        "penchant init": lambda: Penchant(tmp_path / "nowhere"),
        "did you mean 'mine'": lambda: app.rerank([], profile="mien"),
        "offset must be": lambda: app.search("report", offset=-1),
        "item 2 is not a finite": lambda: app.rerank("ab", score={"a": 1}.get),
        "not a mail message": lambda: app.score_message(b"Hello"),
        "gone.txt: No such file": lambda: app.score_file("gone.txt"),
        "broken.pdf: ": lambda: app.score_file("broken.pdf"),
        "no Whoosh index": lambda: app.search_whoosh(".", "report"),
        "has been closed": lambda: (app.close(), app.search("report")),
    }.items():
        with pytest.raises(PenchantError, match=cause):
            call()
    assert not (tmp_path / "nowhere").exists()


def test_without_a_profile_the_order_stays(penchant, monkeypatch):
    monkeypatch.delenv("PENCHANT_HOME")
    with Penchant(penchant.folder) as app:
        assert [one.item for one in app.rerank([DULL, ICY])] == [DULL, ICY]
        with pytest.raises(PenchantError, match="no profile yet"):
            app.score_text(ICY)


def test_the_examples_in_the_docs_run(app, capsys):
    Path("indexdir").mkdir()
    schema = fields.Schema(title=fields.TEXT(stored=True), content=fields.TEXT)
    with index.create_in("indexdir", schema).writer() as writer:
        writer.add_document(title="Ice", content=ICY)
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text("utf-8"), re.S)
    shown = ["1 icy.txt", "<b>glacier</b>", "calving", "['Field report', 'C", "Ice was 1 of 1"]
    for example, expected in zip(examples, shown, strict=True):
        exec(example, {})
        assert expected in capsys.readouterr().out
