"""Scores all that is in some files, on both cores where there is much."""

import gc
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice, starmap
from pathlib import Path
from typing import NamedTuple

from penchant.home import Home
from penchant.operations.mail.scoring import score
from penchant.operations.models.choosing import require_model
from penchant.operations.reading import Complain, Piece, pieces_of, read_pieces
from penchant.operations.workers import Workers, threads
from penchant_filters.score import Score
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.plain import MEGABYTE

_BATCH_BYTES = MEGABYTE
_BATCH_PIECES = 500
_WORTH_WORKERS = 4  # batches: fewer are done before a worker has started


class _Task[T](NamedTuple):
    render: Callable[[Document, Score], T]
    profile: str | None
    learning: bool

    def run(self, home: Home, batch: list[Piece]) -> tuple[list[T], list[str]]:
        complaints: list[str] = []
        scored = score(
            home, read_pieces(batch, complaints.append), self.profile, learning=self.learning
        )
        return list(starmap(self.render, scored)), complaints

    def run_apart(self, home: Home, batch: list[Piece]) -> tuple[list[T], list[str]]:
        gc.disable()  # until the worker's next task: many small objects, and no cycles
        return self.run(home, batch)


def score_files[T](
    home: Home,
    paths: Iterable[Path],
    render: Callable[[Document, Score], T],
    complain: Complain,
    profile: str | None = None,
    *,
    learning: bool = True,
) -> Generator[list[T]]:
    """Each document as `render` gives it, in input order and a batch at a time. `render` may be
    called in another process, so it must be a module's function."""
    require_model(home, profile)
    task, batches = _Task(render, profile, learning), _batches(pieces_of(paths))
    opening = list(islice(batches, _WORTH_WORKERS))
    if len(opening) < _WORTH_WORKERS or Workers.count == 1:
        results: Iterable[tuple[list[T], list[str]]] = (
            task.run(home, batch) for batch in chain(opening, batches)
        )
    else:
        results = _in_workers(home, task, chain(opening, batches))
    for rendered, complaints in results:
        for complaint in complaints:
            complain(complaint)
        yield rendered


def _batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch, size = [], 0
    for piece in pieces:
        batch.append(piece)
        if (size := size + piece.size) >= _BATCH_BYTES or len(batch) == _BATCH_PIECES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_workers[T](
    home: Home, task: _Task[T], batches: Iterable[list[Piece]]
) -> Iterator[tuple[list[T], list[str]]]:
    """Only a few batches are under way at once, however slowly the results are taken."""
    workers = Workers(home)
    pending: deque[tuple[list[Piece], Future[tuple[list[T], list[str]]]]] = deque()

    def oldest() -> tuple[list[T], list[str]]:
        batch, future = pending.popleft()
        try:
            return future.result()
        except PenchantError:  # its worker died. If the batch is to blame, this says why
            return task.run(home, batch)

    try:
        with workers.kept(), threads(workers.count) as pool:
            for batch in batches:
                pending.append((batch, pool.submit(workers.call, task.run_apart, batch)))
                if len(pending) > 2 * workers.count:
                    yield oldest()
            while pending:
                yield oldest()
    finally:
        workers.stop()
