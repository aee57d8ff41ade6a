"""Does a one-word query find this person's later papers, given their earlier ones?
And does it find more of them once they have opened some results of other queries?"""

import argparse
import math
import random
import re
from itertools import islice

import numpy as np

from benchmarks import data
from penchant.operations import jobs
from penchant.operations.search.searching import search
from penchant_profiles.text.languages import STOP_WORDS

FLOOR = 0.27
KNOWN_ITEM_FLOOR, KNOWN_ITEM_SHARE = 0.78, 0.97
DEPTH = 10
LOOK_UPS_PER_USER = 10
STRAY_CLICKS = 0.05


def ndcg(ranking, relevant):
    gain = sum(1 / math.log2(rank + 2) for rank, one in enumerate(ranking) if one in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(relevant), DEPTH)))


def ranked(home, query, ignore=(), plain=False):
    hits = search(home, query, plain=plain).in_order()
    return list(islice((one.id for _, one in hits if one.id not in ignore), DEPTH))


def title_words(paper):
    words = re.findall(r"[a-z]{2,}", paper["title"].lower())
    return [word for word in words if word not in STOP_WORDS["en"]]


def broad_scores(home, user, without=frozenset(), plain=False):
    """The nDCG of each query that has a relevant paper left."""
    return [
        ndcg(ranked(home, query["query"], without.union(user["ignore"]), plain), relevant)
        for query in user["queries"]
        if (relevant := set(query["relevant"]) - without)
    ]


def draw_look_ups(papers, chance):
    """Three words of a title, and the paper that is meant."""
    return [
        (" ".join(chance.sample(words, min(3, len(words)))), paper["id"])
        for paper in chance.sample(papers, LOOK_UPS_PER_USER)
        for words in [title_words(paper)]
    ]


def reciprocal_ranks(home, look_ups, plain=False):
    rankings = [(ranked(home, query, plain=plain), wanted) for query, wanted in look_ups]
    return [1 / (one.index(wanted) + 1) if wanted in one else 0 for one, wanted in rankings]


def browse(home, queries, wanted, unseen, chance):
    """Looks at rank r with probability 1/r, and opens what is wanted and a few others.
    Returns, for each click, whether it was wanted."""
    clicks = []
    for query in queries:
        results = search(home, query)
        for hit in results.hits(DEPTH):
            is_wanted = hit.document.id in wanted
            appeal = 1 if is_wanted else STRAY_CLICKS * (hit.document.id not in unseen)
            if chance.random() < appeal / hit.rank:
                results.note_opened(hit)
                clicks.append(is_wanted)
    return clicks


def with_clicks(home, user, papers, look_ups, chance):
    """The user searches for half of their later papers. The other half is then measured."""
    later = sorted({one for query in user["queries"] for one in query["relevant"]})
    wanted = frozenset(chance.sample(later, len(later) // 2))
    queries = {word for one in wanted for word in title_words(papers[one])}
    queries -= {query["query"] for query in user["queries"]}
    before = broad_scores(home, user, wanted)
    clicks = browse(home, sorted(queries), wanted, set(later) - wanted, chance)
    jobs.sync(home)
    measured = {
        "clicks: share that were wanted": clicks,
        "clicks: per user": [len(clicks)],
        "clicks: nDCG@10 before": before,
        "clicks: nDCG@10 after": broad_scores(home, user, wanted),
        "clicks: known-item MRR after": reciprocal_ranks(home, look_ups),
    }
    home.store.clicks.forget()
    return measured


def main(clicks):
    papers = {paper["id"]: paper for paper in data.records("acl_papers")}
    indexed = [paper for paper in papers.values() if paper["year"] >= 2020 and paper["abstract"]]
    chance, users = random.Random(0), []
    with data.scratch_home() as (home, folder):
        data.write_csl(folder / "field.json", indexed)
        data.write_csl(folder / "mine.json", [])
        data.add(home, "field", "bibliography", folder / "field.json", use=("search",))
        data.add(home, "mine", "bibliography", folder / "mine.json", use=("profile",))
        for number, user in enumerate(data.records("acl_task_search")):
            data.write_csl(folder / "mine.json", [papers[one] for one in user["profile"]])
            jobs.sync(home)
            look_ups = draw_look_ups(indexed, chance)
            measured = {
                "nDCG@10": broad_scores(home, user),
                "nDCG@10, plain": broad_scores(home, user, plain=True),
                "known-item MRR": reciprocal_ranks(home, look_ups),
                "known-item MRR, plain": reciprocal_ranks(home, look_ups, plain=True),
            }
            if clicks:
                measured |= with_clicks(home, user, papers, look_ups, random.Random(number))
            users.append(measured)

    def mean(name, among=users):
        return np.mean([value for one in among for value in one[name]])

    print(f"{'':32} {'everyone':>9} {'odd users':>9}")
    for name in users[0]:
        print(f"{name:32} {mean(name):9.3f} {mean(name, users[1::2]):9.3f}")
    data.check_floor("nDCG@10", mean("nDCG@10"), FLOOR)
    floor = max(KNOWN_ITEM_FLOOR, KNOWN_ITEM_SHARE * mean("known-item MRR, plain"))
    for name in ["known-item MRR"] + ["clicks: known-item MRR after"] * clicks:
        data.check_floor(name, mean(name), round(floor, 4))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", action="store_true", help="also simulate opened results")
    main(parser.parse_args().clicks)
