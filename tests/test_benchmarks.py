"""The benchmarks' own parts: their verdicts can go either way, and the invented mail is mail."""

import pytest

from benchmarks import commands, invented, soak
from benchmarks.figures import Figure, faults
from penchant_profiles.formats.mail import read_mail


@pytest.mark.parametrize(
    ("small", "large", "rules", "fault"),
    [
        (1, 12, {}, ""),
        (1, 16, {}, "more cost per item at 20,000"),
        (1, 4, {"bound": 3}, "above 3 s at 20,000"),
        (0, 0.2, {"is_level": True}, ""),
        (1, 3, {"is_level": True}, "not level at 20,000"),
    ],
)
def test_scaling_finds_what_grows_too_fast(small, large, rules, fault):
    by_size = {2_000: Figure("x", small, **rules), 20_000: Figure("x", large, **rules)}
    assert "".join(faults(by_size)) == fault


def test_the_soak_tells_a_leak_from_warming_up_and_passing_work():
    def periods(leak):
        return [
            [[50 * min(at, 3) + 4 * leak * at, 9, 1, 20 + leak * at], [500, 20, 3, 90]]
            for at in range(10)
        ]

    assert soak.rising(periods(0)) == []
    assert soak.rising(periods(2)) == [
        "private MB rose from 174 to 214",
        "file handles rose from 26 to 36",
    ]


def test_a_command_without_a_timing_is_named(monkeypatch):
    commands.check_all_are_listed()
    monkeypatch.setattr(commands, "LINES", [one for one in commands.LINES if one != "mail undo"])
    with pytest.raises(SystemExit, match="mail undo"):
        commands.check_all_are_listed()


def test_invented_mail_is_seeded_and_threaded(shared):
    def written(seed):
        writer = invented.Writer(seed)
        return [writer.message(1e9 + at) for at in range(300)]

    mails = written(0)
    assert mails == written(0) != written(1)
    documents = [read_mail(mail.raw) for mail in mails]
    when = {one.id: one.written for one in documents}
    replies = [one for one in documents if one.parent]
    assert len(when) == 300
    assert all(when[one.parent] < one.written for one in replies)
    assert any(one.author.address == invented.ME for one in replies)
