import csv

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score

from penchant.experiments import survey_figures
from penchant.experiments.survey_figures import ListFigures, SurveyFigures
from penchant.operations.experiments import surveying
from penchant.store.survey import TermList
from penchant_profiles.errors import PenchantError
from penchant_profiles.model import judgments
from penchant_profiles.model.answers import IRRELEVANT, Answer, Side
from penchant_profiles.model.usage import blend, estimate, term_id
from penchant_profiles.text.analyser import readings, vector_of
from tests.samples import note, write

WORK, PERSONAL, BOTH = Side
NOTES = {
    "ice.txt": "Glacier radar. Glacier radar finds firn. Moraine.",
    "bread.txt": "Sourdough starter. Sourdough starter needs rye.",
}
DIARY = {"trip.txt": "Kayak, kayak, glaciers, paddle."}


@pytest.fixture
def surveyed(penchant, tmp_path, monkeypatch):
    monkeypatch.setattr("penchant.cli.survey._is_terminal", lambda: True)
    penchant("source", "add", "folder", write(tmp_path / "notes", NOTES))
    penchant.add("folder", write(tmp_path / "diary", DIARY))
    return penchant


def answers(penchant):
    rows = penchant.json("survey")
    return {
        row["term"]: (row["specificity"], row["profile"])
        for row in rows
        if row["relevant"] is not None
    }


def give(penchant, text, status=0):
    (sheet := penchant.folder.parent / "filled.csv").write_text(text, encoding="utf-8")
    return penchant("survey", "--answers", sheet, status=status)


def lists(penchant):
    with penchant.home() as home:
        return {(one.source, one.has_network): one.terms for one in home.store.survey.lists()}


def test_terms_are_pooled_in_order_with_no_origin(surveyed):
    rows = surveyed.json("survey")
    terms = [row["term"] for row in rows]
    assert terms == sorted(set(terms))
    assert {"kayak", "glacier radar"} <= set(terms)
    assert len({"glacier", "glaciers"} & set(terms)) == 1
    assert rows[0] == {"term": terms[0], "relevant": None, "specificity": None, "profile": None}


def test_questions_go_back_skip_and_resume(surveyed):
    terms = [row["term"] for row in surveyed.json("survey")]
    said = surveyed("survey", input="4w\nn\n<\n 2 P\n\n6w\n3\nb5\nq\n").output
    assert said.count("Type n") == 2
    first = {terms[0]: (4, "professional"), terms[1]: (2, "personal"), terms[3]: (5, "both")}
    assert answers(surveyed) == first
    surveyed("survey", input="n\n1w\n")  # and then the input ends, as with Ctrl-D
    assert answers(surveyed) == first | {terms[2]: (0, None), terms[4]: (1, "professional")}
    assert "[4w]" in surveyed("survey", "--review", input="n\nq\n").output
    assert answers(surveyed)[terms[0]] == (0, None)


def test_nothing_is_asked_without_a_terminal_or_without_terms(penchant):
    assert "--export" in penchant("survey", status=2).output
    assert "no terms yet" in penchant("survey", "--json", status=1).output


def test_lists_are_frozen_until_a_restart_which_keeps_what_applies(surveyed, tmp_path):
    give(surveyed, "term,relevant\nkayak,no\npaddle,no\n")
    before = lists(surveyed)
    birds = " ".join(f"zz{a}{b}wing, " * 5 for a in "abcde" for b in "fghij")
    write(tmp_path / "diary", {"trip.txt": f"{birds} Kayak."})
    surveyed("sync")
    assert answers(surveyed).keys() == {"kayak", "paddle"}
    assert lists(surveyed) == before
    surveyed.json("survey", "--restart")
    assert len(drawn := lists(surveyed)["diary", False]) == 20
    assert "kayak" not in drawn
    assert answers(surveyed).keys() == {"kayak"}
    assert "--restart" in surveyed("survey", "--method", "paper", status=1).output
    surveyed.json("survey", "--method", "paper", "--restart")
    paper = surveyed.terms("--method", "paper", "--profile", "notes")
    assert lists(surveyed)["notes", False] == tuple(paper)


