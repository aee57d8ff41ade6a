"""Table 1 of Bordea and Buitelaar's "Expertise Mining", two more sets, and speed beside YAKE."""

import math
import re
import time
from collections import Counter

import numpy as np
import yake
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

from benchmarks import data, keys
from penchant.operations.expertise.keyphrases import keyphrases
from penchant_profiles.text.languages import STOP_WORDS

DEPTHS = (5, 10, 15)
FLOORS = {"SemEval": (15, 27.5), "Inspec": (10, 35), "news": (10, 12.6)}
SPEED_FLOOR = 5
PUBLISHED = {
    "TF-IDF": (22, 7.5, 11.19, 17.7, 12.07, 14.35, 14.93, 15.28, 15.1),
    "naive Bayes": (21.4, 7.3, 10.89, 17.3, 11.8, 14.03, 14.53, 14.87, 14.7),
    "maximum entropy": (21.4, 7.3, 10.89, 17.3, 11.8, 14.03, 14.53, 14.87, 14.7),
    "the paper's method": (27.4, 9.35, 13.94, 23, 15.69, 18.65, 22, 22.51, 22.25),
}
TOP = max(DEPTHS)


def by_penchant(records, by_paper=False):
    found = keyphrases(map(keys.document, records), TOP, by_paper=by_paper)
    return [phrases for _, phrases in found]


def by_yake(records):
    extractor = yake.KeywordExtractor(lan="en", n=3, top=TOP)
    return [[phrase for phrase, _ in extractor.extract_keywords(one["text"])] for one in records]


def ngrams(text):
    """Runs of one to three words without a stop word: their counts by stem, and a spelling."""
    counts, spellings, run = Counter(), {}, []
    for word in re.findall(r"\w+(?:-\w+)*|\S", text.lower()):
        is_word = len(word) > 1 and word[0].isalpha() and word not in STOP_WORDS["en"]
        run = [*run[-2:], word] if is_word else []
        for start in range(len(run)):
            phrase = " ".join(run[start:])
            counts[stems := keys.stemmed(phrase)] += 1
            spellings.setdefault(stems, phrase)
    return counts, spellings


def tf_idf(records):
    """For each record, the spellings of its n-grams and their TF-IDF in this collection."""
    found = [ngrams(one["text"]) for one in records]
    holders = Counter(stems for counts, _ in found for stems in counts)
    for counts, spellings in found:
        weights = [n * math.log(len(records) / holders[stems]) for stems, n in counts.items()]
        yield list(spellings.values()), np.array(weights)[:, None] / counts.total()


def baselines(training, test):
    """As in the paper, the two learners have TF-IDF as their only feature."""
    seen, unseen = list(tf_idf(training)), list(tf_idf(test))
    is_key = []
    for record, (phrases, _) in zip(training, seen, strict=True):
        forms = frozenset().union(*keys.keys_of(record))
        is_key += [keys.stemmed(phrase) in forms for phrase in phrases]
    inputs = np.vstack([weights for _, weights in seen])
    bayes = GaussianNB().fit(inputs, is_key)
    entropy = LogisticRegression().fit(inputs / inputs.std(), is_key)
    scorers = {
        "TF-IDF": np.ravel,
        "naive Bayes": lambda weights: bayes.predict_joint_log_proba(weights) @ [-1, 1],
        "maximum entropy": lambda weights: entropy.decision_function(weights / inputs.std()),
    }
    return {
        name: [
            [phrases[at] for at in np.argsort(-score(weights), kind="stable")[:TOP]]
            for phrases, weights in unseen
        ]
        for name, score in scorers.items()
    }


def timed(method, records):
    with threadpool_limits(1):  # as in the command, or idle BLAS threads would spin
        start = time.process_time()
        return method(records), len(records) / (time.process_time() - start)


def print_row(name, values):
    print(f"{name:20}", *(f"{value:6.2f}" for value in values))


def main():
    checks, speeds = [], {}
    for name, (depth, floor) in FLOORS.items():
        training, test = keys.split(name)
        for method in (by_penchant, by_yake):
            method(training[:1])  # word lists are loaded before the clock starts
        ours, our_speed = timed(by_penchant, test)
        theirs, their_speed = timed(by_yake, test)
        speeds[name] = our_speed, their_speed, our_speed / their_speed
        lists = baselines(training, test)
        lists |= {"the paper's method": by_penchant(test, True), "YAKE": theirs, "default": ours}
        title = f"{name} ({len(test)})"
        print(f"\n{title:20}", *(f"{f'{mark}@{at}':>6}" for at in DEPTHS for mark in "PRF"))
        for method, found in lists.items():
            print_row(method, [mark for at in DEPTHS for mark in keys.marks(test, found, at)])
            if name == "SemEval" and method in PUBLISHED:
                print_row("  as published", PUBLISHED[method])
        checks.append((f"{name} F@{depth}", keys.marks(test, ours, depth)[2], floor))
    print(f"\n{'Texts per CPU second':20}", *(f"{one:>6}" for one in ("ours", "YAKE", "ratio")))
    for name, row in speeds.items():
        print_row(name, row)
    for check in [*checks, ("Speed over YAKE's on SemEval", speeds["SemEval"][2], SPEED_FLOOR)]:
        data.check_floor(*check)


if __name__ == "__main__":
    main()
