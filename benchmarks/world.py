"""An invented person at a given size: an account on a real Dovecot, notes, papers and a home."""

import gc
import json
import os
import random
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks import data, invented
from penchant.config.editing import editing
from penchant.home import Home
from tests import dovecot

FULL_SIZE = 200_000  # which has all the papers
MESSAGES_PER_NOTE = 100
INBOX = 20_000  # the older mail is in Archive
WORD = "model"  # common in the mail and the papers, and so costly


class World(NamedTuple):
    server: dovecot.Dovecot
    home: Home
    folder: Path
    writer: invented.Writer  # of what arrives from now on
    queries: dict[str, list[str]]  # by kind

    def run(self, *arguments, given=b""):
        return data.run(self.home.paths.data, *arguments, given=given)

    def examples(self):
        """Arguments for commands."""
        papers = json.loads((self.folder / "papers.json").read_text())
        authors = Counter(name for paper in papers for name in paper["author"])
        (person, _), (other, _) = authors.most_common(2)
        return {
            "word": WORD,
            "topic": "machine translation",
            "person": person,
            "other": other,
            "id": data.penchant(self.home.paths.data, "search", f"{WORD} in:mail -from:me")[0][
                "id"
            ],
        }

    def urgent_mail(self):
        """It is scored like any other, and a rule makes sure of the flag."""
        while (mail := self.writer.message(time.time())).is_own:
            pass
        return mail.raw.replace(b"\nSubject: ", b"\nSubject: Most urgent ", 1)

    def write_note(self, name):
        """Returns a word that is in no other."""
        word = f"zq{time.time_ns()}marker"
        (self.folder / "notes" / name).write_text(f"{word} {self.writer.note()[:5000]}")
        return word


class _KeptServer(dovecot.Dovecot):
    """With its mail in the given folder, and the port that it had last time."""

    def __init__(self, folder, port):
        super().__init__()
        self._make_folder(folder)
        (self.folder / "home").rmdir()
        (self.folder / "home").symlink_to(folder)
        if port:
            self.config.write_text(
                self.config.read_text().replace(f"= {self.port}\n", f"= {port}\n")
            )
            self.port, self.url = port, self.url.replace(f":{self.port}", f":{port}")


@contextmanager
def world(size, kept=None):
    """A new one is not yet synced. One that is kept is as it was left."""
    os.environ["MAIL_PASSWORD"] = dovecot.PASSWORD
    with data.scratch_home(kept) as (home, folder):
        folder.chmod(0o755)  # for Dovecot's unprivileged processes
        known = home.config.sources.get("mail")
        with _KeptServer(folder / "mail", known and urlsplit(known.target).port) as server:
            if not known:
                _fill(server, home, folder, size)
            login = {"password_env": "MAIL_PASSWORD", "ca_file": server.ca_file}
            data.add(home, "mail", "imap", server.url, **login)
            texts = [post.text for box in data.MAILBOXES for post in invented.real_posts(box)]
            writer = invented.Writer(seed=1 + home.store.source("mail").count())
            gc.freeze()  # or collections would walk all that text, in the middle of timings
            queries = {"words": invented.queries(texts, 200)} | invented.harder_queries(texts, 40)
            yield World(server, home, folder, writer, queries)


def _fill(server, home, folder, size):
    writer, boxes = invented.Writer(), defaultdict(list)
    for number, mail in enumerate(writer.history(size)):
        box = "Sent" if mail.is_own else "INBOX" if number >= size - INBOX else "Archive"
        boxes[box].append((mail.raw, mail.when))
    for box, mails in boxes.items():
        server.seed(box, mails)
        with server.client(box) as client:
            client.search(["BEFORE", "1-Jan-2000"])  # a server in use has its own index built
    (folder / "notes").mkdir()
    for number in range(size // MESSAGES_PER_NOTE):
        (folder / "notes" / f"{number}.md").write_text(writer.note())
    papers = data.records("acl_papers")
    papers = random.Random(0).sample(papers, len(papers) * min(size, FULL_SIZE) // FULL_SIZE)
    data.write_csl(folder / "papers.json", papers, credited=True)
    data.become(home, invented.ME)
    with editing(home.paths.config) as config:
        config["mail"] = {"always": ["subject:most urgent"]}
    data.add(home, "notes", "folder", folder / "notes")
    data.add(home, "papers", "bibliography", folder / "papers.json", use=("search", "experts"))
