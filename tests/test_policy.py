import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_filters.mail.policy import DAY, is_recent, threshold


def passing(count, per_day):
    scores = np.arange(count, dtype=float)
    times = [number // per_day * DAY for number in range(count)]
    return (scores > threshold(scores, times, share=0.1, per_day=10)).sum()


def test_the_top_tenth_unless_that_is_more_than_ten_a_day():
    assert passing(2000, per_day=20) == 200
    assert passing(2000, per_day=400) == 50


def test_too_little_mail_sets_no_threshold():
    assert threshold(np.arange(9.0), [0] * 9, 0.1, 10) is None


@given(st.lists(st.sampled_from([0.0, 0.5, 1.0, 2.0]), min_size=10), st.floats(0.01, 1))
def test_ties_never_let_more_than_the_share_through(values, share):
    scores = np.array(values)
    bar = threshold(scores, [0] * len(values), share, per_day=1e9)
    assert (scores > bar).mean() <= share + 1e-6
    assert bar >= 0


@pytest.mark.parametrize(
    ("received", "written", "newest", "expected"),
    [(98, 98, 99, True), (96, 100, 100, False), (100, 50, 99, False), (100, 50, 51, True)],
)
def test_recent_by_the_server_and_by_the_rest_of_the_mailbox(received, written, newest, expected):
    assert is_recent(received * DAY, written * DAY, 100 * DAY, newest * DAY) is expected
