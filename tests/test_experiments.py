"""Gathering evidence: replays, the live log, the hold-out and interleaving."""

import json
import os
import time
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from penchant.experiments.team_draft import team_draft
from penchant.experiments.trec import read_judgments, read_queries
from penchant.operations.experiments import observing
from penchant.operations.experiments.replaying import replay_mail, replay_search
from penchant_profiles.errors import PenchantError
from tests.samples import DAY, GLACIERS, ME, dull, mail, write

TOPICS = {"ice": "firn serac moraine crevasse", "food": "soup canteen menu lunch"}
YEAR = 365 * DAY


def mailbox(folder, numbers):
    """A message a day. The user answers those on ice, by a clock that is two days slow."""
    files = {}
    for number in numbers:
        chance, age = Random(number), (200 - number) * DAY
        topic = "ice" if number % 4 == 0 else "food"
        text = " ".join(chance.sample(TOPICS[topic].split(), 2)) + f", unique{number}x"
        sender, name = f"p{chance.randrange(5)}@example.net", f"<{number}@x>"
        files[f"{number}.eml"] = mail(f"n{number}", text, sender=sender, message_id=name, age=age)
        if topic == "ice":
            answer = {"sender": ME, "age": age + 2 * DAY, "In_Reply_To": name}
            files[f"re{number}.eml"] = mail(f"Re: n{number}", f"unique{number}x " * 9, **answer)
    return write(folder, files)


@pytest.fixture
def person(penchant, tmp_path):
    notes = write(tmp_path / "notes", {"a.txt": TOPICS["ice"] + ". " + "filler word. " * 90})
    os.utime(notes / "a.txt", (0, time.time() - YEAR))
    export = {"Skills.csv": "Name\nsoup", "Connections.csv": "Position\nsoup"}
    penchant("source", "add", "folder", notes)
    penchant("source", "add", "linkedin", write(tmp_path / "export", export))
    penchant.add("mail", mailbox(tmp_path / "box", range(80)))


def replay(penchant, **options):
    with penchant.home() as home:
        return replay_mail(home, **options)


def auc(trial, arm):
    is_scored = ~np.isnan(trial.scores[arm])
    return roc_auc_score(trial.is_wanted[is_scored], trial.scores[arm][is_scored])


def test_every_source_is_an_arm_and_no_model_has_read_the_answer(penchant, person):
    with penchant.config.open("a") as config:
        config.write('[arms.files]\nsources = ["notes", "linkedin"]\nphrases = false\n')
    trial = replay(penchant)
    assert trial.arms.keys() == trial.scores.keys()
    assert trial.arms.keys() >= {
        *("notes", "linkedin", "linkedin/network", "box", "files", "notes/equal", "notes/100"),
        *("blend", "blend/unigrams", "online", "local"),
        *("baseline/random", "baseline/sender", "baseline/none"),
    }
    assert (len(trial.is_wanted), trial.is_wanted.sum()) == (80, 20)
    assert auc(trial, "notes") == 1 > 0.5 > auc(trial, "linkedin")
    assert auc(trial, "box") == 0.5 and np.isnan(trial.scores["box"][0])
    knowing = {name for name, arm in trial.arms.items() if arm.may_know_future}
    assert {"linkedin", "online", "blend"} <= knowing and not {"notes", "box", "local"} & knowing


@pytest.mark.parametrize("limit", [1000, 60])
def test_adding_future_mail_changes_no_past_score(penchant, person, tmp_path, limit):
    before = replay(penchant, limit=limit)
    mailbox(tmp_path / "box", range(81, 120))
    renamed = mail("Firn", "soup menu", sender=f"Serac Canteen <{ME}>", age=10 * DAY)
    write(tmp_path, {"box/renamed.eml": renamed, "notes/new.txt": "lunch menu"})
    penchant("sync")
    after = replay(penchant, limit=limit)
    shared = len(after.is_wanted) - 39
    for arm, scores in before.scores.items():
        np.testing.assert_array_equal(after.scores[arm][:shared], scores[-shared:], arm)


def test_a_paper_of_the_same_year_and_a_new_file_are_not_yet_written(penchant, tmp_path):
    year = time.gmtime(time.time() - 200 * DAY).tm_year
    paper = [{"title": TOPICS["ice"], "issued": year}]
    write(tmp_path, {"papers.json": json.dumps(paper), "notes/a.txt": TOPICS["ice"]})
    os.utime(write(tmp_path, {"notes/old.txt": "moss"}) / "notes/old.txt", (0, time.time() - YEAR))
    penchant("source", "add", "bibliography", tmp_path / "papers.json")
    penchant("source", "add", "folder", tmp_path / "notes")
    penchant.add("mail", mailbox(tmp_path / "box", [*range(8), 199]))
    trial = replay(penchant)
    assert len(trial.is_wanted) == 8, "yesterday's mail has had no time to be answered"
    assert np.isnan(trial.scores["papers"][0]) and auc(trial, "notes") == 0.5
    trial = replay(penchant, undated=["notes"])
    assert auc(trial, "notes") == 1 and trial.arms["notes"].may_know_future