def test_a_source_with_a_network_has_two_lists(penchant, tmp_path):
    files = {
        "Skills.csv": "Name\nLichens\nLichens and mosses\nFerns\n",
        "Connections.csv": "First Name,Company,Position,Connected On\n"
        + "".join(f"A{n},Firm{n},Ferns,01 Jan 2020\n" for n in range(9)),
    }
    penchant.add("linkedin", write(tmp_path / "export", files), "--name", "cv")
    penchant.json("survey")
    assert {key: terms[0] for key, terms in lists(penchant).items()} == {
        ("cv", False): "lichens",
        ("cv", True): "ferns",
    }


@pytest.mark.parametrize("command", [("source", "remove"), ("forget",)])
def test_a_removed_source_leaves_only_what_another_has(surveyed, command):
    give(surveyed, "term,relevant\nkayak,no\nrye,no\nglacier,no\nglaciers,no\n", status=1)
    surveyed.json("survey", "--restart")
    assert surveyed.files_holding("kayak")
    surveyed(*command, "diary")
    assert not surveyed.files_holding("kayak") + surveyed.files_holding("paddle")
    assert list(lists(surveyed)) == [("notes", False)]
    assert {term.removesuffix("s") for term in answers(surveyed)} == {"rye", "glacier"}


def test_a_sheet_goes_out_and_comes_back(surveyed, tmp_path):
    give(
        surveyed,
        "My answers;;;\r\n\r\n Term ;RELEVANT;Specificity;Profile\r\nKayak;Yes;4,0;Personal\r\n"
        "rye;NO;;\r\nfirn;;5;work\r\npaddle;;;\r\n;;;\r\n",
    )
    expected = {"kayak": (4, "personal"), "rye": (0, None), "firn": (5, "professional")}
    assert answers(surveyed) == expected
    surveyed("survey", "--export", sheet := tmp_path / "sheet.csv")
    assert ["kayak", "yes", "4", "personal"] in csv.reader(sheet.read_text("utf-8").splitlines())
    assert "may hold answers" in surveyed("survey", "--export", sheet, status=1).output
    give(surveyed, "term,relevant\nkayak,no\n")
    surveyed("survey", "--answers", sheet)
    assert answers(surveyed) == expected


def test_a_bad_row_is_named_and_the_others_are_taken(surveyed):
    rows = "kayak,yes,7,both\nrye,maybe\nfirn,yes,3,p\nzebra,no\npaddle,no\npaddle,y,1,b\nmoraine,n"
    said = give(surveyed, f"term,relevant,specificity,profile\n{rows}", status=1).stderr
    for cause in ("'7'", "'maybe'", "'p'", "'zebra': it is not", "'paddle': its rows disagree"):
        assert cause in said
    assert answers(surveyed) == {"moraine": (0, None)}
    assert "no column named term" in give(surveyed, "word,relevant\nrye,no", status=1).output
    assert "save it as CSV" in give(surveyed, "PK\x03\x04", status=1).output


def test_figures_hold_no_terms_and_say_what_they_rest_on(surveyed):
    surveyed.json("survey")
    with surveyed.home() as home:
        assert surveying.figures(home) is None
        stamp = surveying.answers_stamp(home)
        diary = dict.fromkeys(lists(surveyed)["diary", False], Answer(3, PERSONAL))
        surveying.answer(home, diary, is_invented=True)
        assert surveying.answers_stamp(home) != stamp
        with pytest.raises(PenchantError, match="not in the survey"):
            surveying.answer(home, {"zebra": IRRELEVANT})
        figures = surveying.figures(home)
    assert [one.specificity for one in figures.lists] == [3, None]
    shared = msgspec.json.encode(survey_figures.anonymous(figures))
    assert not any(word in shared for word in (b"kayak", b"diary", b"notes"))
    decoded = msgspec.json.decode(shared, type=SurveyFigures)
    assert [one.source for one in decoded.lists] == ["folder", "folder 2"]
    for table in survey_figures.tables([decoded]):
        assert "invented" in table.title
        assert "Incomplete" in table.note


