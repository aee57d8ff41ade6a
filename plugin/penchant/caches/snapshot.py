"""Fitted models, numbered and never changed. They hold numbers only: no word and no pickle."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from penchant.config.settings import BLEND
from penchant_filters.mail.judging import Calibration
from penchant_filters.mail.learned import Learned
from penchant_filters.search.rerank import Taste
from penchant_profiles.model.term_model import TermModel, origins_of
from penchant_profiles.text.terms import Floats, Indices

OPENED = "(opened)"
"""The model of the search results that the user opened. No source can have this name."""

_SUMMARY, _ARRAYS = "summary.json", "arrays.bin"
_ALIGNMENT = 64
_COLUMNS = [column.name for column in fields(TermModel)]


class Summary(Struct, frozen=True):
    settings: str
    evidence: str
    """Hashes of the settings and of the user's documents that the models were made from."""
    reactions: str
    """And of the reactions to mail, which only the learner heeds."""
    documents: int
    last_key: int
    fitted: float
    sources: tuple[str, ...]
    arms: tuple[str, ...]
    """The names of the models: the blend, each source, and online and local if both exist."""
    opened: int
    """How many documents went into the model of opened results."""
    pins: dict[int, str]
    calibrations: dict[str, Calibration]
    has_threshold: bool


class _Manifest(Struct):
    summary: Summary
    layout: dict[str, tuple[str, int, int]]
    """By name, each array's type, offset and length."""


class Snapshot:
    def __init__(self, folder: Path) -> None:
        manifest = msgspec.json.decode((folder / _SUMMARY).read_bytes(), type=_Manifest)
        self.number = int(folder.name)
        self.summary = manifest.summary
        # Mapped now, so that it stays readable when a newer snapshot replaces it.
        data = np.memmap(folder / _ARRAYS, mode="r")
        self._arrays = {
            name: np.frombuffer(data, dtype, length, offset)
            for name, (dtype, offset, length) in manifest.layout.items()
        }
        sources = {name: self.model(name) for name in self.summary.sources}
        self.origins = origins_of(sources, self.summary.pins)

    @property
    def has_profile(self) -> bool:
        return BLEND in self.summary.arms

    def model(self, arm: str) -> TermModel:
        return TermModel(*(self._arrays[f"{arm}/{column}"] for column in _COLUMNS))

    def taste(self, arm: str) -> Taste:
        occurrences, keys = self._arrays[f"{arm}/occurrences"], self._arrays[f"{arm}/keys"]
        return Taste(self.model(arm), occurrences, keys)

    @property
    def learned(self) -> Learned:
        return Learned(*(self._arrays[f"/{column.name}"] for column in fields(Learned)))

    def has_scores(self, arm: str) -> bool:
        """Whether the fit scored any document for it."""
        return not np.isnan(self._arrays[f"{arm}/personal"]).all()

    def personal_scores(self, arm: str, keys: Indices) -> Floats:
        """How well each document fits the model; NaN for one that the fit has not scored."""
        scores: Floats = self._arrays[f"{arm}/personal"].take(keys, mode="clip").astype(np.float64)
        return scores

    def write_relearned(self, folder: Path, summary: Summary, learned: Learned) -> None:
        """The same models and personal scores, with another learner."""
        _write(folder, summary, (self._arrays | _arrays_of(learned)).items())


def write_snapshot(
    folder: Path,
    summary: Summary,
    tastes: Mapping[str, Taste],
    learned: Learned,
    keys: list[int],
    personal: Mapping[str, Floats],
) -> None:
    def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
        yield from _arrays_of(learned).items()
        for arm, taste in tastes.items():
            by_key = np.full(max(keys, default=0) + 2, np.nan, np.float32)  # the last: any later
            by_key[keys] = personal.get(arm, np.nan)
            yield f"{arm}/personal", by_key
            yield f"{arm}/occurrences", taste.occurrences
            yield f"{arm}/keys", taste.keys
            yield from ((f"{arm}/{column}", getattr(taste.model, column)) for column in _COLUMNS)

    _write(folder, summary, arrays())


def _arrays_of(learned: Learned) -> dict[str, NDArray[Any]]:
    return {f"/{one.name}": getattr(learned, one.name) for one in fields(Learned)}


def _write(folder: Path, summary: Summary, arrays: Iterable[tuple[str, NDArray[Any]]]) -> None:
    layout = {}
    with (folder / _ARRAYS).open("wb") as file:
        for name, array in arrays:
            layout[name] = array.dtype.str, file.tell(), len(array)
            file.write(array.tobytes() + bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT))
        file.flush()
        os.fsync(file.fileno())
    (folder / _SUMMARY).write_bytes(msgspec.json.encode(_Manifest(summary, layout)))


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: Snapshot | None = None

    def current(self) -> Snapshot | None:
        """None if there is none or it is damaged; either way the next fit makes one."""
        while number := self._latest():
            if (snapshot := self._open) and snapshot.number == number:
                return snapshot
            with suppress(OSError, ValueError, msgspec.MsgspecError):
                self._open = snapshot = Snapshot(self._folder / str(number))
                return snapshot
            if number == self._latest():
                break
        return None

    def publish(self, staging: Path, number: int) -> None:
        self._folder.mkdir(exist_ok=True)
        staging.rename(self._folder / str(number))
        for older in self._folder.iterdir():
            if older.name != str(number):
                shutil.rmtree(older, ignore_errors=True)

    def _latest(self) -> int:
        return max((int(path.name) for path in self._folder.glob("[0-9]*")), default=0)
