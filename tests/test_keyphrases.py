import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_profiles.expertise.keyphrases import prose
from penchant_profiles.expertise.keyphrases.choosing import key_phrases
from penchant_profiles.expertise.tagging import tagged_sentences
from penchant_profiles.text.words import stem
from tests.conftest import Penchant
from tests.samples import GLACIERS, mail, mbox, note, pdf, write

TITLE = "Subglacial Drainage Beneath Outlet Glaciers"
ABSTRACT = """We present a method for mapping subglacial drainage with ground-penetrating radar.
Surface meltwater reaches the bed of an outlet glacier through moulins and speeds up basal sliding.
Ground penetrating radars show that subglacial drainage becomes efficient in late summer, when basal
sliding slows. The results improve forecasts of sea level rise for the Greenland Ice Sheet."""
BREAD = "Sourdough starter\n\nFeed the sourdough starter with rye flour. Rye flour ferments fast."


@pytest.fixture
def homeless(tmp_path, monkeypatch):
    monkeypatch.setenv("PENCHANT_HOME", str(tmp_path / "home"))
    yield Penchant(tmp_path / "home")
    assert not (tmp_path / "home").exists()


def tags(text):
    return [" ".join(f"{word}/{tag}" for word, tag in one) for one in tagged_sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We study machine learning.", ["We/PRP study/VB machine/NN learning/NN ./."]),
        ("Results\nThe build in C++", ["Results/NNS", "The/DT build/NN in/IN C++/NNP"]),
        ("a sensor\nnetwork", ["a/DT sensor/NN network/NN"]),
        ("Dr. Lob's P2P-based", ["Dr./NNP Lob/NNP 's/POS P2P-based/NNP"]),
        ("at ann@example.org. Yes", ["at/IN ann@example.org/SYM ./.", "Yes/UH"]),
        ("l'eau de mer est une", ["l'/DT eau/NN de/IN mer/NN est/DT une/DT"]),
    ],
)
def test_tags(text, expected):
    assert tags(text) == expected


def test_an_abstract_gives_its_subjects_as_it_writes_them():
    phrases = key_phrases(note(ABSTRACT, TITLE), 8)
    assert {"subglacial drainage", "basal sliding", "Greenland Ice Sheet"} <= set(phrases)
    assert len([one for one in phrases if "penetrating radar" in one.lower()]) == 1
    assert not {"method", "results", "Ice Sheet"} & set(phrases)


def test_a_first_line_serves_as_the_title():
    expected = key_phrases(note(ABSTRACT, TITLE), 15)
    for title, gap in [("", "\n"), ("", "\n\n"), (TITLE, "\n"), ("", f"\n{TITLE}\n")]:
        assert key_phrases(note(TITLE + gap + ABSTRACT, title), 15) == expected


def test_colour_codes_change_nothing():
    coloured = ABSTRACT.replace("basal", "\x1b[32mbasal\x1b[0m")
    assert key_phrases(note(coloured), 10) == key_phrases(note(ABSTRACT), 10)


def test_each_document_is_judged_alone_and_in_order(homeless, tmp_path):
    files = {"z.txt": BREAD, "a.md": f"# {TITLE}\n\n{ABSTRACT}", "m.pdf": pdf(GLACIERS)}
    paths = [write(tmp_path, files) / name for name in files]
    rows = homeless.json("keyphrases", *paths, "--top", 2)
    assert [row["id"] for row in rows] == list(map(str, paths))
    assert rows == [homeless.json("keyphrases", path, "--top", 2)[0] for path in paths]
    assert set(rows[0]["phrases"]) == {"sourdough starter", "rye flour"}
    assert "  rye flour\n" in homeless("keyphrases", paths[0]).stdout


def test_mail_counts_only_its_senders_prose(homeless, tmp_path):
    body = f"""Hi Ann,

Bob Quill here. {GLACIERS}
walrus <- lapply(walrus, function(x) x$walrus)

On Monday, Ann wrote:
> The penguin colony moved. The penguin colony is large.

--\x20
Institute of Zebra Studies"""
    raw = mail("Re: [ice] Calving front", body, sender="Bob Quill <bob@example.org>")
    rows = homeless.json("keyphrases", mbox(tmp_path / "in.mbox", [raw, mail("")]), "--top", 99)
    said = " ".join(rows[0]["phrases"]).lower()
    assert "calving front" in said and "ice sheet" in said
    assert not any(word in said for word in ("penguin", "zebra", "walrus", "quill", "ann"))
    assert rows[1]["phrases"] == []


def test_a_bad_file_stops_nothing(homeless, tmp_path):
    write(tmp_path, {"bad.pdf": "not a PDF", "empty.txt": "", "good.txt": BREAD})
    paths = [tmp_path / name for name in ("bad.pdf", "missing.txt", "empty.txt", "good.txt")]
    rows = homeless.json("keyphrases", *paths, status=1)
    assert [bool(row["phrases"]) for row in rows] == [False, True]
    assert "--top" in homeless("keyphrases", paths[-1], "--top", 0, status=2).stderr


def test_the_papers_method_prefers_what_a_skill_type_introduces(homeless, tmp_path):
    text = "Rye flour is cheap. Rye flour is dark. We give an algorithm for keyword extraction."
    path = write(tmp_path, {"a.txt": text}) / "a.txt"
    rows = homeless.json("keyphrases", path, "--method", "paper", "--top", 1)
    assert rows[0]["phrases"] == ["keyword extraction"]


def test_another_language_splits_on_its_own_stop_words():
    text = """Die erneuerbaren Energien sind für den Klimaschutz wichtig. Ohne Windkraft ist der
    Klimaschutz nicht zu schaffen, und die Windkraft wird mit jedem Jahr billiger."""
    phrases = key_phrases(note(text), 5)
    assert {"Klimaschutz", "Windkraft"} <= set(phrases)
    assert not {"die", "der", "und", "ist"} & set(" ".join(phrases).lower().split())


def test_a_long_text_is_sampled_to_its_end():
    _, text = prose.prose(note("The ice melts.\n" * 100_000 + "The walrus sleeps."))
    assert len(text) < 1.01 * prose.MAX_CHARACTERS and text.endswith("walrus sleeps.")


@given(st.lists(st.sampled_from(ABSTRACT.split()) | st.text(max_size=6)), st.integers(1, 20))
def test_any_text_gives_distinct_phrases_and_a_longer_list_only_adds(words, top):
    phrases = key_phrases(note(" ".join(words)), top)
    stems = {tuple(stem(word, "en") for word in one.lower().split()) for one in phrases}
    assert len(stems) == len(phrases) <= top
    assert key_phrases(note(" ".join(words)), top + 5)[:top] == phrases


def test_no_slow_library_is_imported(tmp_path):
    path = write(tmp_path, {"a.txt": BREAD}) / "a.txt"
    command = [sys.executable, "-X", "importtime", "-m", "penchant", "keyphrases", path]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "numpy" in imported and not imported & {"sklearn", "nltk", "textblob", "scipy"}
