"""What every view needs: the home, the request's parameters, and a way to tell the user things."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import msgspec
from flask import current_app, redirect, request
from werkzeug import Response

from penchant.home import Home, Paths
from penchant.operations.live_home import LiveHome
from penchant_profiles.errors import PenchantError


@dataclass(frozen=True, slots=True)
class Site:
    paths: Paths
    live: LiveHome
    notices: deque[str] = field(default_factory=lambda: deque(maxlen=3))
    """For the next page. There is one user, so they need no session."""


def site() -> Site:
    found: Site = current_app.extensions["penchant"]
    return found


def home() -> Home:
    return site().live.current()


def given[T](shape: type[T]) -> T:
    """The query string or the form as a msgspec Struct. An empty value counts as none."""
    values = request.form if request.method == "POST" else request.args
    try:
        return msgspec.convert({k: v for k, v in values.items() if v}, shape, strict=False)
    except msgspec.ValidationError as error:
        raise PenchantError(str(error).replace("`$.", "`")) from None


def here(**changes: Any) -> str:
    """This page's address with some parameters changed. None takes one out."""
    values = {
        key: value
        for key, value in (request.args.to_dict() | changes).items()
        if value not in (None, "")
    }
    return f"{request.path}?{urlencode(values)}"


def done(notice: str, location: str) -> Response:
    """The answer to a form."""
    site().notices.append(notice)
    return redirect(location, 303)


def take_notices() -> list[str]:
    """None for a poll or a preview, which would not show them."""
    if "Penchant-Glance" in request.headers:
        return []
    notices = list(site().notices)
    site().notices.clear()
    return notices
