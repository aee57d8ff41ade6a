"""Penchant beside notmuch, Recoll, bogofilter and YAKE, each as its users call it.

The Maildir is the rsig and openbmc mailboxes, and the messages to score are r-help's.
"""

import argparse
import math
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import data, invented, keys
from benchmarks.measuring import clocked, timed
from benchmarks.serving import serving
from penchant.store.store import Counter

SCORED, PAPERS, QUERIES = 20_000, 40, 200
SYNC_TARGETS = {"whoosh": (2, 4), "tantivy": (6, 10)}

_YAKE = """
import pathlib, sys, yake
extractor = yake.KeywordExtractor(lan="en", n=3, top=15)
for name in sys.argv[1:]:
    print(name, *extractor.extract_keywords(pathlib.Path(name).read_text()))
"""


class Row(NamedTuple):
    work: str
    seconds: float
    floor: str
    goal: str
    is_met: bool
    peer: str = ""
    peer_seconds: float = math.nan

    def __str__(self):
        ratio = f"{self.peer_seconds:8.3f} s {self.peer_seconds / self.seconds:6.2f}x"
        return (
            f"{self.work:30} {self.seconds:8.3f} s  {self.peer:10} {ratio if self.peer else '':18}"
            f" {self.floor:>7} {self.goal:>7}  {'' if self.is_met else 'BELOW THE FLOOR'}"
        )


def race(work, seconds, peer, peer_seconds, floor, goal):
    is_met = peer_seconds / seconds >= floor
    return Row(work, seconds, f"{floor}x", f"{goal}x" if goal else "", is_met, peer, peer_seconds)


def expect(who, count, wanted, share=0.99):
    """Doing less would make a program look quick."""
    if count != wanted:
        print(f"({who}: {count:,} of {wanted:,})")
    if count < share * wanted:
        sys.exit(f"{who} did too little for its time to count")


def write_maildir(maildir, share):
    """Just written, it is in the page cache for everyone."""
    raws = [raw for box in ("rsig", "openbmc") for raw in first(data.messages(box), share)]
    for part in ("cur", "new", "tmp"):
        (maildir / part).mkdir(parents=True)
    for number, raw in enumerate(raws):
        (maildir / "cur" / f"{number:06}.x:2,S").write_bytes(raw)
    return len(raws)


def first(items, share):
    return items[: math.ceil(share * len(items))]


def index_by_notmuch(folder, maildir, size):
    (folder / "notmuch").mkdir()
    config = folder / "notmuch.conf"
    config.write_text(f"[database]\npath={folder / 'notmuch'}\nmail_root={maildir}\n")
    seconds = timed(data.output, "notmuch", f"--config={config}", "new", "--quiet")
    expect("notmuch", int(data.output("notmuch", f"--config={config}", "count", "*")), size)
    return seconds


def index_by_recoll(config, maildir, size):
    """At normal priority, and without the spelling dictionary, which Penchant has no match for."""
    config.mkdir()
    (config / "recoll.conf").write_text(
        f"topdirs = {maildir}\nidxniceprio = 0\nmonioniceclass = 2\nnoaspell = 1\n"
    )
    seconds = timed(data.output, "recollindex", "-c", config)
    found = data.output("recollq", "-c", config, "-b", "-n", 2 * size, "mime:message/rfc822")
    expect("Recoll", len(set(found.split())), size)
    return seconds


def first_sync(home, maildir, size, engine):
    data.become(home, data.labels("rsig")["people"][0]["person"])
    data.use_engine(home, engine)
    data.add(home, "mail", "mail", maildir)
    seconds = timed(data.run, home.paths.data, "sync")
    unindexed = home.store.get(Counter.UNINDEXED)
    expect("Penchant", home.store.source("mail").count() - unindexed, size, 1)
    return seconds


def searching(home, engine, recoll, queries):
    """In turns, so that both meet the same load."""
    ours, theirs = [], []
    with serving(home) as (_, site):
        data.run(home.paths.data, "sync")  # waits out the daemon's first pass
        for query in queries:
            ours.append(clocked(site.search, query))
            theirs.append(clocked(data.output, "recollq", "-c", recoll, "-n", 10, query))
    expect("queries that Penchant answered", sum(bool(hits) for hits, _ in ours), len(ours), 0.9)
    expect("that Recoll did", sum("file://" in text for text, _ in theirs), len(theirs), 0.9)
    seconds, peer_seconds = (median(time for _, time in one) for one in (ours, theirs))
    work = f"search in the daemon, {engine}"
    return Row(work, seconds, "30 ms", "2x", seconds <= 0.03, "recollq", peer_seconds)


