"""Which new threads will this person answer? From the profile alone, and with their history."""

import argparse
import math
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks import data
from penchant.operations import jobs
from penchant.operations.mail import scoring
from penchant.operations.models import profiling
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.model.paper import count_unigrams
from penchant_profiles.text.analyser import own_words

FLOORS = (("profile alone", 0, 0.77), ("with history", 0, 0.815), ("with history", 1, 0.215))


def measure(mailbox, replies=None):
    """For each method, one row per person. Only the mail before the cut is given to the product.
    With `replies`, each person keeps only what they wrote in their last so many threads."""
    raws, labels = data.messages(mailbox), data.labels(mailbox)
    cut, results = labels["first_after_cut"], {}
    mails = [read_mail(raw) for raw in raws]
    with data.scratch_home() as (home, folder):
        data.write_mbox(folder / "past.mbox", raws[:cut])
        data.add(home, "past", "mail", folder / "past.mbox", use=("profile",))
        for person in labels["people"][1::2] if replies else labels["people"]:
            if replies:
                data.write_mbox(folder / "past.mbox", with_few_replies(raws[:cut], person, replies))
            data.become(home, address := mails[person["own"][0]].author.address)
            jobs.sync(home)
            numbers = person["test_pos"] + person["test_neg"]
            items = [mails[number] for number in numbers]
            answered = np.arange(len(items)) < len(person["test_pos"])
            methods = {
                name: np.array(
                    [score.value for _, score in scoring.score(home, items, learning=on)]
                )
                for name, on in (("profile alone", False), ("with history", True))
            }
            if not replies:
                methods["the paper's model"] = paper_scores(home, items)
                methods["bogofilter"] = bogofilter_scores(folder, raws, person, numbers)
            for name, scores in methods.items():
                row = roc_auc_score(answered, scores), average_precision_score(answered, scores)
                results.setdefault(name, []).append(row)
            flagged = methods["with history"] > 0
            hits = (flagged & answered).sum()
            row = hits / max(flagged.sum(), 1), hits / answered.sum(), flagged.mean()
            results.setdefault("threshold", []).append(row)
        if not replies:
            check_command(folder, address, [raws[n] for n in numbers], methods["with history"])
    return {name: np.array(rows) for name, rows in results.items()}


def with_few_replies(raws, person, replies):
    """As if the person had joined when the first of their last so many threads began."""
    start = sorted(person["train_pos"])[-replies:][0]
    earlier = {number for number in person["own"] if number < start}
    return [raw for number, raw in enumerate(raws) if number not in earlier]


def paper_scores(home, items):
    """The paper ranks no mail, so its model is applied here: by cosine, over all its terms."""
    terms = profiling.paper_terms(home, home.config, None, 10**9)
    weights = {term.term: term.weight for term in terms}
    words = [count_unigrams(own_words(item)) for item in items]
    return [sum(weights.get(word, 0) for word in one) / math.sqrt(len(one) or 1) for one in words]


def bogofilter_scores(folder, raws, person, numbers):
    """Trained on the labelled thread starters, with the answered ones as its spam."""
    shutil.rmtree(folder / "bogofilter", ignore_errors=True)

    def run(options, chosen):
        data.write_mbox(folder / "some.mbox", [raws[number] for number in chosen])
        command = ["bogofilter", "-C", "-d", folder / "bogofilter", "-M", *options]
        return subprocess.run([*command, "-I", folder / "some.mbox"], stdout=subprocess.PIPE).stdout

    run(["-s"], person["train_pos"])
    run(["-n"], person["train_neg"])
    return [float(line) for line in run(["-TT"], numbers).split()]


def check_command(folder, address, raws, expected):
    """The last person again, from an empty home and through the command line."""
    data.write_mbox(folder / "test.mbox", raws)
    home = folder / "other-home"
    data.penchant(home, "init", "--me", address)
    data.penchant(home, "source", "add", "mail", folder / "past.mbox")
    data.penchant(home, "sync")
    rows = data.penchant(home, "score", folder / "test.mbox")
    np.testing.assert_allclose([row["score"] for row in rows], expected, atol=1e-6)


def measure_all(replies=None):
    with ProcessPoolExecutor(2) as pool:
        return list(pool.map(partial(measure, replies=replies), data.MAILBOXES))


def mean(boxes, name, people=slice(None)):
    return np.concatenate([box[name][people] for box in boxes]).mean(axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--curve", type=int, nargs="+", metavar="REPLIES", help="the learning curve"
    )
    for replies in (curve := parser.parse_args().curve) or ():
        boxes = measure_all(replies)
        shown = (
            f"{name} {mean(boxes, name).round(3)}" for name in ("profile alone", "with history")
        )
        print(f"{replies:3} threads answered; AUC and average precision:", *shown, flush=True)
    if curve:
        return
    if not shutil.which("bogofilter"):
        parser.error("bogofilter, which is run beside Penchant, is not installed")
    boxes = measure_all()
    print(
        f"{'AUC, av. precision':20}",
        *(f"{one:>16}" for one in (*data.MAILBOXES, "odd people", "all")),
    )
    for name in boxes[0]:
        cells = [mean([box], name) for box in boxes]
        cells += [mean(boxes, name, slice(1, None, 2)), mean(boxes, name)]
        if name == "threshold":
            print("default threshold: precision, recall, share flagged", cells[-1].round(3))
        else:
            print(f"{name:20}", *(f"{auc:10.3f} {precision:.3f}" for auc, precision in cells))
    for name, column, floor in FLOORS:
        data.check_floor(name, mean(boxes, name)[column], floor)


if __name__ == "__main__":
    main()
