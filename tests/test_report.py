"""What the report says, and the forms that it takes."""

import csv
import json
import re
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from penchant.cli.experiment_output import show
from penchant.experiments.evidence import ArmInfo, MailTrial, Purpose
from penchant.experiments.metrics import ndcg
from penchant.experiments.report import Evidence, mail_section
from penchant.experiments.weights import with_weights
from penchant.operations.experiments.replaying import replay_search
from tests.samples import DAY, ME, dull, interesting, mail, write
from tests.test_experiments import person  # noqa: F401

PURPOSES = {"equal": Purpose.EQUAL_SIZE, "network": Purpose.NETWORK}


def trial(gains, count=800, undated=(), seed=0):
    """A quarter of the mail is answered. An arm's name tells its purpose."""
    random, is_wanted = np.random.default_rng(seed), np.arange(count) % 4 == 0
    arms = {}
    for name in gains:
        source, _, variant = name.partition("/")
        if source in ("baseline", "blend", "online", "local"):
            arms[name] = ArmInfo(Purpose.BASELINE if source == "baseline" else Purpose.MIX)
        else:
            words = int(variant) if variant.isdecimal() else 0
            purpose = Purpose.CURVE if words else PURPOSES.get(variant, Purpose.SOURCE)
            arms[name] = ArmInfo(purpose, source, source, "", variant == "network", words)
        arms[name] = replace(arms[name], may_know_future=name in undated)
    scores = {name: gain * is_wanted + random.normal(size=count) for name, gain in gains.items()}
    return MailTrial(arms, scores, is_wanted, np.arange(count), 0.1)


def section(*arguments, **options):
    return mail_section(trial(*arguments, **options), Evidence.REPLAY)


def test_each_question_gets_its_answer():
    gains = {"cv": 0, "cv/network": 1, "notes": 2, "online": 0, "local": 2, "cv/100": 3}
    gains |= {"blend": 1, "blend/unigrams": 2, "cv/equal": 1, "notes/equal": 0}
    found = section(gains | {"baseline/random": 0, "baseline/sender": 4})
    assert [re.sub(r"0\.\d+", "N", one) for one in found.sentences()][:5] == [
        "notes predicts your replies better than cv.",
        "Online or local? Local, by N over online.",
        "Does the network help? It helps cv (+N).",
        "Phrases or unigrams? Unigrams, by N over phrases.",
        "At equal size? cv/equal does better than notes/equal.",
    ]
    assert found.answers[4].text.endswith(
        " beats baseline/random, but not clearly baseline/sender."
    )
    assert "cv/100" not in [arm.name for arm in found.arms] and list(found.curves) == ["cv"]


@pytest.mark.parametrize(
    ("gains", "count", "verdict"),
    [
        ({"a": 1, "b": 1}, 8000, r"[ab] and [ab] are about equal\."),
        ({"a": 1, "b": 1}, 200, r"Too little data: about \d+ more replies needed\."),
        ({"a": 9, "b": 0}, 36, r"Too little data: at least 1 more reply needed\."),
        ({"a": 9, "b": 0}, 1, r"Too little data: at least 9 more replies needed\."),
        ({"a": 2, "b": 2, "c": 0}, 400, r". predicts .* than c, but not clearly better than .\."),
        ({"a": 1, "blend": 1}, 400, r"Only a can be measured, .*"),
        ({}, 400, r"No profile source can be measured, .*"),
    ],
)
def test_verdicts(gains, count, verdict):
    assert re.fullmatch(verdict, section(gains, count).verdict)


def test_the_replies_that_are_said_to_be_needed_do_decide_it():
    small = trial({"a": 1.2, "b": 0.8}, 200, seed=2)
    more = int(re.search(r"about (\d+)", mail_section(small, Evidence.LIVE).verdict)[1])

    def is_decided(replies):
        again = np.arange(4 * replies) % 200
        scores = {arm: values[again] for arm, values in small.scores.items()}
        grown = MailTrial(small.arms, scores, small.is_wanted[again], np.arange(len(again)), 0.1)
        return mail_section(grown, Evidence.LIVE).is_decided

    assert is_decided((more // 50 + 2) * 50) and not is_decided(max(more // 100, 1) * 50)


def test_arms_are_compared_on_what_all_scored_but_a_newcomer_blanks_nothing():
    whole = trial({"a": 2, "b": 0, "new": 1, "new/equal": 1, "online": 1})
    whole.scores["b"][:400] = np.nan
    for arm in ("new", "new/equal", "online"):
        whole.scores[arm][:780] = np.nan
    found = mail_section(whole, Evidence.REPLAY)
    assert found.counts == {"messages": 400, "replies": 100}
    assert [arm.name for arm in found.arms] == ["a", "b"]
    assert re.match(r"new is left out: .* 5 of the 200 .* `--undated new`", found.notes[0])
    assert found.notes[1].endswith(": online.")


def test_weights_are_cautious():
    def advice(gains, now=None, **options):
        found = with_weights(section(gains, **options), dict.fromkeys(gains, 1) | (now or {}))
        return found.recommendation

    assert advice({"a": 5, "b": 0}) == ({"a": 2, "b": 0.5}, "")
    assert advice({"a": 5, "b": 0}, {"a": 0}).weights["a"] == 0
    assert 1 < advice({"a": 1.3, "b": 1}, count=4000).weights["a"] < 1.4
    assert advice({"a": 5, "b": 0}, undated=["a"]).obstacle == "a may know the future"
    assert advice({"a": 5, "b": 0}, count=20)[0] == {"a": 1, "b": 1}
    assert advice({"a": 1, "b": 1}).obstacle


def test_names_stay_text_and_the_future_is_marked_everywhere(tmp_path, capsys):
    name = "=1+<b>\x1b"
    curve = {f"{name}/100": 1, f"{name}/300": 1}
    gains = {name: 2, **curve, "cv": 0, "baseline/none": 0}
    found = with_weights(section(gains, undated=[name, *curve]), dict.fromkeys(gains, 1))
    show([found], False, tmp_path / "r.csv", tmp_path / "r.html")
    screen, page = capsys.readouterr().out, LexborHTMLParser((tmp_path / "r.html").read_text())
    assert screen.startswith("=1+<b>\ufffd* predicts your replies better than cv (* may know the")
    for text in (screen, page.body.text()):
        assert (
            text.count("=1+<b>") == len(re.findall(r"=1\+<b>.(/[13]00)?\*", text)) + 1
        )  # the obstacle
    assert len(page.css("svg")) == 2 and not page.css("script, [src], [href], td b, svg b, h1 b")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["arm"], rows[0]["may_know_future"]) == (f"'{name}", "True")
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_an_empty_home(penchant, tmp_path):
    said = penchant("experiment", "report", "--apply", "--html", tmp_path / "r.html")
    assert said.stdout.startswith("Too little data") and "experiment replay" in said.stdout
    assert "No weight was changed" in said.stderr
    assert penchant.json("experiment", "report") == penchant.json("experiment", "replay") == []
    assert "source add" in penchant("experiment", "replay").stdout
    assert "too little" in penchant("experiment", "export", tmp_path / "x", status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["replay", "--queries", __file__],
        ["replay", "--csv", "/no/such/folder/r.csv"],
        ["interleave", "a"],
        ["interleave", "a", "b", "--off"],
    ],
)
def test_wrong_usage(penchant, arguments):
    penchant("experiment", *arguments, status=2)


