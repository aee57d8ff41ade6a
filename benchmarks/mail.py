"""Which new threads will this person answer? Scored from the profile alone."""

import math
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks import data
from penchant.operations import jobs, profiling, scoring
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.model.paper import count_unigrams
from penchant_profiles.text.analyser import own_words

FLOOR = 0.77
COLUMNS = ("AUC", "av. precision", "paper's AUC", "share flagged", "replies flagged")


def measure(mailbox):
    """One row of COLUMNS per person. Only the mail before the cut is given to the product."""
    raws, labels = data.messages(mailbox), data.labels(mailbox)
    rows = []
    with data.scratch_home() as (home, folder):
        data.write_mbox(folder / "past.mbox", raws[: labels["first_after_cut"]])
        data.add(home, "past", "mail", folder / "past.mbox")
        later = [read_mail(raw) for raw in raws[labels["first_after_cut"] :]]
        for person in labels["people"]:
            address = read_mail(raws[person["own"][0]]).author.address
            data.become(home, address)
            jobs.sync(home)
            numbers = person["test_pos"] + person["test_neg"]
            items = [later[number - labels["first_after_cut"]] for number in numbers]
            answered = np.arange(len(items)) < len(person["test_pos"])
            scores = np.array([score.value for _, score in scoring.score(home, items)])
            flagged = scores > home.snapshots.current().summary.threshold
            rows.append(
                (
                    roc_auc_score(answered, scores),
                    average_precision_score(answered, scores),
                    roc_auc_score(answered, paper_scores(home, items)),
                    flagged.mean(),
                    flagged[answered].mean(),
                )
            )
        check_command(folder, address, [raws[number] for number in numbers], scores)
    return np.array(rows)


def paper_scores(home, items):
    """The paper ranks no mail, so its model is applied here: by cosine, over all its terms."""
    terms = profiling.paper_terms(home, home.config, None, 10**9)
    weights = {term.term: term.weight for term in terms}
    words = [count_unigrams(own_words(item)) for item in items]
    return [sum(weights.get(word, 0) for word in one) / math.sqrt(len(one) or 1) for one in words]


def check_command(folder, address, raws, expected):
    """The last person again, from an empty home and through the command line."""
    data.write_mbox(folder / "test.mbox", raws)
    home = folder / "other-home"
    data.penchant(home, "init", "--me", address)
    data.penchant(home, "source", "add", "mail", folder / "past.mbox")
    data.penchant(home, "sync")
    rows = data.penchant(home, "score", folder / "test.mbox", "--no-learning")
    np.testing.assert_allclose([row["score"] for row in rows], expected, rtol=1e-6)


def main():
    with ProcessPoolExecutor(2) as pool:
        results = dict(zip(data.MAILBOXES, pool.map(measure, data.MAILBOXES), strict=True))
    everyone = np.concatenate(list(results.values()))
    results["odd-numbered people"] = np.concatenate([rows[1::2] for rows in results.values()])
    results["everyone"] = everyone
    print(f"{'':20}{'people':>8}", *(f"{column:>16}" for column in COLUMNS))
    for name, rows in results.items():
        print(f"{name:20}{len(rows):8}", *(f"{value:16.3f}" for value in rows.mean(axis=0)))
    data.check_floor("AUC", everyone[:, 0].mean(), FLOOR)


if __name__ == "__main__":
    main()
