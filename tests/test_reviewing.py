"""What the Mail and Profile pages are made from."""

from datetime import UTC, datetime
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from penchant.config.settings import BLEND, MailSettings
from penchant.operations.configuring import write_terms
from penchant.operations.mail.learning import rehearse
from penchant.operations.mail.rehearsing import Rehearsal
from penchant.operations.mail.tuning import set_amounts
from penchant.operations.models.history import trace
from penchant.operations.models.movers import log_likelihood_ratios, standing
from penchant.operations.models.periods import periods_of
from penchant.operations.models.portrait import as_it_stands, portray
from penchant.web.charts import histogram
from tests.samples import DAY, GLACIERS, HOUR, ME, dull, interesting, mail, mbox, write


def rehearsal(scores, hours=1, rulings=None):
    count = len(scores)
    rulings = np.array(rulings or [0] * count, float)
    return Rehearsal(
        np.arange(count), np.arange(count) * hours * HOUR, np.array(scores), rulings, -50, BLEND
    )


def texts(portrait, arm=BLEND):
    return [one.text for one in portrait.features[arm]]


def test_the_threshold_that_is_foretold_is_the_one_that_the_next_fit_sets(penchant, tmp_path):
    chance, raws = Random(1), []
    for number in range(120):
        body = " ".join([*chance.sample(GLACIERS.split(), number % 9), "lunch desk"])
        options = {"age": number * HOUR, "message_id": f"<{number}@example.org>"}
        raws.append(mail(f"m{number}", body, sender=f"p{number % 7}@example.org", **options))
        if number % 9 == 8:
            raws.append(interesting("Re", sender=ME, In_Reply_To=options["message_id"]))
    with penchant.config.open("a") as file:
        file.write('[mail]\n# mine\nalways = ["p1@example.org"]\nnever = ["p2@example.org"]\n')
    penchant.add("mail", mbox(tmp_path / "inbox.mbox", raws))
    with penchant.home() as home:
        past, bars = rehearse(home), []
        for shift in (0, -0.6, -20):
            tried = past.shifted(home.config.mail, shift)
            set_amounts(home, tried.share, tried.per_day, None)
            penchant("sync")
            bars.append(home.snapshots.current().summary.calibrations[BLEND].threshold)
            assert bars[-1] == pytest.approx(past.bar(tried))
    assert bars[0] > bars[1] > bars[2]
    assert "# mine" in penchant.config.read_text()


@given(st.integers(10, 2000), st.floats(-3, 3), st.sampled_from([0.2, 1, 30]))
def test_shifted_settings_pass_exactly_the_mail_above_the_new_line(count, shift, hours):
    past, now = rehearsal(np.random.default_rng(count).normal(size=count), hours), MailSettings()
    above = past.margins(now) > shift
    tried = past.shifted(now, shift)
    assert past.flagged(tried).tolist() == above.tolist()
    assert 0 < tried.share <= 1 and tried.per_day >= now.per_day
    chart = histogram(past.margins(now), past.bar(tried) - past.bar(now))
    _, between, both = np.sum(chart.bins, axis=0)
    assert np.sum(chart.bins) == count and both + between * (shift < 0) == above.sum()


def test_rules_pass_any_threshold_but_not_the_budget():
    past = rehearsal([0.0] * 3 + [9.0] + list(range(12)), 8, [100, 100, 100, -100] + [0] * 12)
    assert np.flatnonzero(past.flagged(MailSettings())).tolist() == [0, 1, 2, 15]
    assert np.flatnonzero(past.flagged(MailSettings(max_per_day=2))).tolist() == [0, 1, 15]
    assert not past.flagged(MailSettings(max_per_day=0)).any()


def test_a_banned_term_is_no_longer_given_as_a_reason(penchant, account):
    account.deliver(mail("good", "Calving fronts, and meltwater."), dull("boring"))
    penchant("sync")

    def reasons():
        return " ".join(one["term"] for one in penchant.json("mail", "digest")[0]["reasons"])

    assert "calving" in reasons()
    penchant("profile", "ban", "calve")
    assert "calving" not in reasons() and "meltwater" in reasons()


def test_pins_bans_and_deletions_show_before_the_model_has_followed(penchant, tmp_path):
    folder = write(tmp_path / "notes", {"a.txt": f"{GLACIERS} " * 2, "b.txt": "Quokka."})
    penchant("source", "add", "folder", write(tmp_path / "other", {"c.txt": "Walrus, glacier."}))
    penchant.add("folder", folder)
    with penchant.home() as home:
        portrait = portray(home)
        assert texts(portrait)[:8] == list(penchant.terms())[:8]
        assert set(portrait.named("glacier").parts) == {"notes", "other"}
        assert {"quokka", "ice sheet", "walrus"} <= set(texts(portrait))
        write_terms(home, ["Sheets", "calving"], "ban")
        write_terms(home, ["calving  front", "sea level"], "pin")
        (folder / "b.txt").unlink()
        penchant("source", "remove", "other")
        penchant("sync")
        home.reload()
        now = as_it_stands(home, portrait)
    assert texts(now)[:2] == ["calving front", "sea level"]
    assert list(now.features) == [BLEND, "notes"] and not now.overlaps
    for arm in now.features:
        assert not {"quokka", "sheet", "ice sheet", "calving", "walrus"} & set(texts(now, arm))
        assert "ice" in texts(now, arm)


def test_changes_made_from_two_copies_of_the_config_are_both_kept(penchant):
    with penchant.home() as one, penchant.home() as other:
        write_terms(one, ["firn"], "pin")
        write_terms(other, ["snow"], "pin")
        assert other.config.profile.pin == ("firn", "snow")


def test_writing_shorter_documents_is_no_change_of_interest(penchant, tmp_path):
    words = ["firn", "radar", "moraine", "crevasse", "sleet", "tundra", "fjord", "serac"]
    raws = [mail(", ".join(words), sender=ME, age=(100 + n) * DAY) for n in range(20)]
    raws += [mail(words[n % 8], sender=ME, age=n * HOUR) for n in range(80)]
    raws += [mail("quokka", sender=ME, age=n * HOUR) for n in range(10)]
    penchant.add("mail", mbox(tmp_path / "sent.mbox", raws))
    with penchant.home() as home:
        history = trace(home)
        change = standing(home, history.languages, history.changes["month"], 10)
        assert (change.before, change.lately, change.fell) == (20, 90, [])
        assert [(one.text, history.uses[one.id].count) for one in change.rose] == [("quokka", 10)]
        write_terms(home, ["quokkas"], "ban")
        assert not standing(home, history.languages, change, 10).rose


def test_the_log_likelihood_ratio_is_scipys():
    ours = log_likelihood_ratios(np.array([[3, 0], [20, 7]]), np.array([[100], [150]]))
    tables = [[3, 97], [20, 130]], [[0, 100], [7, 143]]
    assert ours == pytest.approx([chi2_contingency(t, False, "log-likelihood")[0] for t in tables])


@pytest.mark.parametrize(
    ("step", "count", "first", "last"),
    [
        (1, 30, "2024-01-01", "2024-01-29"),
        (5, 60, "2024-01", "2024-10"),
        (30, 40, "2024 Q1", "2027 Q1"),
        (366, 3, "2024", "2026"),
    ],
)
def test_periods_suit_the_dates(step, count, first, last):
    times = datetime(2024, 1, 3, tzinfo=UTC).timestamp() + step * DAY * np.arange(count)
    _, names, places = periods_of(times)
    assert (names[0], names[-1], places[0], places[-1]) == (first, last, 0, len(names) - 1)
