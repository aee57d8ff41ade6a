"""What does it cost to mine the ACL papers, to add one, and to read topics? And what are they?"""

import json
import os
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from benchmarks import data
from penchant.operations import jobs
from penchant.operations.expertise.mining import Method, mined
from penchant.operations.expertise.topics import documents_of, top_topics, topic_detail

SHOWN = 50
MEGABYTE = 2**20


def write_csl(path, papers):
    entries = [
        {key: one[key] for key in ("id", "title", "abstract")}
        | {"author": [{"literal": name} for name in one["authors"]]}
        | {"issued": {"date-parts": [[one["year"]]]}}
        for one in papers
    ]
    path.write_text(json.dumps(entries))


@contextmanager
def measuring(name):
    """Of the processes that are started meanwhile, all together."""
    done, peak = threading.Event(), [0]

    def sample():
        while not done.wait(0.2):
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                peak.append(sum(one.memory_info().rss for one in children))

    def processor_time():
        return os.times().children_user + os.times().children_system

    threading.Thread(target=sample, daemon=True).start()
    started, used = time.monotonic(), processor_time()
    yield
    done.set()
    spent = f"{time.monotonic() - started:.1f} s, {processor_time() - used:.1f} s of CPU"
    print(f"{name}: {spent}, {max(peak) / MEGABYTE:.0f} MB", flush=True)


def time_reading(name, read):
    started = time.process_time()
    read()
    print(f"{name}: {1000 * (time.process_time() - started):.0f} ms of CPU")


def main():
    papers = data.records("acl_papers")
    with data.scratch_home() as (home, folder):
        write_csl(path := folder / "acl.json", papers[:-1])
        data.add(home, "acl", "bibliography", path, use=("experts",))
        jobs.sync(home)
        with measuring("first use"):
            data.penchant(home.paths.data, "topics")
        write_csl(path, papers)
        jobs.sync(home)
        with measuring("after adding one paper"):
            data.penchant(home.paths.data, "topics")
        with measuring("the paper's method, after that"):
            data.penchant(home.paths.data, "topics", "--method", "paper")
        with measuring("with nothing new"):
            data.penchant(home.paths.data, "topics")
        theirs = documents_of(home, papers[-1]["authors"][-1], None)
        time_reading("a page of topics", lambda: top_topics(mined(home), SHOWN))
        time_reading(
            "a person's, given their papers", lambda: top_topics(mined(home), SHOWN, theirs)
        )
        time_reading("one in detail", lambda: topic_detail(mined(home), "MT", 10, None))
        for method in Method:
            found = mined(home, method)
            print(f"\n{method}, of {len(found.topics):,}:", end=" ")
            print("; ".join(one.topic for one in top_topics(found, SHOWN)))


if __name__ == "__main__":
    main()
