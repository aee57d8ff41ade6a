"""The Flask application."""

import logging
import sqlite3

from flask import Flask, g, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from penchant.home import Paths
from penchant.operations.live_home import LiveHome
from penchant.web import guard, wording
from penchant.web.api import routes
from penchant.web.context import Site, here, take_notices
from penchant.web.pages import experiments, experts, items, mail, profile, search, sources
from penchant.web.receiving import UploadingRequest
from penchant_profiles.errors import PenchantError, describe_with_path

log = logging.getLogger(__name__)


def create_app(paths: Paths, live: LiveHome) -> Flask:
    app = Flask(__name__)
    app.extensions["penchant"] = Site(paths, live)
    app.request_class = UploadingRequest
    app.jinja_options = {
        "undefined": StrictUndefined,
        "finalize": wording.finalised,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters.update(wording.FILTERS)
    app.jinja_env.globals.update(here=here, take_notices=take_notices, zip=zip)
    guard.protect(app)
    for page in (search, items, mail, profile, experts, experiments, sources):
        app.register_blueprint(page.blueprint, url_prefix="/<door>")
    app.register_blueprint(routes.blueprint, url_prefix="/api")
    app.register_error_handler(Exception, _explain)
    return app


def _explain(error: Exception) -> ResponseReturnValue:
    status, cause = 500, describe_with_path(error)
    if isinstance(error, HTTPException):
        status, cause = error.code or 500, error.description or error.name
    elif isinstance(error, PenchantError):
        status = 400
    elif not isinstance(error, OSError | sqlite3.Error):
        log.error("%s failed: %s", request.endpoint, type(error).__name__)
    if request.path.startswith("/api/"):
        return {"error": cause}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    template = "error.html" if g.get("is_signed_in") else "locked.html"
    return render_template(template, status=status, cause=cause), status
