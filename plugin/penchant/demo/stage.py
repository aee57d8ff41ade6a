"""A temporary home with the daemon running, and the world that sends it mail."""

import atexit
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from penchant.config.editing import editing
from penchant.daemon import daemon
from penchant.demo import library, person, server
from penchant.demo.post import Post
from penchant.demo.topics import SKIING, TOPICS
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
_PATIENCE_SECONDS = 60


class Stage:
    def __init__(self, home: Home, connection: Connection, post: Post) -> None:
        self.home = home
        self._connection, self._client = connection, connection.client
        self._post = post

    def deliver(self, count: int) -> list[Document]:
        """Sends mail, waits for the daemon, and returns what the server then shows as flagged."""
        log, journal = self.home.store.log, self.home.store.journal
        expected = log.counts()["scored"] + count
        for _ in range(count):
            self._client.append(INBOX, self._post.arrival().as_bytes())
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
        answers, chance = {}, Random(1)
        for term, _ in surveying.questions(self.home):
            topics = [one for one in TOPICS if one.mentions(term)]
            rate = max((one.reply_rate for one in topics), default=0)
            is_personal = topics == [SKIING] if topics else person.has_posted(term)
            side = Side.PERSONAL if is_personal else Side.PROFESSIONAL
            specificity = min(1 + len(term.split()) + round(2 * rate), 5)
            answers[term] = Answer(specificity, side) if chance.random() < 0.4 + rate else Answer()
        surveying.answer(self.home, answers, is_invented=True)
        surveying.finish(self.home)


@contextmanager
def staged() -> Iterator[Stage]:
    os.environ[server.PASSWORD_VARIABLE] = server.PASSWORD
    post = Post(Random(1))
    with (
        TemporaryDirectory(prefix="penchant-demo-", ignore_cleanup_errors=True) as name,
        server.mail_server(folder := Path(name)) as account,
        Account(account, folder).connect() as connection,
    ):
        # A thread of the daemon may still write while the folder is being deleted.
        atexit.register(shutil.rmtree, name, ignore_errors=True)
        _fill_mailbox(connection, post)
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
                yield Stage(home, connection, post)


def _fill_mailbox(connection: Connection, post: Post) -> None:
    client = connection.client
    client.create_folder("Sent")
    for when, message, reply in post.history():
        client.append(INBOX, message.as_bytes(), ["\\Seen"], when)
        if reply:
            client.append("Sent", reply.as_bytes(), ["\\Seen"], when)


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
