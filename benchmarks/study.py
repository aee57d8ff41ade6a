"""A study with Penchant's own experiments: titles, abstracts, or co-authors' titles?

Each of 100 ACL authors is a participant, with two sources of their papers up to 2019: an AMiner
dump (titles, and co-authors' titles as the network) and a bibliography (titles and abstracts).
Their judged queries are replayed, and the participants are pooled as `experiment merge` does.
"""

import json
from dataclasses import replace
from datetime import date

from benchmarks import data
from penchant.cli.experiment_output import print_report
from penchant.experiments.participant import FORMAT, Participant, trial_of
from penchant.experiments.report import Evidence, search_section
from penchant.experiments.study import pooled
from penchant.operations import jobs
from penchant.operations.experiments import replaying


def write_dump(path, papers, numbers):
    lines = [
        json.dumps(
            {
                "id": number,
                "title": paper["title"],
                "year": paper["year"],
                "authors": [{"name": name, "id": numbers[name]} for name in paper["authors"]],
            }
        )
        for number, paper in enumerate(papers)
    ]
    path.write_text("[\n" + "\n,".join(lines) + "\n]\n")


def participant(home, folder, user):
    queries = list(enumerate(user["queries"]))
    (folder / "queries").write_text("".join(f"{n} {one['query']}\n" for n, one in queries))
    judged = (f"{n} 0 {paper} 1\n" for n, one in queries for paper in one["relevant"])
    (folder / "qrels").write_text("".join(judged))
    trial = replaying.replay_search(home, folder / "queries", folder / "qrels")
    rankings = {
        arm: [[paper for paper in ranking if paper not in user["ignore"]] for ranking in lists]
        for arm, lists in trial.rankings.items()
    }
    trials = {Evidence.SEARCH: trial_of(search_section(replace(trial, rankings=rankings)))}
    return Participant(FORMAT, user["user"], date.today(), trials, [], {}, None)


def main():
    papers = data.records("acl_papers")
    earlier = [paper for paper in papers if paper["year"] < 2020]
    names = sorted({name for paper in earlier for name in paper["authors"]})
    numbers = {name: 10**9 + number for number, name in enumerate(names)}
    people = []
    with data.scratch_home() as (home, folder):
        data.write_csl(
            folder / "field.json", [p for p in papers if p["year"] >= 2020 and p["abstract"]]
        )
        write_dump(folder / "dump.json", earlier, numbers)
        data.add(home, "field", "bibliography", folder / "field.json", use=("search",))
        for user in data.records("acl_task_search"):
            data.write_csl(
                folder / "mine.json", [p for p in earlier if user["user"] in p["authors"]]
            )
            data.add(home, "abstracts", "bibliography", folder / "mine.json", use=("profile",))
            author = str(numbers[user["user"]])
            data.add(home, "titles", "aminer-dump", folder / "dump.json", author=author)
            assert not any(report.error for report in jobs.sync(home))
            people.append(participant(home, folder, user))
    print_report(pooled(people))


if __name__ == "__main__":
    main()
