"""The real daemon on a real Dovecot, through faults at seeded points: does it do any harm?

The set-ups run side by side and share the deliveries and the faults. The seed fixes what happens
and in what order, but not which of the daemon's steps a fault cuts into.
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from random import Random

from benchmarks.rig import SETUPS, Rig
from benchmarks.user import HARMS, SOURCE, User
from penchant.store.journal import MarkState
from tests import dovecot

FAULTS = {
    "server killed": Rig.server_killed,
    "daemon killed": Rig.daemon_killed,
    "disk full": Rig.disk_full,
    "UIDVALIDITY changed": Rig.renumbered,
    "connection frozen": Rig.connection_frozen,
    "token expired": Rig.token_expired,
}
PER_FAULT = 5  # deliveries: the last comes after the fault, to show that the daemon is back
PATIENCE_SECONDS = 150  # a frozen connection takes a minute to time out
MAX_CPU = 0.25  # of one core, in any one outage; the short-lived workers are not counted
MAX_CONNECTIONS = 20  # in any one outage


class Trial:
    def __init__(self, setup, seed):
        self.rig = Rig(setup)
        self._random = Random(f"{seed} {setup}")
        self.faults = Counter()
        self.cpu = self.connections = self.recovery = 0
        self.failures = []

    def run(self, deliveries, faults):
        rig, random = self.rig, self._random
        kinds = [kind for kind in FAULTS if kind != "token expired" or rig.setup == "oauth"]
        kinds = random.sample(list(islice(cycle(kinds), faults)), faults)
        calm = deliveries - faults * PER_FAULT
        points = sorted(random.randint(0, calm) for _ in kinds)
        with rig:
            rig.set_up()
            self.user = User(rig.server)
            try:
                self._wait(lambda: "waiting for mail" in rig.said())
                for kind, start, end in zip(kinds, [0, *points], points, strict=False):
                    self._live(end - start, pause=0.15)
                    self._suffer(kind)
                self._live(calm - max(points, default=0), pause=0.15)
                self._finish()
            except Exception as error:  # the other set-ups' results are still wanted
                self.failures.append(repr(error))
            self._conclude()

    def _live(self, deliveries, pause, *, can_act=True):
        for _ in range(deliveries):
            self.user.receive(is_interesting=self._random.random() < 0.35)
            time.sleep(self._random.uniform(0, 2 * pause))
            if self._random.random() < 0.6 and can_act:
                self._act()

    def _act(self):
        user, random = self.user, self._random
        action = random.choice([user.star, user.unstar, user.unstar, user.read, user.move])
        subjects = list(user.folders)
        # The newest mail is what the daemon is working on, and flagged mail is where harm can be.
        pool = random.choice([subjects[-4:], subjects[-4:], sorted(user.flagged), subjects])
        pool = pool or subjects
        action(pool[int(random.random() * len(pool))])

    def _suffer(self, kind):
        self.faults[kind] += 1
        print(f"{self.rig.setup}: {kind} after {len(self.user.folders)}", file=sys.stderr)
        with FAULTS[kind](self.rig, self._random), self._metered():
            self._live(PER_FAULT - 1, pause=0.7, can_act=kind != "server killed")
            time.sleep(1)
        self._live(1, pause=0, can_act=False)
        with self._metered(at_least=10):  # a shorter wait is mostly honest work
            self.recovery = max(self.recovery, self._wait(self._has_caught_up))
        self._inspect()

    @contextmanager
    def _metered(self, at_least=0):
        daemon, relay = self.rig.daemon, self.rig.relay
        if daemon.poll() is not None:
            yield
            return
        started, cpu, attempts = time.monotonic(), sum(daemon.cpu_times()[:2]), relay.attempts
        yield
        if (seconds := time.monotonic() - started) >= at_least:
            self.cpu = max(self.cpu, (sum(daemon.cpu_times()[:2]) - cpu) / seconds)
            self.connections = max(self.connections, relay.attempts - attempts)

    def _has_caught_up(self):
        """Unaided. Mail that was filed before the daemon saw it may wait for the next scan."""
        with self.rig.home() as home:
            log = home.store.log
            return self.user.unknown_to(log) <= self.user.moved and not log.waiting()

    def _wait(self, condition):
        started = time.monotonic()
        while not condition():
            if self.rig.daemon.poll() is not None:
                raise RuntimeError("the daemon died")
            if time.monotonic() - started > PATIENCE_SECONDS:
                raise TimeoutError(f"the daemon had not caught up after {PATIENCE_SECONDS} s")
            time.sleep(0.3)
        return time.monotonic() - started

    def _inspect(self, *, is_complete=False):
        user = self.user
        user.inspect_server()
        with self.rig.home() as home:
            user.inspect_log(home.store.log, is_complete=is_complete)
            removed = home.store.journal.marks(home.config.source(SOURCE).target, MarkState.REMOVED)
        identities = {mark.identity for mark in removed}
        user.noticed = {one for one in user.unflagged if user.identities[one] in identities}

    def _finish(self):
        self._wait(self._has_caught_up)
        self.rig.penchant("sync")
        self._inspect(is_complete=True)
        self.rig.penchant("mail", "undo")
        self.user.inspect_server(is_undone=True)
        self.rig.daemon.terminate()
        if status := self.rig.daemon.wait(60):
            self.failures.append(f"the daemon ended with status {status}")

    def _conclude(self):
        harms = self.user.harms
        self.failures += [f"{harm}: {sorted(harms[harm])}" for harm in HARMS if harms[harm]]
        if not self.user.flagged:
            self.failures.append("nothing was flagged, so the run shows little")
        if self.cpu > MAX_CPU or self.connections > MAX_CONNECTIONS:
            self.failures.append("the daemon spun during an outage")
        if "Traceback" in self.rig.said():
            self.failures.append("the daemon printed a traceback")
        if self.failures:
            print(f"The daemon of {self.rig.setup} said:\n{self.rig.said()}", file=sys.stderr)

    def column(self):
        user = self.user
        return {
            "": self.rig.setup,
            "deliveries": len(user.folders),
            **{kind: self.faults[kind] for kind in FAULTS},
            "disk filled by": "tmpfs" if self.rig.has_tmpfs else "prlimit",
            "flags by Penchant": len(user.flagged),
            "  removed by the user": len(user.unflagged),
            "user's stars": len(user.stars),
            "  where a flag had been": len(user.stars & user.unflagged),
            "read by the user": len(user.seen),
            "moved by the user": len(user.moved),
            **{harm: len(user.harms[harm]) for harm in HARMS},
            "most CPU in an outage": f"{self.cpu:.0%}",
            "most connections in one": self.connections,
            "slowest recovery": f"{self.recovery:.0f} s",
        }


def shares(total, parts):
    return [(total + part) // parts for part in range(parts)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=1000, help="in all")
    parser.add_argument("--faults", type=int, default=50, help="in all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setup", choices=SETUPS, nargs="+", default=SETUPS)
    options = parser.parse_args()
    trials = [Trial(setup, options.seed) for setup in options.setup]
    deliveries, faults = (shares(n, len(trials)) for n in (options.deliveries, options.faults))
    if any(d < PER_FAULT * f for d, f in zip(deliveries, faults, strict=True)):
        parser.error(f"each fault takes {PER_FAULT} deliveries")
    if reason := dovecot.unavailable():
        sys.exit(reason)
    started = time.monotonic()
    with ThreadPoolExecutor(len(trials)) as pool:
        list(pool.map(Trial.run, trials, deliveries, faults))
    columns = [trial.column() for trial in trials]
    for row in columns[0]:
        print(f"{row:26}" + "".join(f"{column[row]:>10}" for column in columns))
    failures = [f"{trial.rig.setup}: {one}" for trial in trials for one in trial.failures]
    print(*failures, sep="\n")
    verdict = "FAILED" if failures else "Passed"
    print(f"{verdict} with seed {options.seed}, in {time.monotonic() - started:.0f} s")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
