"""The tests' Dovecot, with what it takes to go on through faults."""

import os
import subprocess
import time
from itertools import count

from tests.dovecot import USER, Dovecot
from tests.samples import DAY, GLACIERS, HOUR, ME, dull, mail


class Postbox(Dovecot):
    """Starts with a month of dull mail, and a user who writes about glaciers."""

    def __init__(self, extra_config=""):
        super().__init__(extra_config)
        self._maildir = self.folder / "home" / USER / "Maildir"
        self._numbers = count(1)
        now, ages = time.time(), [5 * DAY + number * 8 * HOUR for number in range(90)]
        self.seed("INBOX", [(dull(f"old {age}", age=age), now - age) for age in ages])
        notes = mail("Field notes", GLACIERS, sender=ME, age=ages[0])
        self.seed("Sent", [(notes, now - ages[0])])

    def drop(self, raw):
        """Delivers as a mail transfer agent does, which works while IMAP is down."""
        file = self._maildir / "tmp" / f"{int(time.time())}.{next(self._numbers)}.dropped"
        file.write_bytes(raw)
        os.chown(file, self.owner.pw_uid, self.owner.pw_gid)
        file.rename(self._maildir / "new" / file.name)

    def kill(self):
        super().kill()
        for lock in self._maildir.rglob("*.lock"):  # or Dovecot may wait minutes for the dead
            lock.unlink()

    def change_validity(self):
        """Of the inbox, under the clients' feet. The UIDs stay."""
        command = ["mailbox", "update", "-u", USER, "--uid-validity", str(next(self._numbers))]
        subprocess.run(["doveadm", "-c", self.config, *command, "INBOX"], check=True)

    def lose_uids(self):
        """As after a restore from backup: an old UID may now be another message's."""
        self.kill()
        for pattern in ("dovecot-uidlist", "dovecot.index*", "dovecot.list.index*"):
            for file in self._maildir.rglob(pattern):
                file.unlink()
        self.start()
