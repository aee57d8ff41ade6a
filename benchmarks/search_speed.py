"""How long a personalised search takes through the Python API, with every match reranked.

The mailbox is the three public ones, repeated under new Message-IDs to reach the size asked for.
"""

import argparse
import random
import re
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks import data
from penchant import Penchant
from penchant.config.editing import editing
from penchant.operations import jobs
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.text.languages import STOP_WORDS

FLOOR_SECONDS = {"whoosh": 0.2, "tantivy": 0.06}
"""For the p95 of one to three words."""
QUERIES = 500


def fill(home, folder, pool, size):
    data.write_mbox(
        folder / "all.mbox",
        (data.renamed(pool[at % len(pool)], at // len(pool)) for at in range(size)),
    )
    data.become(home, data.labels("rsig")["people"][0]["person"])
    data.add(home, "mail", "mail", folder / "all.mbox")
    jobs.sync(home)


def kinds_of_query(pool):
    """Words are drawn by how often they occur."""
    chance = random.Random(0)
    texts = [
        re.findall(r"[a-z]{2,}", read_mail(raw).text.lower()) for raw in chance.sample(pool, 600)
    ]
    words = [word for text in texts for word in text if word not in STOP_WORDS["en"]]
    pairs = [pair for text in texts for pair in pairwise(text)]
    telling = [" ".join(pair) for pair in pairs if STOP_WORDS["en"].isdisjoint(pair)]
    some = QUERIES // 10
    return {
        "one to three words": [
            " ".join(chance.sample(words, chance.randint(1, 3))) for _ in range(QUERIES)
        ],
        "a phrase": [f'"{pair}"' for pair in chance.sample(telling, some)],
        "a prefix": [f"{word[:4]}*" for word in chance.sample(words, some)],
        "a short prefix": [f"{word[:3]}*" for word in chance.sample(words, some)],
        "a word and filters": [
            f"{word} after:2015 -from:me in:mail" for word in chance.sample(words, some)
        ],
    }


def measure(folder, pool, floor):
    slowest = {}
    with Penchant(folder) as penchant:
        penchant.search("model")
        for kind, queries in kinds_of_query(pool).items():
            seconds = []
            for query in queries:
                started = time.perf_counter()
                penchant.search(query)
                seconds.append(time.perf_counter() - started)
            median, slowest[kind] = np.quantile(seconds, [0.5, 0.95])
            print(f"{kind:20} median {1000 * median:5.0f} ms   p95 {1000 * slowest[kind]:5.0f} ms")
    if slowest["one to three words"] > floor:
        raise SystemExit(f"p95 is above its bound of {floor} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--keep", type=Path, help="a folder to build the home in, or to reuse")
    parser.add_argument("--engine", choices=FLOOR_SECONDS, default="whoosh")
    options = parser.parse_args()
    pool = [raw for mailbox in data.MAILBOXES for raw in data.messages(mailbox)]
    with data.scratch_home(options.keep) as (home, folder):
        with editing(home.paths.config) as config:
            config["search"] = {"engine": options.engine}
        if not home.config.sources:
            fill(home, folder, pool, options.messages)
        jobs.sync(home)
        measure(home.paths.data, pool, FLOOR_SECONDS[options.engine])


if __name__ == "__main__":
    main()
