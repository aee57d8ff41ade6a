"""The real daemon's figures for `scaling`, during its first sync and after."""

import math
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from statistics import median

import numpy as np

from benchmarks import data
from benchmarks.figures import Figure
from benchmarks.measuring import family, measured, private_megabytes, timed, total, wait_for
from benchmarks.serving import serving
from benchmarks.world import WORD
from penchant.operations.search.searching import search
from penchant.operations.status import progress

TRIALS = 7
MORE = 3_000  # messages, in a source that is added later
PAGE_SECONDS, PEAK_MEGABYTES, IDLE_MEGABYTES, IDLE_PER_CENT, SYNC_SECONDS = 0.3, 800, 250, 1, 3
SEARCH_SECONDS = {"whoosh": 0.2, "tantivy": 0.06}


def flag_delays(world):
    """From the server's announcement to another client, until the flag is set and journalled."""
    server, store, account = world.server, world.home.store, world.server.url
    delays = []
    with server.client("INBOX") as listener, server.client() as sender:
        for _ in range(TRIALS):
            before = store.log.counts()
            listener.noop()
            listener.idle()
            sender.append("INBOX", world.urgent_mail())
            while not any(news[1] == b"EXISTS" for news in listener.idle_check(60)):
                pass
            delay = wait_for(
                lambda before=before: (
                    store.log.counts()["scored"] > before["scored"]
                    and not store.journal.pending(account)
                )
            )
            listener.idle_done()
            assert store.log.counts()["flagged"] > before["flagged"], "it was not flagged"
            delays.append(delay)
    return delays


def file_delay(world, name):
    word = world.write_note(name)
    return wait_for(lambda: search(world.home, word).hits(1))


def new_file(world, when):
    delays = [file_delay(world, f"new-{time.time_ns()}.txt") for _ in range(TRIALS)]
    return Figure(f"{when}new file, saved to found", median(delays), is_level=True)


def new_message(world, when):
    delay = median(flag_delays(world))
    return Figure(f"{when}new message, announced to flagged", delay, is_level=True)


def fetching(fetch):
    """A page that fails is not a quick one, and does not end the run."""
    try:
        return timed(fetch)
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return math.nan


def viewing(pages, syncing, when):
    """Each page in turn, until the sync ends."""
    seconds = defaultdict(list)
    while not (seconds and syncing.done()):
        for name, fetch in pages.items():
            seconds[name].append(fetching(fetch))
            time.sleep(0.2)
    return [
        Figure(f"{when}{name}, p95", np.quantile(times, 0.95), bound=PAGE_SECONDS)
        for name, times in seconds.items()
    ]


def first_sync(world, site, size, began):
    """With a user at work meanwhile, though a small sync ends before they have tried everything."""
    home, when, pages = world.home, "first sync: ", site.navigation(WORD)
    del pages["/experts"]  # which would add the mining of topics to the sync's time and memory

    def sync():
        world.run("sync")
        return time.monotonic() - began

    def can_flag():
        snapshot = home.snapshots.current()
        return snapshot and snapshot.summary.has_threshold

    with ThreadPoolExecutor() as pool:
        syncing = pool.submit(sync)
        views = pool.submit(viewing, pages, syncing, when)
        wait_for(can_flag, 900)
        yield Figure(f"{when}until it can flag", time.monotonic() - began)
        search_seconds = timed(world.run, "search", WORD)
        tried = (
            new_message(world, when),
            new_file(world, when),
            Figure(f"{when}search", search_seconds),
        )
        yield from tried if progress(home) else ()
    counts = {name: home.store.source(name).count() for name in home.config.sources}
    assert counts["mail"] >= size, "the sync is not complete"
    yield Figure("first sync", syncing.result())
    yield Figure("first sync, per 1,000 items", 1000 * syncing.result() / sum(counts.values()))
    yield from views.result()


def searching(world, site, engine):
    site.search("warm")
    for kind, queries in world.queries.items():
        seconds = [timed(site.search, query) for query in queries]
        bound = SEARCH_SECONDS[engine] if kind == "words" else math.inf
        yield Figure(f"search for {kind} on {engine}, median", median(seconds))
        yield Figure(f"search for {kind} on {engine}, p95", np.quantile(seconds, 0.95), bound=bound)


def idling(daemon):
    """The quietest of three spells, since upkeep that is owed for earlier work may fall in one."""
    shares = []
    while len(shares) < 3 and min(shares, default=100) > IDLE_PER_CENT:
        shares.append(daemon.cpu_percent(10))
    yield Figure("idle, of a core", min(shares), "%", bound=IDLE_PER_CENT)
    memory = total(family(daemon), private_megabytes)
    yield Figure("idle, private memory", memory, "MB", bound=IDLE_MEGABYTES)


def check_marks(world):
    with world.server.client("INBOX") as client:
        unread, flagged = client.search("UNSEEN"), client.search("FLAGGED")
        assert len(unread) == world.home.store.log.counts()["scored"], "mail was read, or missed"
        assert flagged == client.search(["UNSEEN", "KEYWORD", "$Penchant"]), "a stray flag"


def measure(world, size):
    is_new, began = not world.home.store.source("mail").count(), time.monotonic()
    with ExitStack() as stack:
        with measured() as cost:
            daemon, site = stack.enter_context(serving(world.home))
            yield from first_sync(world, site, size, began) if is_new else ()
        if is_new:
            yield Figure("first sync, private memory", cost.megabytes, "MB", bound=PEAK_MEGABYTES)
        world.run("sync")
        yield new_message(world, "")
        yield new_file(world, "")
        world.run("sync")
        yield Figure(
            "sync through the daemon, nothing new", timed(world.run, "sync"), bound=SYNC_SECONDS
        )
        yield from searching(world, site, "whoosh")
        yield from idling(daemon)
        yield Figure("stopping the daemon", timed(stack.close))
    check_marks(world)


def tour(world):
    """Each page and call: the median of four requests, and the first."""
    with serving(world.home) as (_, site):
        world.run("sync")
        for name, fetch in chain(site.pages(WORD), site.calls(WORD, world.writer.note()[:2000])):
            seconds = [fetching(fetch) for _ in range(4)]
            yield Figure(name, np.median(seconds), first=seconds[0])
        pages, more = site.navigation(WORD), world.folder / "more.mbox"
        data.write_mbox(more, (mail.raw for mail in world.writer.history(MORE)))
        world.run("source", "add", "mail", more, "--name", "more")
        with ThreadPoolExecutor() as pool:
            syncing = pool.submit(world.run, "sync")
            yield from viewing(pages, syncing, "while a source is added: ")
        syncing.result()
        yield Figure("source remove MORE", timed(world.run, "source", "remove", "more"))


def on_tantivy(world):
    with serving(world.home) as (_, site):
        world.run("sync")
        yield from searching(world, site, "tantivy")
        yield new_file(world, "on tantivy: ")
