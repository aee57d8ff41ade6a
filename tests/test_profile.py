import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import BigramAssocMeasures

from penchant_profiles.model import usage
from penchant_profiles.model.term_model import phraseness
from penchant_profiles.text.analyser import vector_of
from tests.samples import GLACIERS, ME, mail, mbox, note, write

WORDS = ["ice", "sheet", "radar", "firn", "of", "the", "melt,"]
texts = st.lists(st.lists(st.sampled_from(WORDS), max_size=30).map(" ".join), max_size=6)


def estimate(documents):
    return usage.estimate({key: vector_of(note(text)) for key, text in enumerate(documents)})


@given(texts, texts)
def test_word_probabilities_sum_to_one_alone_and_blended(first, second):
    parts = [estimate(first), estimate(second)]
    for model in [*parts, usage.blend([(parts[0], 1), (parts[1], 3)])]:
        assert model.probability[model.lengths == 1].sum() == pytest.approx(min(len(model.ids), 1))
        assert (model.ids[1:] > model.ids[:-1]).all()


def test_phraseness_is_probability_times_nltks_mutual_information():
    expected = 6 / 200 * BigramAssocMeasures.pmi(6, (10, 8), 200) * np.log(2)
    assert phraseness(np.array([6 / 200]), np.array([[10 / 200, 8 / 200]])) == pytest.approx(
        expected
    )


def test_past_the_budget_long_documents_are_cut_and_short_ones_are_not(monkeypatch):
    monkeypatch.setattr(usage, "MAX_SOURCE_WORDS", 30)
    model = estimate(["ice " * 100 + "radar", "sheet firn"])
    assert sorted(model.occurrences[model.lengths == 1]) == [1, 1, 27]


def test_terms_are_readable_and_phrases_need_to_recur(penchant, tmp_path):
    notes = {
        "a.txt": "Neural networks learn quickly. Few trust neural networks.",
        "b.txt": "We compare neural networks, and principal component analysis.",
        "c.txt": "With principal component analysis, or a neural network?",
    }
    penchant.add("folder", write(tmp_path / "notes", notes))
    ranked = list(penchant.terms())
    assert {"neural networks", "principal component analysis"} <= set(ranked[:7])
    assert ranked.index("learn quickly") > ranked.index("quickly")
    assert not {"compar", "princip", "neural network"} & set(ranked)


def test_a_short_cv_is_not_drowned_and_terms_know_their_sources(penchant, tmp_path):
    files = {
        f"{n}.txt": f"Ledger item{n}x and invoice reconciliation, {n}. Taxonomy."
        for n in range(400)
    }
    penchant("source", "add", "folder", write(tmp_path / "files", files))
    cv = "Lichen taxonomy in alpine meadows. I curate a lichen herbarium and survey bryophytes."
    penchant.add("folder", write(tmp_path / "cv", {"cv.txt": cv}))
    terms = penchant.terms()
    assert "lichen" in list(terms)[:8]
    assert terms["lichen"]["sources"] == ["cv"]
    assert set(terms["taxonomy"]["sources"]) == {"cv", "files"}
    assert "ledger" not in penchant.terms("--profile", "cv")


def test_one_huge_file_does_not_take_over(penchant, tmp_path):
    log = "".join(f"kernel segfault at module{n}x.\n" for n in range(5000))
    notes = {f"{n}.txt": f"{GLACIERS} Day {n}." for n in range(4)}
    penchant.add("folder", write(tmp_path / "notes", {"dump.txt": log, **notes}))
    terms = penchant.terms()
    assert terms["glacier"]["weight"] > 5 * terms["segfault"]["weight"]


def test_only_the_users_own_words_count(penchant, tmp_path):
    signature = "\n\nAnn Leeuwenhoek\nPolar Institute, Harbour Quay, Tromsdalen"
    topics = ["firn", "moraine", "crevasse", "serac", "nunatak"]
    mine = [
        mail(
            f"Re: [list] {topic}",
            f"> zebra\nglacier {topic}{signature}",
            sender=f"Ann Leeuwenhoek <{ME}>",
        )
        for topic in topics
    ]
    folder = write(tmp_path / "files", {"theirs.eml": mail("Giraffes", "giraffe")})
    mbox(folder / "mine.mbox", mine)
    penchant.add("folder", folder)
    terms = penchant.terms()
    assert not {"zebra", "giraffe", "giraffes", "leeuwenhoek", "ann", "list"} & terms.keys()
    assert all(terms[topic]["weight"] > terms["tromsdalen"]["weight"] for topic in topics)
    assert penchant.found("giraffe") == ["Giraffes"]


def test_another_address_needs_no_reading_again(penchant, tmp_path):
    penchant.add("mail", mbox(tmp_path / "box", [mail("Lichen", sender="old@example.org")]))
    assert penchant.terms() == {}
    penchant("init", "--me", "Ann <OLD@example.org>")
    assert penchant.json("sync")[0]["added"] == 0
    assert list(penchant.terms()) == ["lichen"]


def test_pins_and_bans(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": GLACIERS}))
    message = write(tmp_path, {"m.eml": mail("Quantum dots")}) / "m.eml"
    assert penchant.json("score", message, "--no-learning")[0]["score"] == 0
    penchant("profile", "pin", "Quantum Dots")
    penchant("profile", "ban", "glaciers")
    terms = penchant.terms()
    assert next(iter(terms.values())) == {
        "term": "quantum dots",
        "weight": 1,
        "sources": ["pinned"],
    }
    assert not [term for term in terms if "glacier" in term]
    assert "quantum dots" in [one["term"] for one in penchant.json("score", message)[0]["reasons"]]
    assert "quantum dots" not in penchant.terms("--profile", "notes")
    penchant("profile", "reset", "glaciers", "quantum dots")
    assert "glacier" in penchant.terms()
    assert "quantum dots" not in penchant.terms()
    assert "cannot be pinned" in penchant("profile", "pin", "the", status=1).stderr


def test_the_users_own_background_list(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": "glacier, people"}))
    (tmp_path / "list").write_text("glaciers 9000\npeople 1\n")
    assert list(penchant.terms()) == ["glacier", "people"]
    assert list(penchant.terms("--background", tmp_path / "list")) == ["people", "glacier"]


def test_scores_keep_input_order_and_do_not_depend_on_each_other(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": GLACIERS}))
    raws = [
        mail("Lunch", "soup"),
        mail("Calving", GLACIERS, message_id="<b@example.org>"),
        mail(""),
    ]
    rows = penchant.json("score", mbox(tmp_path / "box", raws), "--no-learning")
    assert [row["score"] > 0 for row in rows] == [False, True, False]
    assert rows[1]["id"] == "<b@example.org>"
    assert rows[1]["reasons"][0] | {"weight": 0} == {
        "kind": "profile",
        "term": "calving",
        "weight": 0,
        "sources": ["notes"],
    }
    alone = penchant.json("score", mbox(tmp_path / "one", raws[1:2]))
    assert alone == penchant.json("score", tmp_path / "box")[1:2]
    assert penchant.found("soup") == []
