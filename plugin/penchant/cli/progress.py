"""Shows how far bulk work has come."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.text import Text

from penchant.cli.output import say
from penchant.home import Home
from penchant.operations.status import progress

_LOGGED_PROGRESS_SECONDS = 10


@contextmanager
def showing_progress(home: Home, *, spinner: bool) -> Iterator[None]:
    """Read from the store, so it is the same whether this process or the daemon does the work."""
    done = threading.Event()

    def spin() -> None:
        with Console(stderr=True).status("") as status:
            while not done.wait(0.3):
                status.update(Text(progress(home) or "updating your profile"))

    def write_lines() -> None:
        while not done.wait(_LOGGED_PROGRESS_SECONDS):
            if line := progress(home):
                say(line, err=True)

    thread = threading.Thread(target=spin if spinner else write_lines, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