def test_a_copied_folder_is_undated_and_every_source_has_a_row(penchant, tmp_path):
    paper = [{"title": TOPICS["ice"], "issued": time.gmtime().tm_year}]
    write(tmp_path, {"papers.json": json.dumps(paper), "notes/a.txt": TOPICS["ice"]})
    penchant("source", "add", "bibliography", tmp_path / "papers.json")
    penchant.add("mail", mailbox(tmp_path / "box", range(12)), "--use", "search")
    [*_, row] = penchant.json("experiment", "replay")
    assert (row["arm"], row["auc"], row["auc_low"], row["messages"]) == ("papers", None, None, 12)
    assert "papers is left out" in penchant("experiment", "replay").stdout
    penchant.add("folder", tmp_path / "notes")
    penchant.add("mail", write(tmp_path / "inbox", {"a.eml": dull("a")}))
    rows = {row["arm"]: row for row in penchant.json("experiment", "replay")}
    assert rows["inbox"]["auc"] is None
    assert (rows["notes"]["auc"], rows["notes"]["may_know_future"]) == (1, True)


def test_wrong_and_missing_dates_leak_nothing_and_lose_no_label(penchant, tmp_path, monkeypatch):
    def answer(text, days, parent, **options):
        return mail("Re: q", text, age=days * DAY, In_Reply_To=parent, **options)

    files = {
        "own.eml": mail("notes", "firn serac", sender=ME, age=30 * DAY),
        "q.eml": mail("q", "firn soup", message_id="<q@x>", age=20 * DAY),
        "more.eml": answer("firn menu", 19, "<q@x>", message_id="<more@x>"),
        "undated.eml": mail("u", "moss", message_id="<u@x>").replace(b"Date:", b"X-Date:"),
    }
    penchant.add("mail", write(tmp_path / "box", files))
    now = time.time()
    before = replay(penchant)
    early = {"re.eml": answer("firn soup menu " * 9, 25, "<more@x>", sender=ME)}
    write(tmp_path / "box", early | {"re-u.eml": answer("moss", 10, "<u@x>", sender=ME)})
    penchant("sync")
    monkeypatch.setattr(time, "time", lambda: now + 4 * DAY)
    after = replay(penchant)
    assert after.is_wanted.tolist() == [True, True]
    np.testing.assert_array_equal(after.scores["box"], before.scores["box"])


@pytest.fixture
def library(penchant, tmp_path):
    files = {f"{name}{n}.txt": f"core {text}" for name, text in TOPICS.items() for n in range(6)}
    penchant("source", "add", "folder", write(tmp_path / "library", files), "--use", "search")
    for name, text in TOPICS.items():
        penchant.add("folder", write(tmp_path / name, {"a.txt": text}), "--use", "profile")


def test_queries_and_judgments_are_replayed(penchant, library, tmp_path):
    topics = "<top>\n<num> Number: 051\n<title> core\n<desc> Description:\nIce\n</top>"
    write(tmp_path, {"topics": topics, "qrels": "51 0 ice1.txt 2\n51 0 ice2 1\n7 0 x 1\n"})
    with penchant.home() as home:
        trial = replay_search(home, tmp_path / "topics", tmp_path / "qrels")
        assert trial.grades == [{"ice1.txt": 2, "ice2": 1}]
        assert set(trial.rankings["ice"][0][:6]) > trial.grades[0].keys()
        assert set(trial.rankings["food"][0][6:]) > trial.grades[0].keys()
        penchant("search", "core", "--open", 12, "--profile", "ice", "--limit", 12, "--json")
        assert replay_search(home, tmp_path / "topics", tmp_path / "qrels") == trial
        write(tmp_path, {"qrels": "51 0 other 1"})
        with pytest.raises(PenchantError, match="no document in"):
            replay_search(home, tmp_path / "topics", tmp_path / "qrels")
        with pytest.raises(PenchantError, match="query 51: 'noon'"):
            replay_search(home, write(tmp_path, {"q": "51 after:noon"}) / "q", tmp_path / "qrels")


