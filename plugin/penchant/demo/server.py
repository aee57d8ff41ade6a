"""A real IMAP server on loopback: pymap, over STARTTLS with an authority of its own."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

lazy import trustme

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings

PASSWORD_VARIABLE, PASSWORD = "PENCHANT_DEMO_PASSWORD", "demopass"  # pymap's built-in account

_START_SECONDS = 60


def require_extra() -> None:
    if not (find_spec("pymap") and find_spec("trustme")):
        raise PenchantError(
            "the demo needs its own mail server. In Penchant's source folder, run: "
            "pip install '.[demo]'; or with pipx: pipx inject penchant pymap trustme"
        )


def free_ports(count: int) -> list[int]:
    """Held together while they are chosen, so that they differ."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [int(probe.getsockname()[1]) for probe in probes]


def free_port() -> int:
    return free_ports(1)[0]


def make_certificates(folder: Path) -> None:
    """Writes ca.pem, cert.pem and key.pem."""
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1", "localhost")
    authority.cert_pem.write_to_path(str(folder / "ca.pem"))
    certificate.cert_chain_pems[0].write_to_path(str(folder / "cert.pem"))
    certificate.private_key_pem.write_to_path(str(folder / "key.pem"))


def await_port(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        time.sleep(0.05)
    raise PenchantError("the mail server did not start")


@contextmanager
def mail_server(folder: Path) -> Iterator[SourceSettings]:
    """Yields the account's settings. Its password must be put in PASSWORD_VARIABLE."""
    make_certificates(folder)
    port = free_port()
    command = [
        *(sys.executable, "-P", "-c", "from pymap.main import main; main()"),
        *("--host", "127.0.0.1", "--port", str(port)),
        *("--cert", str(folder / "cert.pem"), "--key", str(folder / "key.pem")),
        *("--no-service", "managesieve", "--no-service", "admin", "--no-service", "swim", "dict"),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            await_port(port, process)
            yield SourceSettings(
                kind="imap",
                target=f"imap://demouser@127.0.0.1:{port}",
                password_env=PASSWORD_VARIABLE,
                ca_file=str(folder / "ca.pem"),
            )
        finally:
            process.kill()
