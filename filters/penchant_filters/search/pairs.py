"""Which documents may have two words side by side: a Bloom filter over how the words begin.

It never misses a pair, and rules out nearly every document that has the two words only apart.
A pair's bit for one row is next to its bit for the next, so a look-up reads three short runs.
"""

from collections.abc import Collection
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penchant_profiles.text.terms import Indices, Mask

_STEP = 30_000  # words, so that the work stays in the processor's cache
_MIXERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)


def pair_bits(initials: NDArray[np.uint16], row_count: int) -> bytes:
    """From `Entries.initials`. It takes a byte for each word."""
    size = initials.shape[1] + 1
    bits = np.zeros(8 * (size + _margin(row_count)), dtype=bool)
    for start in range(0, size, _STEP):
        rows, stems, forms = initials[:, start : start + _STEP + 1]
        changed = np.flatnonzero(stems[1:] != forms[1:])
        firsts = np.append(stems[:-1], stems[changed]).astype(np.uint64) << np.uint64(16)
        pairs = firsts | np.append(stems[1:], forms[changed + 1])
        owners = np.append(rows[1:], rows[changed + 1]).astype(np.int64)
        for mixer in _MIXERS:
            bits[_starts(pairs, np.uint64(mixer), size) * 8 + owners] = True
    return np.packbits(bits).tobytes()


def pairs_of(firsts: Collection[int], seconds: Collection[int]) -> NDArray[np.uint64]:
    return np.array([one << 16 | other for one, other in product(firsts, seconds)], np.uint64)


class Pairs:
    def __init__(self, path: Path, rows: int) -> None:
        self._path, self._rows = path, rows
        self._size = path.stat().st_size - _margin(rows)

    def may_have(self, pairs: NDArray[np.uint64]) -> Mask:
        """For each row, whether it may have any of them."""
        starts = _starts(pairs[:, None], np.array(_MIXERS, np.uint64), self._size)
        runs = []
        with self._path.open("rb", buffering=0) as file:
            for start in starts.ravel().tolist():
                file.seek(start)
                runs.append(file.read(_margin(self._rows)))
        bits = np.frombuffer(b"".join(runs), np.uint8).reshape(*starts.shape, -1)
        found = np.bitwise_or.reduce(np.bitwise_and.reduce(bits, axis=1))
        return np.unpackbits(found, count=self._rows).view(bool)


def _starts(pairs: NDArray[np.uint64], mixer: NDArray[np.uint64] | np.uint64, size: int) -> Indices:
    half = np.uint64(32)
    return (((pairs * mixer) >> half) * np.uint64(size) >> half).view(np.int64)


def _margin(rows: int) -> int:
    return rows // 8 + 1
