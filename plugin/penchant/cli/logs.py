"""Sends the daemon's log to stderr and to its file."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from penchant.home import Paths
from penchant.operations.daemon_log import rotating_handler
from penchant.operations.describing import printable
from penchant_profiles.errors import PenchantError, describe_with_path

# Penchant's own log only: libraries' would repeat what servers and files say.
log = logging.getLogger("penchant")


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@contextmanager
def daemon_logging(paths: Paths) -> Iterator[None]:
    """What ends the daemon is logged too, since no one may be reading its stderr."""
    terminal = logging.StreamHandler()
    file = rotating_handler(paths) if paths.data.is_dir() else logging.NullHandler()
    for handler in (terminal, file):
        handler.setFormatter(_PrintableFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    logging.raiseExceptions = False  # or a full disk would print a traceback for every line
    threading.excepthook = lambda crash: log.error("a thread failed", exc_info=crash.exc_value)
    try:
        yield
    except Exception as error:
        log.removeHandler(terminal)  # the command prints it there
        is_bug = not isinstance(error, PenchantError | OSError)
        log.error("cannot run: %s", describe_with_path(error), exc_info=is_bug)
        raise
