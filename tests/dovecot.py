"""A private Dovecot on loopback, and a user's mail program for it."""

import base64
import grp
import hmac
import json
import os
import pwd
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from imapclient import IMAPClient

from penchant.demo.server import await_port, free_ports, make_certificates

USER, PASSWORD = "ann", "s3cret-of-ann"
PROGRAM = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")

_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = {internal}
default_internal_group = {group}
default_login_user = {login}
first_valid_uid = 1
ssl = required
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_failure_delay = 0
auth_verbose = yes
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 30
auth_mechanisms = plain login xoauth2 oauthbearer
passdb {{
  driver = oauth2
  mechanisms = xoauth2 oauthbearer
  args = {folder}/oauth2.conf
}}
passdb {{
  driver = static
  mechanisms = plain login
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={folder}/home/%u allow_all_users=yes
}}
namespace inbox {{
  inbox = yes
  separator = /
{folders}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
_FOLDER = "mailbox {name} {{\n special_use = \\{name}\n auto = subscribe\n}}"

_OAUTH = """introspection_mode = local
local_validation_key_dict = fs:posix:prefix={folder}/keys/
username_attribute = sub
"""
_TOKEN_KEY = b"a key for these tests alone"
LIKE_EXCHANGE = (
    "imap_capability = IMAP4rev1 SASL-IR UIDPLUS MOVE ID UNSELECT CHILDREN IDLE NAMESPACE"
    " LITERAL+\n"
)


def access_token(seconds=3600, user=USER):
    """A token that the server accepts for that long; negative for one that has expired."""

    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    now = int(time.time())
    claims = {"sub": user, "iat": now - 7200, "nbf": now - 7200, "exp": now + seconds}
    parts = ({"alg": "HS256", "typ": "JWT"}, claims)
    signed = b".".join(encoded(json.dumps(part).encode()) for part in parts)
    return (signed + b"." + encoded(hmac.digest(_TOKEN_KEY, signed, "sha256"))).decode()


def unavailable():
    """Why Dovecot cannot be used here, or None."""
    if not PROGRAM:
        return "Dovecot is not installed (Debian: dovecot-imapd)"
    version = subprocess.check_output([PROGRAM, "--version"], text=True).split()[0]
    return None if version.startswith("2.3") else f"the tests configure Dovecot 2.3, not {version}"


class Dovecot:
    def __init__(self, extra_config=""):
        # Not under pytest's folder, which Dovecot's unprivileged processes cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.folder.chmod(0o755)
        self.port, self.starttls_port = free_ports(2)
        self.url = f"imaps://{USER}@127.0.0.1:{self.port}"
        self.ca_file = self.folder / "ca.pem"
        self.config = self.folder / "dovecot.conf"
        is_root = os.geteuid() == 0
        self.owner = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.geteuid())
        make_certificates(self.folder)
        self._make_folder(self.folder / "home")
        settings = _CONFIG.format(
            folder=self.folder,
            internal="dovecot" if is_root else self.owner.pw_name,
            group="dovecot" if is_root else grp.getgrgid(self.owner.pw_gid).gr_name,
            login="dovenull" if is_root else self.owner.pw_name,
            uid=self.owner.pw_uid,
            gid=self.owner.pw_gid,
            password=PASSWORD,
            port=self.port,
            starttls_port=self.starttls_port,
            folders="\n".join(_FOLDER.format(name=n) for n in ("Sent", "Trash", "Junk", "Archive")),
        )
        self.config.write_text(settings + extra_config)
        (self.folder / "oauth2.conf").write_text(_OAUTH.format(folder=self.folder))
        (self.folder / "keys/default/HS256").mkdir(parents=True)
        (self.folder / "keys/default/HS256/default").write_bytes(base64.b64encode(_TOKEN_KEY))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        (self.folder / "run" / "master.pid").unlink(missing_ok=True)
        self._process = subprocess.Popen([PROGRAM, "-F", "-c", self.config], start_new_session=True)
        await_port(self.port, self._process)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        with suppress(ConnectionError):  # its children hold the port a moment longer
            for _ in range(500):
                socket.create_connection(("127.0.0.1", self.port)).close()
                time.sleep(0.01)

    @contextmanager
    def client(self, folder=None):
        context = ssl.create_default_context(cafile=self.ca_file)
        with IMAPClient("127.0.0.1", self.port, ssl_context=context, timeout=600) as client:
            client.login(USER, PASSWORD)
            if folder:
                client.select_folder(folder)
            yield client

    def deliver(self, *raws, folder="INBOX", flags=(), when=None):
        with self.client() as client:
            for raw in raws:
                client.append(folder, raw, flags, when)

    def seed(self, folder, messages):
        """Writes (raw, time) pairs straight into the Maildir as read mail, which is far quicker."""
        maildir = self.folder / "home" / USER / "Maildir"
        place = maildir if folder == "INBOX" else maildir / f".{folder}"
        for path in (maildir.parent, maildir, place, place / "cur", place / "new", place / "tmp"):
            self._make_folder(path)
        for number, (raw, when) in enumerate(messages):
            file = place / "cur" / f"{int(when)}.{number}.seed:2,S"
            file.write_bytes(raw)
            os.chown(file, self.owner.pw_uid, self.owner.pw_gid)
            os.utime(file, (when, when))

    def flags(self, folder="INBOX"):
        """By subject."""
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            rows = client.fetch(client.search("ALL"), ["FLAGS", "ENVELOPE"]).values()
        return {
            row[b"ENVELOPE"].subject.decode(): {f.decode() for f in row[b"FLAGS"]} - {"\\Recent"}
            for row in rows
        }

    def flagged(self, folder="INBOX"):
        return {subject for subject, flags in self.flags(folder).items() if "\\Flagged" in flags}

    def change(self, subject, *, add=(), remove=(), to=None, delete=False, folder="INBOX"):
        with self.client(folder) as client:
            uids = client.search(["SUBJECT", subject])
            assert uids
            if add:
                client.add_flags(uids, add)
            if remove:
                client.remove_flags(uids, remove)
            if to:
                client.move(uids, to)
            if delete:
                client.delete_messages(uids)
                client.expunge()

    def renumber(self, folder="INBOX"):
        command = ["mailbox", "update", "-u", USER, "--uid-validity", "42", folder]
        subprocess.run(["doveadm", "-c", self.config, *command], check=True)

    def _make_folder(self, path):
        path.mkdir(exist_ok=True)
        os.chown(path, self.owner.pw_uid, self.owner.pw_gid)
