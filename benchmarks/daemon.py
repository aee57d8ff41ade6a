"""The real daemon on a real Dovecot: how promptly it acts, during its first sync and after.

The mailbox is the three public ones, repeated under new Message-IDs to reach the size asked for.
"""

import argparse
import os
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count, cycle, islice

import psutil

from benchmarks import data
from penchant.operations.search.searching import search
from penchant.operations.status import progress
from penchant_profiles.formats.mail import read_mail
from tests import dovecot

TRIALS = 10
_numbers = count()


def fill(server, size, inbox):
    """Returns the user's address, and messages of the kind that they answer."""
    raws, labels = data.messages("rsig"), data.labels("rsig")
    person = labels["people"][0]
    me = read_mail(raws[person["own"][0]]).author.address
    pool = raws[: labels["first_after_cut"]] + data.messages("rhelp") + data.messages("openbmc")
    own = set(person["own"])
    then = time.time() - 30 * 86_400
    folders = {"Sent": [], "INBOX": [], "Archive": []}
    for at in range(size):
        copy, number = divmod(at, len(pool))
        folder = "Sent" if number in own else "INBOX" if at < inbox else "Archive"
        folders[folder].append((number, copy))
    for folder, members in folders.items():
        server.seed(folder, ((data.renamed(pool[number], copy), then) for number, copy in members))
        with server.client(folder) as client:
            client.search(["BEFORE", "1-Jan-2000"])  # a server in use has its own index built
    return me, [raws[number] for number in person["test_pos"]]


def wait_for(condition, seconds=60):
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > seconds:
            sys.exit(f"gave up after {seconds} s")
        time.sleep(0.01)
    return time.monotonic() - started


def flag_delays(server, home, wanted):
    """From the server's announcement to another client, until the flag is set and journalled."""
    delays, account = [], home.config.sources["mail"].target
    with server.client("INBOX") as listener, server.client() as sender:
        for raw in islice(cycle(wanted), 5 * TRIALS):
            before = home.store.log.counts()
            listener.noop()
            listener.idle()
            fresh = data.renamed(raw, 1000 + next(_numbers)).replace(b"\nDate:", b"\nX-Date:", 1)
            sender.append("INBOX", fresh)
            while not any(news[1] == b"EXISTS" for news in listener.idle_check(60)):
                pass
            delay = wait_for(
                lambda before=before: (
                    home.store.log.counts()["scored"] > before["scored"]
                    and not home.store.journal.pending(account)
                )
            )
            listener.idle_done()
            if home.store.log.counts()["flagged"] > before["flagged"]:
                delays.append(delay)
            if len(delays) == TRIALS:
                break
    return delays


def file_delays(home, folder):
    delays = []
    for number in islice(_numbers, TRIALS):
        word = f"zq{number}marker"
        (folder / f"{number}.txt").write_text(f"A note about {word}.")
        delays.append(wait_for(lambda word=word: search(home, word).hits(1)))
    return delays


def timed(function, *arguments):
    started = time.monotonic()
    function(*arguments)
    return time.monotonic() - started


def show(name, seconds):
    print(f"{name:48} median {statistics.median(seconds):7.3f} s   worst {max(seconds):7.3f} s")


@contextmanager
def running(home):
    """Yields the daemon, and a list that collects its and its workers' private memory in MB."""
    environment = os.environ | {"PENCHANT_HOME": str(home.paths.data)}
    command = [sys.executable, "-m", "penchant", "run"]
    daemon = psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    memory = []

    def sample():
        while daemon.poll() is None:
            with suppress(psutil.Error):
                sizes = [one.memory_info() for one in (daemon, *daemon.children())]
                memory.append(sum(size.rss - size.shared for size in sizes) / 1e6)
            time.sleep(0.25)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield daemon, memory
    finally:
        daemon.terminate()
        show("stopping", [timed(daemon.wait)])


def measure(server, home, folder, size, inbox):
    me, wanted = fill(server, size, inbox)
    notes, more = folder / "notes", folder / "more"
    notes.mkdir()
    more.mkdir()
    data.become(home, me)
    data.add(home, "mail", "imap", server.url, password_env="MAIL_PASSWORD", ca_file=server.ca_file)
    data.add(home, "notes", "folder", notes)

    def command(*arguments):
        show(" ".join(arguments[:2]), [timed(data.penchant, home.paths.data, *arguments)])

    def can_flag():
        snapshot = home.snapshots.current()
        return snapshot and snapshot.summary.has_threshold

    started = time.monotonic()
    with running(home) as (daemon, memory):
        show("until it can flag", [wait_for(can_flag, 600)])
        print("During the first sync:")
        show("announced to flagged", flag_delays(server, home, wanted))
        show("file saved to found", file_delays(home, notes))
        command("search", "model")
        command("source", "add", "folder", str(more))
        command("mail", "undo")
        command("mail", "resume")
        print(f"(by now: {progress(home) or 'it had finished'})")
        data.penchant(home.paths.data, "sync")
        show(f"first sync of {size:,} messages, with the above", [time.monotonic() - started])
        print(f"peak private memory, all processes: {max(memory):.0f} MB\nAfter it:")
        show("announced to flagged", flag_delays(server, home, wanted))
        show("file saved to found", file_delays(home, notes))
        data.penchant(home.paths.data, "sync")
        for arguments in (["search", "model"], ["status"], ["profile"], ["sync"]):
            command(*arguments)
        time.sleep(10)
        print(f"idle: {daemon.cpu_percent(30):.1f}% of a core, {memory[-1]:.0f} MB")
    with server.client("INBOX") as client:
        unread, flagged = client.search("UNSEEN"), client.search("FLAGGED")
        assert len(unread) == home.store.log.counts()["scored"], "mail was marked read, or missed"
        assert flagged == client.search(["UNSEEN", "KEYWORD", "$Penchant"]), "a stray flag"
    size_on_disk = sum(path.stat().st_size for path in home.paths.data.rglob("*"))
    print(f"on disk: {size_on_disk / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=20_000)
    parser.add_argument("--inbox", type=int, default=20_000, help="the rest is in Archive")
    options = parser.parse_args()
    os.environ["MAIL_PASSWORD"] = dovecot.PASSWORD
    with dovecot.Dovecot() as server, data.scratch_home() as (home, folder):
        measure(server, home, folder, options.messages, options.inbox)


if __name__ == "__main__":
    main()
