"""Does a one-word query find this person's later papers, given their earlier ones?"""

import json
import math
import random
import re
from itertools import islice

import numpy as np

from benchmarks import data
from penchant.operations import jobs
from penchant.operations.searching import search
from penchant_profiles.text.languages import STOP_WORDS

FLOOR = 0.25
DEPTH = 10
LOOK_UPS_PER_USER = 10
COLUMNS = ("nDCG@10", "plain", "known-item MRR", "plain")


def write_csl(path, papers):
    path.write_text(
        json.dumps([{k: one[k] for k in ("id", "title", "abstract")} for one in papers])
    )


def ndcg(ranking, relevant):
    gain = sum(1 / math.log2(rank + 2) for rank, one in enumerate(ranking) if one in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(relevant), DEPTH)))


def ranked(home, query, plain, ignore=()):
    hits = search(home, query, plain=plain).in_order()
    return list(islice((one.id for _, one in hits if one.id not in ignore), DEPTH))


def look_up(home, paper, chance):
    """The reciprocal rank for three words of the title, personalised and plain."""
    words = [
        w for w in re.findall(r"[a-z]{2,}", paper["title"].lower()) if w not in STOP_WORDS["en"]
    ]
    query = " ".join(chance.sample(words, min(3, len(words))))
    rankings = [ranked(home, query, plain) for plain in (False, True)]
    return [1 / (one.index(paper["id"]) + 1) if paper["id"] in one else 0 for one in rankings]


def main():
    papers = {paper["id"]: paper for paper in data.records("acl_papers")}
    indexed = [paper for paper in papers.values() if paper["year"] >= 2020 and paper["abstract"]]
    chance = random.Random(0)
    broad, exact = [], []
    with data.scratch_home() as (home, folder):
        write_csl(folder / "field.json", indexed)
        write_csl(folder / "mine.json", [])
        data.add(home, "field", "bibliography", folder / "field.json", use=("search",))
        data.add(home, "mine", "bibliography", folder / "mine.json", use=("profile",))
        for number, user in enumerate(data.records("acl_task_search")):
            write_csl(folder / "mine.json", [papers[one] for one in user["profile"]])
            jobs.sync(home)
            for query in user["queries"]:
                rankings = [ranked(home, query["query"], p, user["ignore"]) for p in (False, True)]
                broad.append([number, *(ndcg(one, query["relevant"]) for one in rankings)])
            for paper in chance.sample(indexed, LOOK_UPS_PER_USER):
                exact.append([number, *look_up(home, paper, chance)])
    broad, exact = np.array(broad), np.array(exact)
    print(f"{'':20}", *(f"{column:>16}" for column in COLUMNS))
    for name, step in (("odd-numbered users", 2), ("everyone", 1)):
        means = [rows[rows[:, 0] % step == step - 1, 1:].mean(axis=0) for rows in (broad, exact)]
        print(f"{name:20}", *(f"{value:16.3f}" for value in np.concatenate(means)))
    data.check_floor("nDCG@10", broad[:, 1].mean(), FLOOR)


if __name__ == "__main__":
    main()
