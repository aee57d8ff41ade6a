"""Exporting and forgetting, and counting each paper once."""

import csv
import json

import pytest

from tests.samples import ME, mail, write

TITLE = "Firn density under moraines"


def bibliography(path, *entries):
    path.write_text(json.dumps([{"id": str(n), **entry} for n, entry in enumerate(entries)]))
    return path


def weights(penchant, *options):
    return {term: row["weight"] for term, row in penchant.terms(*options).items()}


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_paper_in_several_sources_counts_once_in_the_blend(penchant, tmp_path, method):
    options = ("--method", "paper") * (method == "paper")
    full, other = {"title": TITLE, "abstract": "Seracs fall."}, {"title": "Crevasse rescue"}
    penchant.add("bibliography", bibliography(tmp_path / "all.json", full, other))
    before = weights(penchant, *options)
    copy = {"title": "FIRN-density under moraînes."}
    penchant.add("bibliography", bibliography(tmp_path / "some.json", copy, {"title": TITLE}))
    penchant.add("linkedin", write(tmp_path / "export", {"Publications.csv": f"Name\n{TITLE}"}))
    assert weights(penchant, *options) == pytest.approx(before)
    assert penchant.terms("--profile", "some", *options)


def test_papers_that_share_only_a_short_title_both_count(penchant, tmp_path):
    for year, word in ((2019, "firn"), (2023, "serac")):
        entry = {"title": "Editorial", "abstract": word, "issued": year}
        penchant.add("bibliography", bibliography(tmp_path / f"{year}.json", entry))
    assert {"firn", "serac"} <= penchant.terms().keys()


@pytest.fixture
def logged(penchant, tmp_path):
    """Two sources, and one message that arrived, was scored and was read."""
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": "firn c++"}))
    own = mail("Serac", "serac", sender=ME)
    penchant.add("mail", write(tmp_path / "box", {"cur/1:2,S": own, "cur/2:2,": mail("Old")}))
    write(tmp_path / "box", {"cur/3:2,S": mail("Firn?", "firn serac")})
    penchant("sync")


def test_export_gives_the_same_rows_as_json_and_csv(penchant, logged, tmp_path):
    penchant("search", "c++", "--open", 1, "--json")
    assert len(penchant.json("export", tmp_path / "out")) == 6
    tables = {}
    for name in ("models", "log", "clicks"):
        tables[name] = json.loads((tmp_path / f"out/penchant-{name}.json").read_text())
        with (tmp_path / f"out/penchant-{name}.csv").open(encoding="utf-8-sig") as file:
            assert [row.keys() for row in csv.DictReader(file)] == [r.keys() for r in tables[name]]
    blend = {row["term"]: row["weight"] for row in tables["models"] if row["model"] == "blend"}
    assert blend == weights(penchant)
    assert {row["model"] for row in tables["models"]} == {"blend", "notes", "box"}
    assert [row["document"] for row in tables["clicks"]] == [str(tmp_path / "notes/a.txt")]
    [entry] = penchant.entries()
    assert {row["arm"]: row["score"] for row in tables["log"]} == pytest.approx(entry.scores)
    assert all(row["read"] and not row["replied"] for row in tables["log"])


def test_an_exported_term_is_never_a_formula(penchant, logged, tmp_path):
    penchant("profile", "pin", "=serac")
    penchant("export", tmp_path)
    assert ",'=serac," in (tmp_path / "penchant-models.csv").read_text()


def test_remove_keeps_a_sources_scores_and_forget_does_not(penchant, logged):
    def cited():
        with penchant.home() as home:
            return " ".join(home.store.database.column("SELECT reasons FROM arrivals"))

    assert "notes" in cited()
    penchant("source", "remove", "notes")
    assert "notes" in penchant.entries()[0].scores
    assert "notes" not in cited() and "serac" in cited()
    penchant("forget", "notes")
    assert penchant.entries()[0].scores.keys() >= {"box"}
    assert penchant.files_holding("notes") == []
    assert "nothing is kept" in penchant("forget", "notes", status=1).stderr


def test_a_source_that_was_taken_out_of_the_config_can_be_forgotten(penchant, tmp_path):
    before = penchant.config.read_text()
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": "firn"}))
    penchant.config.write_text(before)
    penchant("forget", "notes")
    assert penchant.files_holding("firn") == []


def test_forgetting_everything_needs_a_yes(penchant, logged):
    penchant("forget", status=2)
    penchant("forget", "--all", status=2)
    assert penchant.entries()
    penchant("forget", "--all", "--yes")
    assert penchant.entries() == penchant.json("source", "list") == []
    assert penchant.files_holding("serac") == penchant.files_holding("firn") == []


def test_a_config_in_other_letter_case_means_the_same(penchant, tmp_path):
    notes = write(tmp_path / "notes", {"a.txt": "firn serac"})
    penchant.config.write_text(
        f"Me = '{ME}'\n[Profile]\nBAN\xa0=\xa0['Serac']\n"
        f"[SOURCES.Notes]\nKind = 'Folder'\nTarget = '{notes}'\nuse = ['Profile']\nweight = '2'\n"
    )
    penchant("sync")
    penchant("profile", "pin", "moraine")
    assert penchant.terms().keys() == {"firn", "moraine"}
    assert penchant.terms()["firn"]["sources"] == ["Notes"]