def test_figures_match_worked_values():
    drawn = [TermList("a", "x", False, tuple("pqrs")), TermList("a", "x", True, tuple("qtp"))]
    said = {"p": Answer(4, WORK), "q": IRRELEVANT, "r": Answer(2, PERSONAL), "s": Answer(1, BOTH)}
    alone, network = survey_figures.measured("default", drawn, said, is_invented=False).lists
    assert alone.overlaps == (1, 4 / 7)
    assert alone.average_precision == pytest.approx((1 + 2 / 3 + 3 / 4) / 3)
    assert (alone.specificity, alone.professional) == (7 / 4, 2 / 3)
    # The unanswered t is left out. Taken for irrelevant, it would give 1/3 and 4/3.
    assert (network.average_precision, network.specificity) == (1 / 2, 2)


@given(st.lists(st.booleans(), min_size=1, max_size=20).filter(any))
def test_average_precision_is_scikit_learns(is_relevant):
    expected = average_precision_score(is_relevant, -np.arange(len(is_relevant)))
    assert survey_figures.average_precision(is_relevant) == pytest.approx(expected)


def person(values, overlap=0.5):
    """`values` has an average precision for each name, kind and network switch."""
    overlaps = (overlap,) * len(values)
    made = [ListFigures(*key, 20, 20, value, 2, None, overlaps) for key, value in values.items()]
    return SurveyFigures("default", 40, 40, False, tuple(made))


def rows_of(people, title):
    (table,) = [one for one in survey_figures.tables(people) if one.title == f"Survey: {title}"]
    return table.rows


def test_pooled_tables_agree_with_scipy():
    alone, network, posts, overlaps = np.random.default_rng(1).random((4, 9)) / 2
    keys = ("cv", "linkedin", False), ("cv", "linkedin", True), ("me", "x", False)
    posts += 0.3
    people = [
        person(dict(zip(keys[: 2 + (n < 6)], values, strict=False)), overlaps[n])
        for n, values in enumerate(zip(alone, network, posts, strict=True))
    ]
    for title, sample in (("average precision", alone), ("overlap", overlaps)):
        expected = 9, sample.mean(), sample.var(ddof=1)
        assert rows_of(people, title)[0][-3:] == pytest.approx(expected)
    paired, independent = rows_of(people, "t-tests")
    first, second = (
        stats.ttest_rel(network, alone),
        stats.ttest_ind(alone, posts[:6], equal_var=False),
    )
    assert 2 * second.pvalue < first.pvalue
    assert paired[1:5] == ("linkedin/network", "linkedin", "paired", 9)
    assert paired[6:] == pytest.approx((*first, first.pvalue))
    assert independent[6:] == pytest.approx((*second, 2 * second.pvalue))


def test_a_person_counts_once_and_alone_gives_no_variance_or_test():
    two = person({("a", "folder", False): 0.2, ("b", "folder", False): 0.6})
    assert [row[:2] for row in rows_of([two], "your judgment")] == [("a", 0.2), ("b", 0.6)]
    assert len(survey_figures.tables([two])) == 2
    other = person({("c", "folder", False): 1})
    assert rows_of([two, other], "average precision") == [("folder", 2, 0.7, pytest.approx(0.18))]
    paper = msgspec.structs.replace(other, method="paper")
    assert rows_of([two, paper], "average precision") == [("folder", 1, 0.4, None)]


def usage_of(*texts):
    return estimate({key: vector_of(note(text)) for key, text in enumerate(texts)})


def words(term):
    return readings(term, ["en"]).pop()


