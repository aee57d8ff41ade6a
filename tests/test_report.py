from random import Random

import pytest

from penchant.experiments.report import compare
from penchant.store.log import Entry
from tests.samples import DAY

NOW = 100 * DAY


def entry(scores, replied, arrived=0):
    return Entry(arrived, scores, False, {"replied": arrived + 1} if replied else {})


def logged(count, **gains):
    chance = Random(0)
    replies = [number % 4 == 0 for number in range(count)]
    return [entry({a: chance.gauss(g * r, 1) for a, g in gains.items()}, r) for r in replies]


def test_auc_counts_ties_as_half():
    entries = [entry({"a": score}, replied) for score, replied in [(3, 1), (1, 1), (1, 0), (0, 0)]]
    comparison = compare(entries, [], NOW)
    assert comparison.arms[0].auc == pytest.approx(3.5 / 4)
    assert comparison.verdicts[0].startswith("Too little data: 2 answered and 2 unanswered")


def test_a_clear_winner_is_named_online_against_local():
    comparison = compare(logged(400, cv=0, notes=2, online=0, local=2), ["cv"], NOW)
    assert comparison.verdicts == [
        "notes predicts your replies better than cv.",
        "Your local sources do better than your online ones.",
    ]
    arms = {arm.arm: arm for arm in comparison.arms}
    assert (arms["cv"].origin, arms["notes"].origin) == ("online", "local")
    assert arms["cv"].low < 0.5 < arms["cv"].high < arms["notes"].low < arms["notes"].auc


def test_equal_sources_get_no_winner():
    assert "chance" in compare(logged(400, cv=1, notes=1), [], NOW).verdicts[0]


def test_only_messages_that_every_arm_scored_and_that_had_their_chance_count():
    older = [entry({"a": 1}, True)]
    fresh = [entry({"a": 9, "b": 9}, False, arrived=NOW - 60)]
    [arm, _] = compare(older + logged(8, a=1, b=1) + fresh, [], NOW).arms
    assert (arm.messages, arm.replies) == (8, 2)


def test_an_empty_log(penchant):
    assert "Too little data" in penchant("experiment", "report").stdout
    assert penchant.json("experiment", "report") == []
