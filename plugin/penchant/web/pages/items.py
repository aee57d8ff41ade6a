"""One stored document, as text. It is named by its key in the store, never by a path."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from flask import Blueprint, abort, render_template, send_file
from msgspec import Meta, Struct
from werkzeug import Response

from penchant.operations.describing import one_line, printable
from penchant.operations.search.opening import original, stored
from penchant.operations.sources import uploads
from penchant.web.context import given, home
from penchant_filters.search.parsing import parse_query
from penchant_filters.search.snippets import highlighted
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError

_PAGE = 30_000

blueprint = Blueprint("items", __name__)


class _Asked(Struct, frozen=True):
    q: str = ""
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1


@blueprint.get("/items/<int(max=1000000000000):key>")
def page(key: int) -> str:
    asked, query = given(_Asked), parse_query("")
    document, sources = require_item(key)
    with suppress(PenchantError):
        query = parse_query(asked.q)
    text = document.text[_PAGE * (asked.page - 1) : _PAGE * asked.page]
    return render_template(
        "item.html",
        key=key,
        document=document,
        sources=sources,
        title=highlighted(one_line(document.heading[:1000]), query),
        text=highlighted(text.replace("\r", "").replace("\f", "\n").strip("\n"), query),
        number=asked.page,
        has_more=len(document.text) > _PAGE * asked.page,
        has_file=bool(_original(document, sources)),
    )


@blueprint.get("/items/<int(max=1000000000000):key>/file")
def file(key: int) -> Response:
    """Only ever as a download: shown here, its scripts would run as Penchant's."""
    path = _original(*require_item(key)) or abort(404, "That file is no longer there.")
    name = printable(one_line(path.name))
    return send_file(path, "application/octet-stream", True, name, etag=False)


def _original(document: Document, sources: tuple[str, ...]) -> Path | None:
    """Never Penchant's own, to which a link may lead: they hold the token, and a process that opens
    and closes its own database's files loses SQLite's locks on them."""
    path, data = original(home(), document, sources), home().paths.data.resolve()
    is_own = path and path.is_relative_to(data) and not path.is_relative_to(data / uploads.FOLDER)
    return None if is_own else path


def require_item(key: int) -> tuple[Document, tuple[str, ...]]:
    return stored(home(), key) or abort(404, "Penchant has no such item; it may have been deleted.")
