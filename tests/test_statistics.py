"""Metrics and tests, against other people's implementations and in simulation."""

from random import Random

import numpy as np
import pytest
import pytrec_eval
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.metrics import average_precision_score, ndcg_score, roc_auc_score

from benchmarks.experiments import UNEQUAL, World, rates, simulate
from penchant.experiments import effects, metrics
from penchant.experiments.evidence import Duel, Flaggable
from penchant.experiments.inference import Bootstrap, Panel, holm, ratios
from penchant.experiments.report import Evidence, mail_section

MESSAGE = st.tuples(st.integers(-3, 3), st.booleans(), st.integers(0, 5))
DOCUMENT = st.sampled_from("abcdefghijklmnop")


def measure(scores, is_wanted, share):
    ordering = metrics.Ordering(np.array(scores), np.array(is_wanted, bool), np.arange(len(scores)))
    return ordering.measure(np.ones((len(scores), 1)), share)[:, 0]


@given(st.lists(MESSAGE, min_size=2), st.lists(st.integers(0, 3), min_size=6, max_size=6))
def test_a_resample_of_mail_agrees_with_scikit_learn(messages, drawn):
    scores, is_wanted, threads = map(np.array, zip(*messages, strict=True))
    weights = np.array(drawn, float)[: threads.max() + 1]
    copies = np.repeat(np.arange(len(scores)), weights[threads].astype(int))
    assume(len(set(is_wanted[copies])) == 2)
    auc, ap, _ = metrics.Ordering(scores, is_wanted, threads).measure(weights[:, None], 0.1)[:, 0]
    assert auc == approx(roc_auc_score(is_wanted[copies], scores[copies]))
    assert ap == approx(average_precision_score(is_wanted[copies], scores[copies]))


def test_precision_at_the_budget_agrees_with_trec_eval_and_shares_out_ties():
    chance = Random(0)
    scores, wanted = [chance.random() for _ in range(100)], chance.choices([0, 1], k=100)
    qrels, run = ({"q": {str(n): v for n, v in enumerate(one)}} for one in (wanted, scores))
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"P_20"}).evaluate(run)["q"]["P_20"]
    assert measure(scores, wanted, 0.2)[2] == approx(theirs)
    assert measure([2, 1, 1, 1], [1, 1, 0, 0], 0.5)[2] == approx((1 + 1 / 3) / 2)
    assert measure([0] * 8, [1, 1, 0, 0, 0, 0, 0, 0], 0.1) == approx([0.5, 0.25, 0.25])


@given(st.lists(DOCUMENT, unique=True, min_size=1), st.dictionaries(DOCUMENT, st.integers(0, 3)))
def test_search_metrics_agree_with_trec_eval_and_scikit_learn(ranking, grades):
    grades |= {"a": 2, "z": 0}
    run = {document: -float(rank) for rank, document in enumerate(ranking)}
    evaluator = pytrec_eval.RelevanceEvaluator({"q": grades}, {"ndcg_cut_10", "map"})
    theirs = evaluator.evaluate({"q": run})["q"]
    assert metrics.ndcg(ranking, grades) == approx(theirs["ndcg_cut_10"])
    assert metrics.average_precision(ranking, grades) == approx(theirs["map"])
    pool = [*ranking, *(grades.keys() - ranking)]
    truth, scores = [grades.get(one, 0) for one in pool], [run.get(one, -99) for one in pool]
    auc = roc_auc_score(np.array(truth) > 0, scores)
    assert metrics.ranking_auc(ranking, grades, len(pool)) == approx(auc)
    if len(ranking) >= 10:
        assert metrics.ndcg(ranking, grades) == approx(ndcg_score([truth], [scores], k=10))


