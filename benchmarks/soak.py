"""The real daemon under steady mail, file changes, searches and page views: does it stay level?"""

import argparse
import sys
import time
from itertools import cycle

import numpy as np
import psutil

from benchmarks import daemon as delays
from benchmarks.measuring import family, private_megabytes, total
from benchmarks.serving import serving
from benchmarks.world import WORD, world

PERIODS = 10
FILES = 20
# How to take each measure of one process, and by what share and amount the total may rise.
MEASURES = {
    "private MB": (private_megabytes, 0.1, 0),
    "threads": (psutil.Process.num_threads, 0, 2),
    "processes": (lambda _: 1, 0, 1),
    "file handles": (psutil.Process.num_fds, 0, 5),
}


def rising(periods):
    """Compares the lowest values, which a leak raises and passing work does not.

    The first three tenths are for warming up. The next two are set against the last two.
    """
    early, late = np.vstack(periods[3:5]).min(axis=0), np.vstack(periods[-2:]).min(axis=0)
    return [
        f"{name} rose from {before:.0f} to {after:.0f}"
        for (name, (_, share, amount)), before, after in zip(
            MEASURES.items(), early, late, strict=True
        )
        if after > before * (1 + share) + amount
    ]


def load(person, site):
    """Each step is a search, a page view, and a message or a change to a file."""
    pages = cycle([fetch for _, fetch in site.pages(WORD)])
    for step, query in enumerate(cycle(person.queries["words"])):
        site.search(query)
        next(pages)()
        name = f"changing-{step // 2 % FILES}.txt"
        if step % 2:
            mail = person.writer.message(time.time())
            person.server.deliver(mail.raw, folder="Sent" if mail.is_own else "INBOX")
        elif step % 14:
            person.write_note(name)
        else:
            (person.folder / "notes" / name).unlink(missing_ok=True)
        yield


def soak(daemon, steps, seconds):
    """Takes a step a second, and returns each period's samples."""
    periods, began = [], time.monotonic()
    print("minute", *(f"{name:>14}" for name in MEASURES), "  (lowest-highest)")
    for period in range(1, PERIODS + 1):
        samples = []
        while not samples or time.monotonic() < began + seconds * period / PERIODS:
            due = time.monotonic() + 1
            next(steps)
            time.sleep(max(0, due - time.monotonic()))
            samples.append([total(family(daemon), take) for take, *_ in MEASURES.values()])
        periods.append(samples)
        spans = (f"{min(values):.0f}-{max(values):.0f}" for values in zip(*samples, strict=True))
        print(
            f"{(time.monotonic() - began) / 60:6.1f}", *(f"{one:>14}" for one in spans), flush=True
        )
    return periods


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--messages", type=int, default=10_000, help="to begin with")
    options = parser.parse_args()
    with world(options.messages) as person, serving(person.home) as (daemon, site):
        person.run("sync")
        person.run("topics")  # so that there are pages about them
        periods = soak(daemon, load(person, site), 60 * options.minutes)
        # It must have kept up, and by itself.
        delays.file_delay(person, "last.txt")
        delays.flag_delays(person)
        delays.check_marks(person)
        print(", ".join(f"{n:,} {what}" for what, n in person.home.store.log.counts().items()))
    if faults := rising(periods):
        sys.exit(f"Not level: {'; '.join(faults)}")


if __name__ == "__main__":
    main()
