"""A parser that does what its file says."""

import ctypes
import os
import re
import signal
import time
from pathlib import Path


def parse(data):
    order, _, diary = data.decode().partition(" ")
    if diary:
        with Path(diary).open("a") as file:
            print(os.getpid(), file=file)
    print("chatter")
    if order == "crash":
        ctypes.string_at(0)
    elif order == "hang":
        re.match(r"(a+)+b", "a" * 100)  # and holds the interpreter's lock
    elif order == "grow":
        bytearray(10**10)
    elif order == "stop":
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(60)
    return str(os.getpid()), order