def chance(usage, term):
    return usage.probability[usage.ids == term_id(words(term))].sum()


def test_answers_drop_and_lift_terms():
    usage = usage_of("firn, rye, radar, moraine")
    said = {"rye": IRRELEVANT, "firn": Answer(5, WORK), "radar": Answer(1, WORK)}
    judged = judgments.adjusted(usage, {words(term): one for term, one in said.items()})
    chances = [chance(judged, term) for term in ("rye", "firn", "radar", "moraine")]
    assert chances == pytest.approx(np.array([0, 1.5, 1.1, 1]) / 3.6)


def test_sides_reach_beyond_the_judged_terms(surveyed):
    give(
        surveyed,
        "term,relevant,specificity,profile\nradar,y,4,work\nsourdough,y,4,personal\n"
        "kayak,y,4,personal\nmoraine,y,4,both\nfirn,n",
    )
    parts = {"notes": (usage_of(*NOTES.values()), 1), "diary": (usage_of(*DIARY.values()), 1)}
    with surveyed.home() as home:
        mixed, work, personal = surveying.with_answers(home, parts, ["en"]).values()
    for term in ("radar", "glacier radar"):
        assert chance(work, term) > chance(personal, term) == 0
    for term in ("sourdough", "sourdough starter", "paddle"):  # the last by its source
        assert chance(personal, term) > chance(work, term) == 0
    rye = [chance(one, "rye") / chance(one, "moraine") for one in (personal, work)]
    assert rye[0] > 2 * rye[1]  # by its document
    assert not any(chance(one, "firn") for one in (mixed, work, personal))


def test_a_side_needs_an_answer_and_no_answers_change_nothing(surveyed):
    parts = {"notes": (usage_of(*NOTES.values()), 1)}
    with surveyed.home() as home:
        (plain,) = surveying.with_answers(home, parts, ["en"]).values()
        assert (plain.probability == blend(list(parts.values())).probability).all()
        give(surveyed, "term,relevant,specificity,profile\nradar,y,4,work")
        assert list(surveying.with_answers(home, parts, ["en"])) == ["blend", "blend/work"]
        assert list(surveying.with_answers(home, {}, ["en"])) == ["blend"]


WORDS = ["ice", "sheet", "radar", "firn", "of", "melt,"]
texts = st.lists(st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join), max_size=4)
verdicts = st.just(IRRELEVANT) | st.builds(Answer, st.integers(1, 5), st.sampled_from(Side))
terms = st.sampled_from(["ice", "firn", "ice sheet", "sheet of ice"]).map(words)


@given(texts, texts, st.dictionaries(terms, verdicts))
def test_a_side_is_a_sound_usage_without_the_other_sides_terms(first, second, said):
    work = judgments.side_blend([(usage_of(*first), 1), (usage_of(*second), 2)], said, WORK)
    is_word = work.lengths == 1
    assert work.probability[is_word].sum() == pytest.approx(int(is_word.any()))
    assert (work.probability > 0).all()
    assert (work.ids[1:] > work.ids[:-1]).all()
    assert not {term_id(term) for term in said if not said[term].is_on(WORK)} & {*work.ids.tolist()}


def test_answers_change_the_blend_and_no_sources_own_model(surveyed):
    own = surveyed.terms("--profile", "notes")
    rows = "radar,n\nglacier radar,y,5,work\nsourdough,y,4,personal"
    give(surveyed, f"term,relevant,specificity,profile\n{rows}")
    assert surveyed.terms("--profile", "notes") == own
    assert surveyed.terms().keys() & {"radar", "glacier radar"} == {"glacier radar"}
    for side, term in (("work", "glacier radar"), ("personal", "sourdough")):
        assert surveyed.terms("--profile", side).keys() & {"glacier radar", "sourdough"} == {term}
        [hit, *_] = surveyed.json("search", term, "--profile", side)
        assert "profile" in hit["signals"]
