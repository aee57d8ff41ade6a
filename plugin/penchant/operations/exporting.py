"""The user's models and outcome log, in files that any program reads."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from penchant.config.settings import BLEND
from penchant.home import Home
from penchant.operations.models.profiling import top_terms
from penchant.operations.sheets import write_csv
from penchant.store.clicks import Click
from penchant_filters.mail.outcomes import Outcome

_MODEL_COLUMNS = ("model", "term", "weight", "sources")
_LOG_COLUMNS = ("item", "source", "arrived", "arm", "model", "score", "action", "probability")
type _Row = dict[str, Any]


def export(home: Home, folder: Path, top: int) -> dict[Path, int]:
    """The files that were written, and how many rows each has."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    written = {}
    for name, columns, rows in (
        ("models", _MODEL_COLUMNS, list(_models(home, top))),
        ("log", (*_LOG_COLUMNS, *Outcome), list(_log(home))),
        ("clicks", Click._fields, list(_clicks(home))),
    ):
        for suffix, write in (("json", _write_json), ("csv", write_csv)):
            write(path := folder / f"penchant-{name}.{suffix}", columns, rows)
            written[path] = len(rows)
    return written


def _models(home: Home, top: int) -> Iterator[_Row]:
    for name in (None, *home.config.feeding("profile")):
        for term in top_terms(home, home.config, name, top):
            cells = name or BLEND, term.term, term.weight, term.sources
            yield dict(zip(_MODEL_COLUMNS, cells, strict=True))


def _log(home: Home) -> Iterator[_Row]:
    for *cells, outcomes in home.store.log.rows():
        row = dict(zip(_LOG_COLUMNS, cells, strict=True))
        times = {"arrived": row["arrived"]} | {one.value: outcomes.get(one) for one in Outcome}
        yield row | {column: _moment(time) for column, time in times.items()}


def _clicks(home: Home) -> Iterator[_Row]:
    return (one._asdict() | {"time": _moment(one.time)} for one in home.store.clicks.rows())


def _moment(time: float | None) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, UTC).isoformat("T", "seconds")


def _write_json(path: Path, columns: Sequence[str], rows: list[_Row]) -> None:
    lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
