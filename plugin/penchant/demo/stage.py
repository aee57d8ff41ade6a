"""A temporary home with the daemon running, and the world that sends it mail."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from penchant.config.editing import editing
from penchant.daemon import daemon
from penchant.demo import library, person, server
from penchant.home import Home, Paths
from penchant.operations import configuring, jobs
from penchant.operations.experiments import survey_lists, surveying
from penchant_filters.mail.policy import FLAGGED
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.model.answers import Answer, Side
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.imap.account import Account
from penchant_profiles.sources.imap.connection import Connection
from penchant_profiles.sources.imap.folders import INBOX

ACCOUNT = "mail"
_HISTORY = 220
_PATIENCE_SECONDS = 60


class Stage:
    def __init__(self, home: Home, connection: Connection, chance: Random) -> None:
        self.home = home
        self._connection, self._client = connection, connection.client
        self._chance, self._topics = chance, person.topics(chance)

    def deliver(self, count: int) -> list[Document]:
        """Sends mail, waits for the daemon, and returns what the server then shows as flagged."""
        log, journal = self.home.store.log, self.home.store.journal
        expected = log.counts()["scored"] + count
        for topic in islice(self._topics, count):
            message = person.incoming(self._chance, topic, datetime.now(UTC))
            self._client.append(INBOX, message.as_bytes())
        deadline = time.monotonic() + _PATIENCE_SECONDS
        account = self.home.config.sources[ACCOUNT].target
        while log.counts()["scored"] < expected or journal.pending(account):
            if time.monotonic() > deadline:
                raise PenchantError("the daemon did not get to the new mail")
            time.sleep(0.05)
        self._connection.select(INBOX)
        self._connection.poll()
        delivered = self._connection.messages(self._connection.search("ALL")[-count:])
        return [read_mail(message.raw) for message in delivered if FLAGGED in message.flags]

    def answer_survey(self) -> None:
        """With invented answers: she owns the terms of the subjects that she likes to answer."""
        survey_lists.start(self.home)
        answers = {}
        for term, _ in surveying.questions(self.home):
            rate = max((one.reply_rate for one in person.TOPICS if one.mentions(term)), default=0)
            is_relevant = self._chance.random() < 0.4 + rate
            specificity = min(1 + len(term.split()) + round(2 * rate), 5)
            answers[term] = Answer(specificity, Side.PROFESSIONAL) if is_relevant else Answer()
        surveying.answer(self.home, answers, is_invented=True)
        surveying.finish(self.home)


@contextmanager
def staged() -> Iterator[Stage]:
    os.environ[server.PASSWORD_VARIABLE] = server.PASSWORD
    chance = Random(1)
    with (
        TemporaryDirectory(prefix="penchant-demo-") as name,
        server.mail_server(folder := Path(name)) as account,
        Account(account, folder).connect() as connection,
    ):
        _fill_mailbox(connection, chance)
        paths = Paths.within(folder / "home")
        configuring.initialise(paths, [person.ADDRESS])
        with editing(paths.config) as config:
            config["people"] = {"groups": library.GROUPS}
        with Home(paths) as home:
            for source, (kind, path) in person.write_files(folder).items():
                configuring.add_source(home, source, SourceSettings(kind=kind, target=str(path)))
            collected = str(library.write(folder / "library.json"))
            shelf = SourceSettings(kind="bibliography", target=collected, use=("search", "experts"))
            configuring.add_source(home, "library", shelf)
            configuring.add_source(home, ACCOUNT, account)
            _sync(home)
            with _running(paths):
                yield Stage(home, connection, chance)


def _fill_mailbox(connection: Connection, chance: Random) -> None:
    client = connection.client
    client.create_folder("Sent")
    for age, topic in zip(range(_HISTORY, 0, -1), person.topics(chance), strict=False):
        when = datetime.now(UTC) - timedelta(hours=6 * age)
        message = person.incoming(chance, topic, when)
        client.append(INBOX, message.as_bytes(), ["\\Seen"], when)
        if chance.random() < topic.reply_rate:
            client.append("Sent", person.reply(chance, message, when).as_bytes(), ["\\Seen"], when)


def _sync(home: Home) -> None:
    for report in jobs.sync(home):
        if report.error:
            raise PenchantError(f"{report.source} failed: {report.error}")


@contextmanager
def _running(paths: Paths) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=daemon.run, args=[Home(paths), stop, 0])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