@pytest.mark.usefixtures("person")
def test_a_replay_from_the_command_line(penchant):
    before = penchant.config.read_text()
    result = penchant("experiment", "replay", "--json", "--apply")
    rows = json.loads(result.stdout)
    aucs = {row["arm"]: row["auc"] for row in rows}
    assert list(aucs.values()) == sorted(aucs.values(), reverse=True)
    assert aucs["notes"] == 1 and "notes/equal" in aucs and "notes/100" not in aucs
    assert result.stderr.startswith("notes predicts your replies better than box and linkedin*")
    assert "linkedin may know the future" in result.stderr and penchant.config.read_text() == before

    screen = penchant("experiment", "report", "--replay").stdout
    assert screen.startswith("notes predicts") and "Learning curve" in screen
    assert max(map(len, screen.splitlines())) <= 80

    penchant("source", "remove", "linkedin")
    penchant("experiment", "replay", "--apply")
    with penchant.home() as home:
        assert {n: s.weight for n, s in home.config.sources.items()} == {"notes": 2, "box": 0.5}
    assert penchant.config.read_text().startswith("# Penchant's settings")


@pytest.mark.usefixtures("person")
def test_searches_from_the_command_line(penchant, tmp_path):
    files = {"topics": "".join(f"{n} firn OR soup\n" for n in range(12))}
    files["qrels"] = "".join(f"{n} 0 {m}@x 1\n" for n in range(12) for m in range(0, 80, 4))
    write(tmp_path, files)
    options = "--queries", tmp_path / "topics", "--qrels", tmp_path / "qrels"
    rows = {row["arm"]: row for row in penchant.json("experiment", "replay", *options)}
    with penchant.home() as home:
        found = replay_search(home, *options[1::2])
    for arm, rankings in found.rankings.items():
        assert rows[arm]["ndcg"] == pytest.approx(
            np.mean([*map(ndcg, rankings, found.grades, strict=True)])
        )
        assert 0 < rows[arm]["auc"] < 1
    best = max(("notes", "linkedin", "box"), key=lambda arm: rows[arm]["ndcg"])
    assert penchant("experiment", "replay", *options).stdout.startswith(f"{best} ranks your search")

    penchant("experiment", "interleave", "notes", "linkedin")
    with penchant.home() as home:
        assert home.config.experiment.interleave == ("notes", "linkedin")
        home.store.duels.add(("notes", "linkedin"), "hash", "notes", 0)
    penchant("experiment", "interleave", "--off")
    assert "interleave = []" in penchant.config.read_text()
    [wins, _] = penchant.json("experiment", "report")
    assert (wins["pair"], wins["wins"], wins["losses"]) == ("linkedin vs notes", 0, 1)


def test_live_mail_and_the_hold_out(penchant, account, tmp_path, monkeypatch):
    with penchant.config.open("a") as config:
        config.write("[experiment]\nhold_out = 0.5\n")
    penchant.add("folder", write(tmp_path / "kitchen", {"a.txt": "canteen lunch. " * 50}))
    for number in range(24):
        account.deliver(interesting(f"good {number}", message_id=f"<{number}@x>"))
        account.deliver(dull(f"dull {number}"))
    penchant("sync")
    now = time.time()
    answers = [mail("Re: good", "Yes.", sender=ME, In_Reply_To=f"<{n}@x>") for n in range(24)]
    account.seed("Sent", [(answer, now) for answer in answers])
    penchant("sync")
    monkeypatch.setattr(time, "time", lambda: now + 4 * DAY)
    screen = penchant("experiment", "report").stdout
    assert screen.startswith("imap predicts your replies better than kitchen.\n")
    assert "48 messages, 24 answered" in screen and "The flag's effect" in screen
    penchant("experiment", "export", path := tmp_path / "me.json", "--no-replay")
    content = json.loads(path.read_text())
    assert list(content["trials"]) == ["live"] and "replied" in content["hold_out"]


def test_the_command_is_cheap_to_import():
    code = "import sys, penchant.cli.experiment; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "whoosh.index", "httpx", "nltk"}.intersection(loaded)