def starting(home, engine, queries, raws):
    def run(*arguments, given=b""):
        return timed(data.run, home.paths.data, *arguments, given=given)

    # The filter hides its failures, and they are quick.
    scored = data.run(home.paths.data, "mail", "filter", given=raws[0])
    expect("mail filter", scored.count("X-Penchant-Score:"), 1)
    times = {
        "search": [run("search", query) for query in queries],
        "mail filter": [run("mail", "filter", given=raw) for raw in raws],
        "status": [run("status") for _ in raws],
    }
    for name, seconds in times.items():
        typical = median(seconds)
        yield Row(f"{name}, {engine}", typical, "450 ms", "200 ms", typical <= 0.45)


def scoring(home, folder, raws):
    """bogofilter is trained on the same person's threads, with the answered ones as its spam."""
    known, person = data.messages("rsig"), data.labels("rsig")["people"][0]
    bogofilter = "bogofilter", "-CeM", "-d", folder / "bogofilter", "-I", folder / "some.mbox"
    for option, numbers in (("-s", person["train_pos"]), ("-n", person["train_neg"])):
        data.write_mbox(folder / "some.mbox", [known[number] for number in numbers])
        data.output(*bogofilter, option)
    data.write_mbox(folder / "some.mbox", raws)
    score = home.paths.data, "score", folder / "some.mbox"
    expect("bogofilter", len(data.output(*bogofilter, "-TT").split()), len(raws))
    expect("Penchant", len(data.penchant(*score)), len(raws), 1)
    times = [(timed(data.run, *score), timed(data.output, *bogofilter, "-TT")) for _ in range(3)]
    ours, theirs = map(median, zip(*times, strict=True))
    return race(f"score {len(raws):,} messages", ours, "bogofilter", theirs, 0.5, 2)


def key_phrases(home, folder, papers):
    paths = [folder / f"{paper['id']}.txt" for paper in papers]
    for path, paper in zip(paths, papers, strict=True):
        path.write_text(paper["text"])
    seconds = {}
    for who, command in (
        ("Penchant", [*data.PENCHANT, "keyphrases", "--top", 15]),
        ("YAKE", [sys.executable, "-c", _YAKE]),
    ):
        env = data.environment(home.paths.data)
        data.output(*command, paths[0], env=env)  # brings the word lists into the page cache
        printed, seconds[who] = clocked(data.output, *command, *paths, env=env)
        expect(who, sum(path.name in printed for path in paths), len(paths))
    work = f"key phrases of {len(paths)} papers"
    return race(work, seconds["Penchant"], "YAKE", seconds["YAKE"], 5, None)


def measure(folder, share):
    maildir, recoll = folder / "Maildir", folder / "recoll"
    size = write_maildir(maildir, share)
    indexing = {
        "notmuch": index_by_notmuch(folder, maildir, size),
        "Recoll": index_by_recoll(recoll, maildir, size),
    }
    print(f"{size:,} messages:", ", ".join(f"{who} {s:.1f} s" for who, s in indexing.items()))
    print(f"\n{'':30} {'Penchant':>10}  {'peer':21} {'ratio':>7} {'floor':>7} {'goal':>7}")
    faster = min(indexing, key=indexing.get)
    posts = [post for box in ("rsig", "openbmc") for post in first(invented.real_posts(box), share)]
    queries = invented.queries([post.text for post in posts], QUERIES)
    raws = first(data.messages("rhelp")[:SCORED], share)
    for engine, targets in SYNC_TARGETS.items():
        times = []
        for _ in range(2):  # a peer's one run is long enough to even out the machine's moods
            with data.scratch_home() as (home, _):
                times.append(first_sync(home, maildir, size, engine))
        with data.scratch_home() as (home, _):
            seconds = median([*times, first_sync(home, maildir, size, engine)])
            yield race(f"first sync, {engine}", seconds, faster, indexing[faster], *targets)
            yield searching(home, engine, recoll, queries)
            yield from starting(home, engine, queries[:9], raws[:9])
            if engine == "whoosh":  # which has no part in these
                yield scoring(home, folder, raws)
                yield key_phrases(home, folder, first(keys.split("SemEval")[1][:PAPERS], share))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of each input, for a trial run")
    share = parser.parse_args().share
    data.compile_product()
    missed = []
    with TemporaryDirectory() as folder:
        for row in measure(Path(folder), share):
            print(row, flush=True)
            if not row.is_met:
                missed.append(row.work)
    if missed:
        sys.exit(f"Below the floor: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
