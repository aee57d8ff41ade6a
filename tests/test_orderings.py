"""Deliveries, the user, syncs and faults in any order. `benchmarks.faults` does it at length."""

import imaplib
import re
import sqlite3
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from benchmarks.postbox import Postbox
from benchmarks.user import GENEROUS, SOURCE, User
from penchant.operations import jobs
from penchant.operations.jobs import Job
from penchant.operations.keeper import Keeper
from penchant.operations.workers import Workers
from penchant.store.database import Database
from penchant.store.store import Counter
from tests import dovecot
from tests.conftest import Penchant, need
from tests.samples import ME

ACTIONS = st.sampled_from([User.unstar, User.star, User.move, User.read])
AGES = st.integers(0, 3)  # 0 is the newest message
# Where a job can be cut into, and about how often a sync of one new message gets there.
STEPS = {"after STORE": 1, "before STORE": 1, "commit": 20, "after FETCH": 3, "after SEARCH": 2}
SKIPS = st.integers(0, 19)


class Crash(BaseException):
    """Nothing catches it, as nothing catches kill -9."""


@contextmanager
def at_each_step(visit):
    """Calls `visit` around each IMAP command, and before each commit."""
    send, complete = imaplib.IMAP4.send, imaplib.IMAP4._command_complete
    transaction = Database.transaction

    def sending(imap, data):
        if command := re.match(rb"\w+ (?:UID )?([A-Z]+)", data):
            imap.last_command = command[1].decode()
            visit(f"before {imap.last_command}")
        send(imap, data)

    def completing(imap, *arguments):
        reply = complete(imap, *arguments)
        visit(f"after {imap.last_command}")
        return reply

    @contextmanager
    def committing(database):
        is_outermost = not database._connection().in_transaction
        with transaction(database):
            yield
            if is_outermost:
                visit("commit")

    with (
        patch.object(imaplib.IMAP4, "send", sending),
        patch.object(imaplib.IMAP4, "_command_complete", completing),
        patch.object(Database, "transaction", committing),
    ):
        yield


class Tripwire:
    def __init__(self, point, action):
        self._step, self._left = point
        self._action = action

    def __call__(self, step):
        if step == self._step:
            self._left -= 1
            if self._left == -1:
                self._action()


class Orderings(RuleBasedStateMachine):
    def __init__(self, tally):
        super().__init__()
        self.tally = tally
        self.stack = ExitStack()

    @initialize(
        extra=st.sampled_from(["", dovecot.LIKE_EXCHANGE]), steps=st.permutations(list(STEPS))
    )
    def add_account(self, extra, steps):
        self.steps = cycle(steps)  # in turn, since so few free draws leave some out
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.stack.enter_context(patch.dict("os.environ", PENCHANT_HOME=str(folder)))
        self.server = self.stack.enter_context(Postbox(extra))
        self.user, self.penchant = User(self.server), Penchant(folder)
        self.penchant("init", "--me", ME)
        self.penchant.config.write_text(self.penchant.config.read_text() + GENEROUS)
        login = "--password-env", "MAIL_PASSWORD", "--ca-file", self.server.ca_file
        self.penchant("source", "add", "imap", self.server.url, "--name", SOURCE, *login)
        self.start_keeper()
        self.sync()
        self.deliver([True, False, True])
        self.act([(User.star, 0)])  # so that every example has a star that could be lost
        self.crash_in_sync(0, Crash)

    def point(self, skip):
        step = next(self.steps)
        note(f"# at {step!r}, passing {skip % STEPS[step]}")
        return step, skip % STEPS[step]

    def start_keeper(self):
        self.home = self.stack.enter_context(self.penchant.home())
        self.keeper = Keeper(self.home)

    def teardown(self):
        with self.stack:
            if not sys.exception():
                self.sync()
                self.undo(None)

    @rule(kinds=st.lists(st.booleans(), min_size=1, max_size=3))
    def deliver(self, kinds):
        for is_interesting in kinds:
            self.user.receive(is_interesting)

    @rule(deeds=st.lists(st.tuples(ACTIONS, AGES), min_size=1, max_size=3))
    def act(self, deeds):
        for action, age in deeds:
            action(self.user, list(self.user.folders)[-1 - age % len(self.user.folders)])

    @rule(age=AGES)
    def make_flag_own(self, age):
        self.sync()
        for subject in sorted(self.user.flagged - self.user.unflagged)[-1 - age :][:1]:
            self.user.unstar(subject)
            self.sync()
            self.user.star(subject)

    @rule(fault=st.sampled_from([Postbox.lose_uids, Postbox.change_validity]))
    def renumber(self, fault):
        fault(self.server)

    @rule()
    def restart_server(self):
        self.server.kill()
        self.keeper.run(Job.SYNC)
        self.server.start()

    @rule()
    def sync(self):
        assert not any(report.error for report in self.keeper.run(Job.SYNC))
        self.user.noticed |= self.user.unflagged
        self.check(is_complete=True)

    @rule(skip=SKIPS, error=st.sampled_from([Crash, Crash, OSError]))
    def crash_in_sync(self, skip, error):
        self.deliver([True])
        self.crash(Job.SYNC, self.point(skip), error)

    # No star: without CONDSTORE, one that comes between the look and the STORE cannot be seen.
    @rule(skip=SKIPS, action=st.sampled_from([User.move, User.unstar, User.read]))
    def act_in_sync(self, skip, action):
        self.deliver([True])
        with at_each_step(Tripwire(self.point(skip), lambda: self.act([(action, 0)]))):
            self.keeper.run(Job.SYNC)
        self.check()

    @rule(point=st.none() | st.tuples(st.sampled_from(list(STEPS)), st.integers(0, 1)))
    def undo(self, point):
        self.home.store.set(Counter.PAUSED, 1)
        if point:
            self.crash(Job.UNDO, point, Crash)
        assert not any(report.error for report in self.keeper.run(Job.UNDO))
        self.check(is_undone=True)
        jobs.resume(self.home)

    def crash(self, job, point, error):
        """An OSError is an ordinary failure, which the same Keeper must get over."""
        if error is OSError and point[0] == "commit":
            error = sqlite3.OperationalError
        is_dead = False

        def fail():
            nonlocal is_dead
            is_dead = error is Crash
            self.tally.add(point[0])
            raise error

        def visit(step):
            if is_dead:  # so that no `finally` does what a killed process could not
                raise Crash
            tripwire(step)

        tripwire = Tripwire(point, fail)
        with at_each_step(visit), suppress(error):
            self.keeper.run(job)
        if is_dead:
            self.start_keeper()
        self.check()

    def check(self, *, is_complete=False, is_undone=False):
        self.user.inspect_server(is_undone=is_undone)
        self.user.inspect_log(self.home.store.log, is_complete=is_complete)
        assert {harm: cases for harm, cases in self.user.harms.items() if cases} == {}


def test_no_ordering_does_harm(monkeypatch):
    need(dovecot.unavailable())
    monkeypatch.setenv("MAIL_PASSWORD", dovecot.PASSWORD)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    # A process for each fit would take most of the time.
    monkeypatch.setattr(Workers, "call", lambda self, task, *rest: task(self._home, *rest))
    tally = set()  # the steps at which a crash did come
    run_state_machine_as_test(
        seed(1)(lambda: Orderings(tally)),
        settings=settings(
            max_examples=6,
            stateful_step_count=16,
            phases=[Phase.generate],  # shrinking would take minutes
            suppress_health_check=list(HealthCheck),
        ),
    )
    # Or a change to the scores or the commands has left the run with nothing to find.
    assert tally >= {"before STORE", "after STORE", "commit"}
