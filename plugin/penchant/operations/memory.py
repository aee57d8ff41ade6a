"""Keeps a daemon that is mostly idle from holding the memory of its busiest moment."""

import ctypes
import gc
import platform
import time

from penchant_profiles.text.memo import forget_all

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_PR_SET_THP_DISABLE = 41
_LARGE_BLOCK = 4 << 20
_QUIET_SECONDS = 5
_LONGEST_SPELL = 60  # seconds
_BUSY_SHARE = 0.03  # of a core


def keep_heap_small() -> None:
    """glibc gives each thread a heap, and each would keep the memory of its largest search. And
    once it has freed one large block, it puts the next in the heap, where they leave holes."""
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)
        glibc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        glibc.mallopt(_M_TRIM_THRESHOLD, 4 * _LARGE_BLOCK)
        glibc.prctl(_PR_SET_THP_DISABLE, 1, 0, 0, 0)  # a huge page is kept for any byte in use


def give_back() -> None:
    """glibc keeps freed memory until it is asked."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


class Shedding:
    """Gives back what searches and bulk work leave behind, after a busy spell or in a long one."""

    def __init__(self) -> None:
        self._since, self._used = time.monotonic(), time.process_time()
        self._busy_for = 0.0

    def tick(self) -> None:
        if (passed := time.monotonic() - self._since) < _QUIET_SECONDS:
            return
        is_busy = time.process_time() - self._used > _BUSY_SHARE * passed
        self._busy_for += passed * is_busy
        if self._busy_for > (_LONGEST_SPELL if is_busy else 0):
            self._busy_for = 0
            forget_all()
            gc.collect()
            give_back()
        elif is_busy:
            give_back()
        self._since, self._used = time.monotonic(), time.process_time()


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
