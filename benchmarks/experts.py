"""Do earlier papers find a workshop's editors, and the venue of a later paper?"""

import random
import time
from collections import Counter

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import LabelBinarizer, normalize

from benchmarks import data
from penchant.operations import jobs
from penchant.operations.expertise.experts import Factor, experts
from penchant.operations.expertise.venues import venues
from penchant_filters.experts.venue_names import series
from penchant_profiles.document import Document, Kind

FLOOR = 0.145
DEPTH = 1000
CUTS = (5, 10, 15)
METHODS = {"TF-IRF": Factor.TFIRF, "YearCount": Factor.YEARS, "default": None}
PUBLISHED = {
    "TF-IRF": (3.43, 2.32, 2.77, 3.23, 4.37, 3.71, 2.49, 5.05, 3.34),
    "YearCount": (4.24, 2.87, 3.42, 4.55, 6.15, 5.23, 3.84, 7.79, 5.14),
    "Sindice": (11.31, 7.65, 9.13, 9.39, 12.70, 10.80, 7.47, 15.16, 10.01),
}
DRAFTS = 1500


def average_precision(ranking, answers):
    ranks = [rank for rank, name in enumerate(ranking, 1) if name in answers]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(answers)


def table_row(rankings, tasks):
    """Micro-averaged precision, recall and F at each cut, in per cent."""
    wanted = sum(len(task["editors"]) for task in tasks)
    for cut in CUTS:
        pairs = zip(rankings, tasks, strict=True)
        found = sum(len(set(names[:cut]) & set(task["editors"])) for names, task in pairs)
        given = cut * len(tasks)
        yield from (100 * found / given, 100 * found / wanted, 200 * found / (given + wanted))


def measure_experts(home):
    tasks = data.records("acl_task_experts")
    started = time.process_time()
    for task in tasks:
        experts(home, task["topic"], 10)
    print(f"One topic takes {(time.process_time() - started) / len(tasks) * 1000:.0f} ms of CPU.\n")
    # The default first, as it is before any mining.
    rankings = {
        name: [[one.name for one in experts(home, task["topic"], DEPTH, factor)] for task in tasks]
        for name, factor in reversed(METHODS.items())
    }
    print(f"{'Table 2':22}", *(f"{cut}{what}".rjust(6) for cut in CUTS for what in "PRF"))
    rows = {name: table_row(rankings[name], tasks) for name in METHODS}
    for name, row in (
        rows | {f"{name}, published": row for name, row in PUBLISHED.items()}
    ).items():
        print(f"{name:22}", *(f"{value:6.2f}" for value in row))
    print(
        "The published rows are of other workshops. Sindice has closed, and OpenAlex's hit counts"
    )
    print("in its place cannot be measured offline.\n")
    print(f"{'MAP':22}", *(f"{one:>8}" for one in ("even", "odd", "all", "authors")))
    for name in METHODS:
        editors, authors = (
            [average_precision(*pair) for pair in zip(rankings[name], answers, strict=True)]
            for answers in ([task[key] for task in tasks] for key in ("editors", "authors"))
        )
        means = map(np.mean, (editors[::2], editors[1::2], editors, authors))
        print(f"{name:22}", *(f"{value:8.3f}" for value in means))
    return np.mean(editors)


def centroid_rankings(known, drafts):
    vectoriser = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2)
    words = vectoriser.fit_transform(f"{one['title']} {one['abstract']}" for one in known)
    labels = LabelBinarizer(sparse_output=True)
    centroids = normalize(labels.fit_transform([series(one["venue"]) for one in known]).T @ words)
    asked = vectoriser.transform(f"{one['title']} {one['abstract']}" for one in drafts)
    return labels.classes_[np.argsort(-(asked @ centroids.T).toarray())[:, :5]].tolist()


def measure_venues(home, known, later):
    counts = Counter(series(one["venue"]) for one in known)
    drafts = random.Random(0).sample([p for p in later if series(p["venue"]) in counts], DRAFTS)
    documents = (Document(Kind.FILE, "draft", one["title"], one["abstract"]) for one in drafts)
    rankings = {
        "most frequent": [[name for name, _ in counts.most_common(5)]] * len(drafts),
        "TF-IDF centroid": centroid_rankings(known, drafts),
        "default": [[one.name for one in venues(home, draft, 5)] for draft in documents],
    }
    print(f"\n{'Venues':22} {'top 1':>8} {'top 5':>8}")
    accuracy = {}
    for name, ranked in rankings.items():
        pairs = [(series(one["venue"]), names) for one, names in zip(drafts, ranked, strict=True)]
        accuracy[name] = [np.mean([true in names[:k] for true, names in pairs]) for k in (1, 5)]
        print(f"{name:22}", *(f"{value:8.3f}" for value in accuracy[name]))
    return accuracy


def main():
    papers = data.records("acl_papers")
    with data.scratch_home() as (home, folder):

        def know(name, years):
            chosen = [one for one in papers if one["year"] in years]
            data.write_csl(folder / f"{name}.json", chosen, credited=True)
            data.add(home, name, "bibliography", folder / f"{name}.json", use=("experts",))
            jobs.sync(home)

        know("early", range(2020))
        mean_precision = measure_experts(home)
        know("late", [2020])
        known = [one for one in papers if one["year"] <= 2020]
        accuracy = measure_venues(home, known, [one for one in papers if one["year"] == 2021])
    data.check_floor("Expert MAP", mean_precision, FLOOR)
    for k, value, floor in zip((1, 5), accuracy["default"], accuracy["most frequent"], strict=True):
        data.check_floor(f"Venue accuracy in the top {k}", value, floor)


if __name__ == "__main__":
    main()
