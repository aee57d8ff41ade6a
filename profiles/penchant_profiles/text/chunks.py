"""Splits texts at spaces as `str.split` does, into hashes instead of a Python object for each."""

import os
from collections.abc import Iterable

import numpy as np

from penchant_profiles.text.terms import Indices, TermIds

_WIDTH = 8  # bytes are hashed this many at a time
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_WIDTH + 1)], np.uint64)
_WIDE_SPACES = "\x85\u1680\u2028\u2029"  # the rest have become plain ones in normalised text
# Secret, or a sender could write a chunk that is taken for another.
_SALT = np.uint64(int.from_bytes(os.urandom(_WIDTH)) | 1)


class Chunks:
    def __init__(self, texts: Iterable[str]) -> None:
        parts = list(map(_encoded, texts))
        self._data = b" ".join([b"", *parts, b" " * _WIDTH])
        codes = np.frombuffer(self._data, np.uint8)
        is_space = (codes - np.uint8(9) <= 4) | (codes - np.uint8(28) <= 4)
        edges = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1
        self._starts, self._ends = edges[::2].copy(), edges[1::2]
        self.bounds = self._starts.searchsorted(np.cumsum([0, *(len(one) + 1 for one in parts)]))
        """Where each text's chunks begin, and the last one's end."""
        self.hashes = self._hashes()

    def at(self, places: Indices) -> list[str]:
        spans = map(slice, self._starts[places].tolist(), self._ends[places].tolist(), strict=True)
        return b" ".join(map(self._data.__getitem__, spans)).decode(errors="surrogatepass").split()

    def _hashes(self) -> TermIds:
        """Each is a sum over pieces, which are mixed with how much of the chunk is left."""
        windows: TermIds = np.ndarray(len(self._data) - _WIDTH + 1, "<u8", self._data, strides=1)

        def mixed(starts: Indices, left: Indices) -> TermIds:
            pieces = windows[starts] & _MASKS.take(left, mode="clip")
            pieces += left.view(np.uint64) * _SALT
            for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
                pieces ^= pieces >> np.uint64(30)
                pieces *= np.uint64(multiplier)
            return pieces

        sizes = self._ends - self._starts
        hashes = mixed(self._starts, sizes)
        long = np.flatnonzero(sizes > _WIDTH)
        counts = (sizes[long] - 1) // _WIDTH
        offsets = _WIDTH * spread(np.ones_like(counts), counts)
        rest = mixed(
            self._starts[long].repeat(counts) + offsets, sizes[long].repeat(counts) - offsets
        )
        hashes[long] += np.add.reduceat(rest, counts.cumsum() - counts)
        return hashes


def slots_of(hashes: TermIds, bits: int) -> Indices:
    """Their places in a table."""
    return (hashes >> np.uint64(64 - bits)).view(np.int64)


def spread(starts: Indices, sizes: Indices) -> Indices:
    """Ranges, laid end to end."""
    places: Indices = np.repeat(starts - sizes.cumsum() + sizes, sizes)
    places += np.arange(len(places))
    return places


def _encoded(text: str) -> bytes:
    for space in () if text.isascii() else _WIDE_SPACES:
        text = text.replace(space, " ")
    return text.encode(errors="surrogatepass")
