import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_filters.search.entries import entries_of
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.frequencies import read_frequencies
from penchant_profiles.text.analyser import spell, spellings, vector_of, wordings_of
from penchant_profiles.text.authored import authored
from penchant_profiles.text.terms import occurrences
from penchant_profiles.text.words import GAP
from tests.samples import note


def terms(text, title=""):
    document = note(text, title)
    return set(spellings(document, occurrences(vector_of(document).words).ids.tolist()).values())


def test_phrases_stop_at_punctuation_and_stop_words_but_not_at_of():
    assert terms("Sea ice, and analysis of variance") == {
        *("sea", "ice", "sea ice"),
        *("analysis", "variance", "analysis of variance"),
    }


def test_each_document_of_a_batch_has_its_own_commonest_spelling():
    texts = "glacier, glaciers, glaciers", "", "the café, glacier, glaciers", "glaciers"
    glacier = int(vector_of(note("glacier")).words.max())
    spelled = spell(wordings_of(map(note, texts)), [[glacier]] * 3 + [[]])
    assert spelled == [{glacier: "glaciers"}, {}, {glacier: "glacier"}, {}]


def test_no_phrase_runs_from_the_title_into_the_text():
    assert terms("sheet", title="ice") == {"ice", "sheet"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Die Gletscher sind in den Alpen und werden nicht größer",
            {"gletscher", "alpen", "größer"},
        ),
        (
            "Nous avons un réseau de neurones qui est dans l'eau",
            {"réseau", "neurones", "réseau de neurones", "eau"},
        ),
        ("Los glaciares son para el agua y por las montañas", {"glaciares", "agua", "montañas"}),
        ("Het ijs is niet van een gletsjer", {"ijs", "gletsjer"}),
        ("AI at MIT", {"ai", "mit"}),
        ("I don't think it isn't C++ or C#", {"think", "c++", "c#"}),
        ("See https://example.org/glacier?id=7 or bob@example.org in March 2024", {"see"}),
    ],
)
def test_only_words_that_say_something_are_terms(text, expected):
    assert terms(text) == expected


def test_each_language_of_a_mixed_text_keeps_its_own_stop_words():
    text = (
        "The war and the hat are in this museum.\nDer Gletscher hat nicht mit dem Eis und war auch"
    )
    assert terms(text) == {"war", "hat", "museum", "gletscher", "eis"}
    assert "de:gletsch" in entries_of({1: note(text)}).terms


@given(st.text(), st.text())
def test_every_term_of_any_text_can_be_spelled(title, text):
    document = note(text, title)
    words = vector_of(document).words
    ids = set(occurrences(words).ids.tolist())
    assert spellings(document, ids).keys() == ids
    assert not len(words) or words[-1] == GAP


@pytest.mark.parametrize(
    "rest",
    [
        "> quoted words",
        "On Mon, 3 May 2021, Bob <bob@example.org> wrote:\n> quoted words",
        "On Mon, 3 May 2021 at 10:00, Bob\n<bob@example.org> wrote:\n> quoted words",
        "Am 03.05.21 um 10:00 schrieb Bob:\n> zitiert",
        "-- \nAnn Lee, Glacier Lab",
        "Best regards,\nAnn Lee\nGlacier Lab",
        "-----Original Message-----\nFrom: Bob\nunquoted words",
        "From: Bob\nSent: Monday\nTo: Ann\n\nunquoted words",
        "---------- Forwarded message ---------\nunquoted words",
        "_______________________________________________\nglaciers mailing list",
        "-----BEGIN PGP SIGNATURE-----\niQEzBAEBCAAdFiEE",
        "Sent from my iPhone",
    ],
)
def test_only_what_the_sender_wrote_is_theirs(rest):
    assert authored(f"Hi Bob,\n\nThe ice is thin.\n\n{rest}\n") == "The ice is thin."


def test_answers_between_quotes_are_kept():
    assert authored("> Thick?\nThin.\n> Cold?\nVery.") == "Thin.\nVery."


@pytest.mark.parametrize(
    "content",
    [
        b"ice 3000\nsnow 1000\n",
        b"Frequencies\n\nword\tcount\r\nICE\t3,000\r\n\r\nSnow\t1,000\r\n",
        b'word;count\n"ice";3.000\nsnow;1000;\n;\n',
        "ice,2000\nsnow,1000\nIce,1000".encode("utf-16"),
        b"Words of 2024\nrank,count,lemma,PoS\n1,3000,ice,n\n2,1000,snow,n\n,4000,Total,\n",
        b"   3000 ice\n   1000 snow\n",
        b"ice 0.75\nsnow 2.5e-1",
    ],
)
def test_a_frequency_list_reads_the_same_however_it_is_saved(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert read_frequencies(tmp_path / "list") == {"ice": 0.75, "snow": 0.25}


def test_a_bad_line_of_a_frequency_list_is_named(tmp_path):
    (tmp_path / "list").write_text("ice 3\nsnow many\n")
    with pytest.raises(PenchantError, match=r"line 2.*snow many"):
        read_frequencies(tmp_path / "list")
