"""Keeps other users of the machine, and other web sites, out."""

import re
from datetime import timedelta
from typing import Any

from flask import Flask, abort, current_app, g, redirect, request, url_for
from werkzeug import Response
from werkzeug.datastructures import Authorization
from werkzeug.http import parse_cookie

from penchant.home import Paths
from penchant.web.access import TICKET_MINUTES, Keys, is_same
from penchant.web.context import site

_COOKIE = "penchant"
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for the sake of tunnels
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask) -> None:
    app.url_value_preprocessor(_drop_door)
    app.url_defaults(_add_door)
    app.before_request(_admit)
    app.after_request(_add_headers)
    app.add_url_rule("/login", "login", _log_in)


def bears_key(paths: Paths, cookies: str | None, authorization: str | None) -> bool:
    """From these headers alone. It lets nobody in, and only tells whom to hear out."""
    keys, bearer = Keys.of(paths), Authorization.from_header(authorization)
    has_cookie = is_same(parse_cookie(cookies).get(_COOKIE), keys.cookie)
    return has_cookie or is_same(bearer.token if bearer else None, keys.token)


def _admit() -> None:
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host):
        abort(403, "Penchant answers only as 127.0.0.1 or localhost.")
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    is_embedded = request.headers.get("Sec-Fetch-Dest") != "document"
    if request.origin not in (None, f"http://{host}") or (is_foreign and is_embedded):
        abort(403, "Penchant does not answer other web sites.")
    keys = g.keys = Keys.of(site().paths)
    first = request.path.split("/")[1]
    if request.endpoint in ("static", "login"):
        return
    if first == "api":
        if not is_same(getattr(request.authorization, "token", None), keys.token):
            abort(401, "Send `Authorization: Bearer` and what `penchant web --token` prints.")
        return
    # A browser fetches the search description without cookies. It tells only its own path.
    has_cookie = is_same(request.cookies.get(_COOKIE), keys.cookie)
    if not is_same(first, keys.door) or not (has_cookie or request.endpoint == "search.opensearch"):
        abort(401, "Run `penchant web` to open Penchant in this browser.")
    g.is_signed_in = has_cookie
    if request.method not in ("GET", "HEAD") and not is_same(request.form.get("csrf"), keys.csrf):
        abort(403, "This form did not come from Penchant's page. Reload it and try again.")


def _log_in() -> Response:
    keys: Keys = g.keys
    if not keys.accepts(request.args.get("ticket", "")):
        abort(401, f"A link lasts {TICKET_MINUTES} minutes. Run `penchant web` for a new one.")
    response = redirect(url_for("search.page"), 303)
    response.set_cookie(
        _COOKIE, keys.cookie, timedelta(400), path=f"/{keys.door}", httponly=True, samesite="Lax"
    )
    return response


def _add_headers(response: Any) -> Any:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"  # or mail would lie in the browser's cache
    return response


def _drop_door(endpoint: str | None, values: dict[str, Any] | None) -> None:
    if values:
        values.pop("door", None)


def _add_door(endpoint: str, values: dict[str, Any]) -> None:
    if current_app.url_map.is_endpoint_expecting(endpoint, "door"):
        values["door"] = g.keys.door
