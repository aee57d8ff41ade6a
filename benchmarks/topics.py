"""What does it cost to mine the ACL papers, to add one, and to read topics? And what are they?"""

import time

from benchmarks import data
from benchmarks.measuring import measured
from penchant.operations import jobs
from penchant.operations.expertise.mining import Method, mined
from penchant.operations.expertise.topics import documents_of, top_topics, topic_detail

SHOWN = 50


def time_command(name, home, *options):
    with measured() as cost:
        data.penchant(home.paths.data, "topics", *options)
    spent = f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU"
    print(f"{name}: {spent}, {cost.megabytes:.0f} MB", flush=True)


def time_reading(name, read):
    started = time.process_time()
    read()
    print(f"{name}: {1000 * (time.process_time() - started):.0f} ms of CPU")


def main():
    papers = data.records("acl_papers")
    with data.scratch_home() as (home, folder):
        data.write_csl(path := folder / "acl.json", papers[:-1], credited=True)
        data.add(home, "acl", "bibliography", path, use=("experts",))
        jobs.sync(home)
        time_command("first use", home)
        data.write_csl(path, papers, credited=True)
        jobs.sync(home)
        time_command("after adding one paper", home)
        time_command("the paper's method, after that", home, "--method", "paper")
        time_command("with nothing new", home)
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
