"""Time and memory."""

import os
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0  # of the processes that ended meanwhile
    megabytes: float = 0


def total(processes, measure):
    """Over those that have not ended in the meantime."""
    amount = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            amount += measure(process)
    return amount


def private_megabytes(process):
    sizes = process.memory_info()
    return (sizes.rss - sizes.shared) / 1e6


def family(process):
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


@contextmanager
def measured():
    """Fills in a Cost, with the peak private memory of all the processes started meanwhile."""
    cost, done, me = Cost(), threading.Event(), psutil.Process()
    earlier = set(me.children())

    def sample():
        while not done.wait(0.1):
            started = [one for child in set(me.children()) - earlier for one in family(child)]
            cost.megabytes = max(cost.megabytes, total(started, private_megabytes))

    def processor_time():
        return os.times().children_user + os.times().children_system

    threading.Thread(target=sample, daemon=True).start()
    began, used = time.monotonic(), processor_time()
    try:
        yield cost
    finally:
        cost.seconds, cost.cpu_seconds = time.monotonic() - began, processor_time() - used
        done.set()


def clocked(function, *arguments, **options):
    """Its result, and the seconds that it took."""
    started = time.monotonic()
    return function(*arguments, **options), time.monotonic() - started


def timed(function, *arguments, **options):
    return clocked(function, *arguments, **options)[1]


def wait_for(condition, seconds=60):
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > seconds:
            raise TimeoutError(f"gave up after {seconds} s")
        time.sleep(0.01)
    return time.monotonic() - started
