"""Equations 1 and 2, against the sums that are worked out in the comments."""

import pytest

from tests.samples import write

BACKGROUND = "the 800\nmodel 150\nice 40\ncafe 8\nradar 2\n"


@pytest.fixture
def paper(penchant, tmp_path):
    (tmp_path / "background.txt").write_text(BACKGROUND)

    def weights(*options):
        rows = penchant.terms(
            "--method", "paper", "--background", tmp_path / "background.txt", *options
        )
        return {term: row["weight"] for term, row in rows.items()}

    return weights


def test_equation_one(penchant, tmp_path, paper):
    # Ten words once "the", "of", "de" and "het" are gone. "firn" and "models" are unseen: 0.002.
    text = "The ice, the ICE of de ice het ice. Radar radar firn Café model models"
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": text}))
    # ice .4 ln(.4/.04) = .921034 = radar .2 ln(.2/.002); firn .1 ln 50; cafe .1 ln 12.5; model < 0
    assert paper() == pytest.approx(
        {"ice": 1, "radar": 1, "firn": 0.4247425, "models": 0.4247425, "cafe": 0.2742275}
    )


def test_equation_two_counts_the_network_only_for_terms_that_the_user_has(
    penchant, tmp_path, paper
):
    export = {
        "Skills.csv": "Name\nice\nice radar\nfirn\n",
        "Connections.csv": "Company,Position\nradar radar,radar\nsonar sonar,sonar\n",
    }
    penchant.add("linkedin", write(tmp_path / "export", export))
    # Alone, over 4 words: ice .5 ln 12.5 = 1.262864; radar and firn .25 ln 125 = 1.207078
    assert paper() == pytest.approx({"ice": 1, "radar": 0.9558259, "firn": 0.9558259})
    # Over 4 + 6 words: radar .4 ln 200 = 2.119327; firn .1 ln 50; ice .2 ln 5
    supported = pytest.approx({"radar": 1, "firn": 0.1845880, "ice": 0.1518820})
    assert paper("--network") == supported
    penchant.add("linkedin", tmp_path / "export", "--network")
    assert paper() == supported


def test_the_default_background_is_general_english(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": "people glacier why-questions"}))
    assert list(penchant.terms("--method", "paper")) == ["why-questions", "glacier", "people"]
