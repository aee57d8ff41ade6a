"""Runs heavy work in short-lived processes, which use another core and give their memory back.

Not `multiprocessing`: that would re-import the main module of whatever program uses Penchant.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from penchant.home import Home
from penchant_profiles.errors import PenchantError, StoppedError, describe

_T = TypeVar("_T")


class Workers:
    count = min(os.cpu_count() or 1, 2)

    def __init__(self, home: Home) -> None:
        self._home = home
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._is_stopped = False

    def call(self, function: Callable[..., _T], *arguments: Any) -> _T:
        """`function(home, *arguments)`, in a process of its own."""
        request = pickle.dumps((function, self._home.paths, self._home.config, arguments))
        with self._lock:
            if self._is_stopped:
                raise StoppedError
            process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    __name__,
                ],  # -P: import nothing from the current folder
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
            self._running.add(process)
        reply, complaint = process.communicate(request)
        self._running.discard(process)
        if self._is_stopped:
            raise StoppedError
        if process.returncode:
            said = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            raise PenchantError(said or f"a worker process ended with status {process.returncode}")
        return cast(_T, pickle.loads(reply))

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for process in list(self._running):
                process.kill()


def _serve() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        function, paths, config, arguments = pickle.load(sys.stdin.buffer)
        with Home(paths, config) as home:
            pickle.dump(function(home, *arguments), sys.stdout.buffer)
    except Exception as error:
        sys.exit(describe(error))


if __name__ == "__main__":
    _serve()
