"""How often does the report name a winner that is none, and find one that is there?"""

import sys
import time
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from benchmarks import data
from penchant.experiments.evidence import ArmInfo, MailTrial, Purpose
from penchant.experiments.report import Evidence, mail_section

RUNS = 1000
MAX_FALSE_WINNERS = 0.065
MIN_POWER = 0.8
MAX_SECONDS = 10
AUC = 0.65
MEAN_THREAD = 2
THREAD_SHARE = 0.5
"""Of a score's variance, the part that a thread's messages have in common."""


class World(NamedTuple):
    arms: int = 2
    replies: int = 100
    correlation: float = 0.5
    """Between two arms' scores, among messages with the same outcome."""
    gain: float = 0
    """The first arm's, in AUC."""
    mean_thread: float = MEAN_THREAD
    messages_per_reply: int = 10


EQUAL = [
    World(arms, replies, correlation)
    for arms in (2, 5)
    for replies, correlation in ((100, 0.5), (100, 0), (20, 0.5))
] + [World(mean_thread=6)]
UNEQUAL = World(gain=0.1)
HARDER = [
    UNEQUAL._replace(correlation=0),
    UNEQUAL._replace(correlation=0, mean_thread=1),
    UNEQUAL._replace(correlation=0, replies=200),
    UNEQUAL._replace(arms=5),
]


def simulate(world, seed):
    """Threads have geometric lengths. In one thread in five, the user answers half the mail."""
    random = np.random.default_rng([seed, *(round(100 * one) for one in world)])
    count = world.replies * world.messages_per_reply
    threads = np.cumsum(random.random(count) < 1 / world.mean_thread)
    turn = random.permutation(threads[-1] + 1)[threads]
    engaged = np.argsort(turn, kind="stable")[: 2 * world.replies]
    is_wanted = np.zeros(count, dtype=bool)
    is_wanted[random.choice(engaged, world.replies, replace=False)] = True

    def noise():
        shared = random.normal(size=threads[-1] + 1)[threads]
        return THREAD_SHARE**0.5 * shared + (1 - THREAD_SHARE) ** 0.5 * random.normal(size=count)

    common, scores = world.correlation**0.5 * noise(), {}
    for number in range(world.arms):
        shift = 2**0.5 * NormalDist().inv_cdf(AUC + world.gain * (number == 0))
        scores[f"arm{number}"] = (
            shift * is_wanted + common + (1 - world.correlation) ** 0.5 * noise()
        )
    arms = {arm: ArmInfo(Purpose.SOURCE, arm) for arm in scores}
    return MailTrial(arms, scores, is_wanted, threads, 0.1)


def rates(world, runs):
    """How often a winner is named (the right one, if there is one), and an interval is right."""
    named = covered = 0
    for seed in range(runs):
        section = mail_section(simulate(world, seed), Evidence.REPLAY)
        named += section.winner == "arm0" if world.gain else section.winner is not None
        [last] = [arm.lead for arm in section.arms if arm.name == f"arm{world.arms - 1}"]
        covered += last.low <= AUC <= last.high
    return named / runs, covered / runs


def main():
    print("arms  replies  correlation  gain  thread  winner named  interval covers")
    named = {}
    for world in (*EQUAL, UNEQUAL, *HARDER):
        named[world], covered = rates(world, RUNS)
        row = "{:4}  {:7}  {:11}  {:4}  {:6}".format(*world)
        print(f"{row}  {named[world]:12.1%}  {covered:15.1%}", flush=True)
    large = simulate(World(arms=30, replies=2000), 0)
    start = time.process_time()
    mail_section(large, Evidence.REPLAY)
    seconds = time.process_time() - start
    print(f"20,000 messages and 30 arms: {seconds:.1f} s")
    if (worst := max(named[world] for world in EQUAL)) > MAX_FALSE_WINNERS:
        sys.exit(f"a winner among equal arms in {worst:.1%}, above {MAX_FALSE_WINNERS:.1%}")
    if seconds > MAX_SECONDS:
        sys.exit(f"the large report took more than {MAX_SECONDS} s")
    data.check_floor("The share of gains found", named[UNEQUAL], MIN_POWER)


if __name__ == "__main__":
    main()