def test_tests_and_intervals_agree_with_scipy():
    a, b = np.random.default_rng(1).uniform(0.3, 0.7, (2, 60)) + np.array([[0.03], [0]])
    theirs = stats.ttest_rel(a, b)
    panel = Panel([*({"a": x, "b": y} for x, y in zip(a, b, strict=True)), {"b": 0.1}])
    assert panel.difference("a", "b").p == approx(theirs.pvalue)
    assert panel.difference("a", "b").estimate[1:] == approx(theirs.confidence_interval())
    assert panel.estimate("a")[1:] == approx(stats.ttest_1samp(a, 0).confidence_interval())

    queries = np.arange(60)
    figures = ratios(np.array([a, b]), np.ones(60), queries)
    sample = Bootstrap(dict(zip("ab", figures, strict=True)), queries)
    interval = stats.bootstrap([a], np.mean, method="percentile", rng=0).confidence_interval
    assert sample.estimate("a")[1:] == approx(interval, abs=0.004)
    assert sample.difference("a", "b").estimate[1:] == approx(
        theirs.confidence_interval(), abs=0.004
    )


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])


def test_repeating_a_message_within_its_thread_adds_no_certainty():
    trial = simulate(World(mean_thread=1), 0)
    copies = np.repeat(np.arange(len(trial.threads)), 5)
    scores = {arm: values[copies] for arm, values in trial.scores.items()}
    repeated = type(trial)(trial.arms, scores, trial.is_wanted[copies], trial.threads[copies], 0.1)
    once, often = (mail_section(one, Evidence.REPLAY) for one in (trial, repeated))
    assert often.arms[0].lead == approx(once.arms[0].lead)
    assert often.source_tests[0].p == approx(once.source_tests[0].p)


@pytest.mark.parametrize("world", [World(), World(arms=5, replies=20)])
def test_equal_arms_seldom_get_a_winner(world):
    """`benchmarks.experiments` has the runs that a closer bound takes."""
    named, covered = rates(world, 60)
    assert named <= 0.1 and covered >= 0.88


def test_a_real_gain_is_found():
    assert rates(UNEQUAL, 40)[0] >= 0.75


def duels(wins, losses, repeats=1):
    winners = ["a"] * wins + ["b"] * losses + [None] * 3
    return [Duel(("a", "b"), str(n), winner) for n, winner in enumerate(winners)] * repeats


def test_interleaving_counts_wins_and_a_repeated_query_once():
    section = effects.interleaving_section(duels(60, 40))
    assert section.tables[0].rows == [("a vs b", 60, 40, 3)]
    [(_, share, p)] = section.tables[1].rows
    theirs = stats.binomtest(60, 100)
    assert share == approx((0.6, *theirs.proportion_ci()), abs=0.015)
    assert p == approx(theirs.pvalue, abs=0.02)
    said = [effects.interleaving_section(duels(*n)).answers[0].text for n in ((5, 25), (7, 5, 30))]
    assert said == ["Clear: b has 83% of the wins.", "Not clear yet: a has 58% of the wins."]
    assert effects.interleaving_section(duels(4, 0, 30)).answers[0].text.startswith("Too little")
    assert effects.interleaving_section(duels(0, 0)).tables[0].rows == [("a vs b", 0, 0, 3)]


def test_the_flags_effect():
    flagged = [Flaggable(False, n % 10 < 8, n % 4 == 0, n) for n in range(400)]
    held = [Flaggable(True, n % 2 == 0, n % 4 == 0, 400 + n) for n in range(100)]
    section = effects.hold_out_section(flagged + held)
    assert [answer.text for answer in section.answers] == [
        "Yes: +30 percentage points.",
        "Not clearly: +0 percentage points.",
    ]
    theirs = stats.ttest_ind(*([m.is_read for m in g] for g in (flagged, held)), equal_var=False)
    assert section.tables[0].rows[0][3][1:] == approx(theirs.confidence_interval(), abs=0.01)

    unanswered = [one for one in held if not one.is_replied][:12]  # as chance may well have it
    for messages in (flagged + unanswered, flagged):
        assert effects.hold_out_section(messages).answers[1].text == "Too little data."
