import pytest

from penchant_filters.experts.calls import read_calls
from penchant_filters.experts.venue_names import series_keys
from tests.samples import write
from tests.shelf import BEES, ICE, configure, names, paper, shelve

MEETING = "Meeting of the Ice Society"


@pytest.mark.parametrize(
    "venues",
    [
        ["2020.emnlp-main", "2021.emnlp-demo", "D19-1", "EMNLP 2018", "Proceedings of EMNLP"],
        [
            f"Proceedings of the 58th Annual {MEETING} (Volume 1: Long Papers)",
            f"Twenty-First {MEETING}",
        ],
        ["Proceedings of the 2020 Conference on Ice (COI)", "COI '19", "Conference on Ice, Vol. 2"],
        ["The Journal of Glaciology", "JOURNAL OF GLACIOLOGY, 12(3)"],
    ],
)
def test_years_and_volumes_are_one_venue(venues):
    assert len(set(series_keys(venues))) == 1


def test_other_venues_stay_apart():
    venues = [
        "Physical Review A",
        "Physical Review B",
        "W16-23",
        "W16-24",
        "First Monday",
        "Monday",
    ]
    assert len(set(series_keys(venues))) == len(venues)


@pytest.fixture
def draft(penchant, tmp_path):
    shelve(
        penchant,
        [
            paper("Calving", [], 2019, ICE, f"Proceedings of the 3rd Annual {MEETING}"),
            paper("Meltwater", [], 2020, ICE, f"Proceedings of the 4th Annual {MEETING}"),
            paper("Glaciers", [], 2020, ICE, "Cold Letters"),
            paper("Glacier calving", [], 2020, ICE, "arXiv preprint arXiv:2001.00001"),
            *(paper(f"Hive {n}", [], 2020, f"{BEES} No ice.", "Apiology") for n in range(9)),
        ],
    )
    return write(tmp_path, {"draft.md": f"# Fjords\n\n{ICE}"}) / "draft.md"


def test_the_nearest_papers_choose_and_are_the_reason(penchant, draft):
    found = penchant.json("venues", draft)
    assert names(found) == [MEETING, "Cold Letters", "Apiology"]
    assert found[0]["reasons"] == ["2 of the 12 nearest papers"]
    assert {one["title"] for one in found[0]["evidence"]} == {"Calving", "Meltwater"}
    assert "2020  Meltwater" in penchant("venues", draft).stdout


def test_calls_and_impact_figures_count(penchant, draft, tmp_path):
    table = tmp_path / "calls.csv"
    table.write_text(
        "venue,call,deadline,impact\n"
        "Fjord Days,fjords and glacier calving,2999-05-01,\n"
        "Past Days,fjords and glacier calving,2001-05-01,\n"
        f"Cold Letters,,,90\n{MEETING},,2001-05-01,0.5\n"
    )
    configure(penchant, f"[people]\nvenues = '{table}'")
    found = {row["name"]: row["reasons"] for row in penchant.json("venues", draft)}
    assert list(found).index("Cold Letters") < list(found).index(MEETING)
    assert found["Fjord Days"][0].startswith("its call names fjords")
    assert found["Fjord Days"][1] == "deadline 2999-05-01"
    assert found[MEETING][1:] == ["its deadline, 2001-05-01, has passed", "impact 0.5"]
    assert "Past Days" not in found


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    text = "My venues\r\n\r\nJournal;Impact Factor;Deadline\r\n"
    text += "Cold;3,5;1 May 2030\r\nWarm;high;01/02/2030\r\nTotal;3,5;\r\n"
    (path := tmp_path / "calls.csv").write_text(text, encoding="utf-16")
    complaints = []
    cold, warm = read_calls(path, complaints.append)
    assert (cold.venue, cold.impact, cold.deadline) == ("Cold", 3.5, 1903824000)
    assert (warm.impact, warm.deadline) == (None, None)
    assert ["01/02/2030" in complaints[0], "'high'" in complaints[1]] == [True, True]


def test_bad_input_is_named(penchant, draft, tmp_path):
    write(tmp_path, {"empty.txt": "the of", "calls.csv": "a,b\n1,2\n"})

    def error(*arguments):
        return penchant("venues", *arguments, status=1).stderr

    assert "no words" in error(tmp_path / "empty.txt")
    assert "several documents" in error(tmp_path / "shelf.json")
    assert "gone.txt" in error(tmp_path / "gone.txt")
    assert "header row" in error(draft, "--calls", tmp_path / "calls.csv")
    shelve(penchant, [paper("Ice", [])])
    assert "names its venue" in error(draft)
