"""rerank --whoosh, which is apart since Whoosh is slow to import."""

import json
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from penchant.cli.output import print_json, say, warn
from penchant.home import Home
from penchant.operations.search.reranking import MAX_RERANKED
from penchant.operations.search.reranking_index import rerank_index
from penchant_filters.search.lines import Fields


def print_reranked(
    home: Home,
    folder: Path,
    query: str,
    fields: Fields,
    indexname: str | None,
    show: str | None,
    source: str | None,
    limit: int,
    as_json: bool,
) -> None:
    hits, total = rerank_index(
        *(home, folder, query, fields),
        indexname=indexname,
        shown=show,
        profile=source,
        limit=limit,
        explain=as_json,
    )
    if as_json:
        print_json(
            {"number": hit.number, "fields": _plain(hit.stored)}
            | {
                "input_rank": hit.input_rank,
                "score": hit.score,
                "reasons": to_builtins(hit.reasons),
            }
            for hit in hits
        )
    for hit in () if as_json else hits:
        if show:
            say(" ".join(str(hit.stored.get(show, "")).splitlines()))
        else:
            say(json.dumps(_plain(hit.stored) or {"number": hit.number}))
    if total > MAX_RERANKED:
        warn(f"Only the best {MAX_RERANKED:,} of {total:,} matches were reranked.")
    elif not as_json and (total > len(hits) or not total):
        counted = f"{len(hits):,} of {total:,} matches; --limit shows more."
        say(counted if total else "No matches.", dim=True, err=True)


def _plain(stored: dict[str, Any]) -> dict[str, Any]:
    """A stored field can hold any object."""

    def plain(value: Any) -> Any:
        try:
            return to_builtins(value, enc_hook=str, str_keys=True)
        except TypeError, RecursionError:
            return str(value)

    return {name: plain(value) for name, value in stored.items()}
