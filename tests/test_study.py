"""Exporting a participant's figures, and pooling many."""

import json
import re
from datetime import date

import pytest
from pytest import approx
from scipy import stats

from penchant.experiments import participant
from penchant.experiments.evidence import Duel
from penchant.experiments.participant import Interleaving, Participant, Rates
from penchant.operations.experiments import surveying
from penchant_profiles.model.answers import Answer, Side
from tests.test_experiments import person  # noqa: F401
from tests.test_report import section


def figures(number, gains, day=1, **options):
    trial = participant.trial_of(section(gains, 200, seed=number, **options))
    duels = [Interleaving(("x", "folder"), 0.2 + number / 100)]
    rates = {"read": Rates(0.8 + number / 100, 0.5)}
    return Participant(1, str(number), date(2030, 1, day), {"replay": trial}, duels, rates, None)


def saved(folder, *people):
    paths = [folder / f"{number}.json" for number in range(len(people))]
    for path, one in zip(paths, people, strict=True):
        path.write_bytes(participant.encoded(one))
    return paths


def auc(one, name):
    return next(arm.figures["auc"] for arm in one.trials["replay"].arms if arm.name == name)


@pytest.mark.usefixtures("person")
def test_an_export_holds_kinds_and_figures_only(penchant, tmp_path):
    with penchant.config.open("a") as config:
        config.write('[arms.secret]\nsources = ["notes"]\n')
    penchant("survey", "--export", tmp_path / "sheet.csv")
    with penchant.home() as home:
        surveying.answer(home, dict.fromkeys(["firn", "soup"], Answer(3, Side.BOTH)))
        for number in range(24):
            home.store.duels.add(("notes", ["box", "secret"][number % 2]), f"q{number}", "notes", 0)
    penchant("experiment", "export", path := tmp_path / "me.json")
    text = path.read_text()
    assert not re.search(r"notes|box|secret|firn|soup|q1|@|example|" + tmp_path.name, text)
    content = json.loads(text)
    assert content["interleaving"] == [{"arms": ["mail", "folder"], "share": 0}]
    assert {arm["name"] for arm in content["trials"]["replay"]["arms"]} == {
        *("folder", "mail", "linkedin", "linkedin/alone", "linkedin/network"),
        *("folder/equal", "mail/equal", "linkedin/equal", "online", "local"),
        *("blend", "blend/unigrams", "baseline/random", "baseline/sender", "baseline/none"),
    }
    assert content["survey"]["answered"] == 2
    penchant("experiment", "export", again := tmp_path / "again.json")
    merged = penchant("experiment", "merge", path, again)
    assert merged.stdout.startswith("Too little data: at least 2 more participants needed.")
    assert "same participant" in merged.stderr and "Survey" in merged.stdout


def test_people_with_different_sources_are_paired_on_what_they_share(penchant, tmp_path):
    people = [figures(n, {"folder": 2, "x": 0.5, "x/network": 0.5}) for n in range(5)]
    people += [figures(5, {"folder": 0, "orcid": 3}, undated=["orcid"])]
    paths = saved(tmp_path, *people)
    lines = penchant("experiment", "merge", *paths, "--html", tmp_path / "r.html").stdout
    assert lines.startswith("folder predicts replies better than x.\n") and "orcid*" in lines
    assert "Does the network help? Not clear yet for x" in lines
    assert "folder or x? Clear: folder has 78% of the wins." in lines
    assert "Does a flag get mail read? Yes" in lines
    rows = penchant.json("experiment", "merge", *paths)
    [test] = [row for row in rows if row.get("pair") == "folder vs x" and "gain in AUC" in row]
    theirs = stats.ttest_rel(*([auc(one, arm) for one in people[:5]] for arm in ("folder", "x")))
    assert test["p"] == approx(theirs.pvalue)


def test_a_person_counts_once(penchant, tmp_path):
    twice = figures(0, {"x": 1})
    twice.trials["replay"].arms.extend(figures(1, {"x": 3}).trials["replay"].arms)
    newer, older = figures(2, {"x": 0}, day=9), figures(2, {"x": 5})
    paths = saved(tmp_path, twice, newer, older)
    row = penchant.json("experiment", "merge", *paths, paths[0])[0]
    both = [arm.figures["auc"] for arm in twice.trials["replay"].arms]
    assert (row["participants"], row["auc"]) == (2, approx((sum(both) / 2 + auc(newer, "x")) / 2))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"penchant_study": 1', '"penchant_study": 2', "newer Penchant"),
        ('"penchant_study"', '"other"', "penchant_study"),
        ('"auc": 0', '"auc": 7', "<= 1"),
        ('"auc"', '"auk"', "each replay arm needs auc"),
        ('"x"', '"<x>"', "regex"),
        ("}", "", "malformed"),
    ],
)
def test_a_bad_file_is_named_and_the_rest_go_on(penchant, tmp_path, old, new, cause):
    good, bad = saved(tmp_path, figures(0, {"x": 1}), figures(1, {"x": 1}))
    bad.write_text(bad.read_text().replace(old, new))
    good.write_text(good.read_text(), encoding="utf-16")
    result = penchant("experiment", "merge", bad, tmp_path / "gone", good, status=1)
    assert re.search(f"1.json: .*{cause}", result.stderr) and "gone: No such" in result.stderr
    assert "1 participant\n" in result.stdout
    assert "no figures" in penchant("experiment", "merge", bad, status=1).stderr


def test_a_duel_between_two_sources_of_one_kind_is_not_exported():
    duels = [Duel(("a", "b"), str(number), "a") for number in range(20)]
    assert not participant.interleaving_of(duels, {"a": "folder", "b": "folder"})