def test_trec_files_as_people_save_them(tmp_path):
    for text in (
        "1\tice core\n",
        "# mine\r\n\r\n01: ice core",
        '1,"ice core",,',
        '"1";"ice core"',
        '<topic number="1"><query>ice core<',
    ):
        assert read_queries(write(tmp_path, {"q": text.encode("utf-16")}) / "q") == {
            "1": "ice core"
        }
    for text in (
        "1 Q0 a b.txt 2",
        "query-id\tcorpus-id\tscore\n1\ta b.txt\t2",
        "1;0;a b.txt;2\n;;;",
        '"1","a b.txt","2",',
    ):
        assert read_judgments(write(tmp_path, {"q": text}) / "q") == {"1": {"a b.txt": 2}}
    for text, cause in (("1 0 a 1\n1 0 b", "line 2"), ("1,a,\n1,b,1", "line 1"), ("", "no judg")):
        with pytest.raises(PenchantError, match=cause):
            read_judgments(write(tmp_path, {"q": text}) / "q")


def test_an_opened_result_is_credited_to_the_arm_that_drafted_it(penchant, library):
    with penchant.config.open("a") as config:
        config.write('[experiment]\ninterleave = ["ice", "food"]\n')
    penchant("sync")
    shown = penchant.found("core")
    assert shown == penchant.found("core")
    assert all({shown[at][0], shown[at + 1][0]} == {"i", "f"} for at in range(0, 10, 2))
    rank = next(rank for rank, title in enumerate(shown, 1) if title.startswith("ice"))
    assert penchant.json("search", "core", "--open", rank)[0]["title"] == shown[rank - 1]
    penchant("search", "core", "--open", 1, "--profile", "food")
    with penchant.home() as home:
        assert [(duel.arms, duel.winner) for duel in observing.duels(home)] == [
            (("food", "ice"), "ice")
        ]
    with penchant.config.open("a") as config:
        config.write('[arms.cold]\nsources = ["ice"]\n[arms.all]\nsources = ["ice", "food"]\n')
    penchant("forget", "ice")
    with penchant.home() as home:
        assert (observing.duels(home), home.config.experiment.interleave) == ([], ())
        assert {name: arm.sources for name, arm in home.config.arms.items()} == {"all": ("food",)}


@given(st.permutations(range(7)), st.permutations(range(7)))
def test_a_draft_has_everything_once_and_favours_neither_team(first, second):
    wins = Counter()
    for seed in range(200):
        teams = team_draft(first, second, Random(seed))
        assert sorted(teams) == sorted(first)
        wins.update((rank, team) for rank, team in enumerate(teams.values()))
    assert all(abs(wins[rank, 0] - wins[rank, 1]) < 50 for rank in range(7))


def test_the_hold_out_is_never_flagged_and_only_there_do_stars_count(
    penchant, account, monkeypatch
):
    with penchant.config.open("a") as config:
        config.write("[experiment]\nhold_out = 0.5\n")
    penchant("sync")
    for number in range(30):
        account.deliver(mail(f"good {number}", GLACIERS))
        account.deliver(dull(f"dull {number}"))
    penchant("sync")
    with account.client("INBOX") as client:
        flagged = len(client.search("FLAGGED"))
        client.add_flags(client.search(["SUBJECT", "dull"])[-30:], ["\\Flagged"])
    penchant("sync")
    with penchant.home() as home:
        assert not len(observing.live_trial(home).is_wanted), "it is all too recent"
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now + 4 * DAY)
        trial, drawn = observing.live_trial(home), observing.flaggables(home)
        chances = {row[6:8] for row in home.store.log.rows()}
    assert len(drawn) == 30 and 0 < flagged == sum(not one.is_held_out for one in drawn) < 30
    assert chances == {("none", 1), ("held", 0.5), ("flag", 0.5)}
    assert len(trial.is_wanted) == 60 and 0 < trial.is_wanted.sum() < 30
    assert {"imap", "learned", "blend/unigrams", "baseline/sender"} <= trial.arms.keys()


def test_an_account_can_flag_by_one_model(penchant, account, login, tmp_path):
    penchant.add("folder", write(tmp_path / "kitchen", {"a.txt": "sourdough, levain. " * 200}))
    penchant.add(*login, "--profile", "kitchen")
    account.deliver(mail("Ice", GLACIERS))
    account.deliver(mail("Bread", "sourdough, levain"))
    assert [row["title"] for row in penchant.json("mail", "preview")] == ["Bread"]
    assert (
        "did you mean 'kitchen'"
        in penchant("source", "add", *login, "--profile", "kitchn", status=1).stderr
    )
