"""A record with arrays in it, as one file that is mapped instead of read."""

import os
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
from msgspec import msgpack

_CHECKSUM_BYTES = 4
_TYPES = [np.dtype(name) for name in ("?", "u1", "<u4", "<i8", "<f8", "<u8")]


def write_record(path: Path, record: object, staging: Path) -> None:
    with (staging / path.name).open("wb") as file:
        file.write(data := msgpack.encode(record, enc_hook=_extension))
        file.write(_checksum(data))
        file.flush()
        os.fsync(file.fileno())
    (staging / path.name).replace(path)


def read_record[T](path: Path, shape: type[T]) -> T | None:
    """None if it is missing or damaged."""
    try:
        content = np.memmap(path, mode="r").data
        if content[-_CHECKSUM_BYTES:] != _checksum(data := content[:-_CHECKSUM_BYTES]):
            return None
        return msgpack.decode(data, type=shape, ext_hook=_array, dec_hook=lambda _, array: array)
    except OSError, ValueError, msgspec.MsgspecError:
        return None


def _checksum(data: bytes | memoryview) -> bytes:
    return crc32(data).to_bytes(_CHECKSUM_BYTES)


def _extension(array: Any) -> msgpack.Ext:
    return msgpack.Ext(_TYPES.index(array.dtype), np.ascontiguousarray(array).data)


def _array(code: int, data: memoryview) -> Any:
    return np.frombuffer(data, _TYPES[code])
