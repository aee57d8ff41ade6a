"""Serves the application on loopback, from threads of the daemon."""

import logging
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from waitress.server import create_server

from penchant.home import Paths
from penchant.operations.live_home import LiveHome
from penchant.web import access
from penchant.web.app import create_app
from penchant.web.receiving import STRANGERS_BYTES, channel_for
from penchant_filters.search.parsing import parse_query
from penchant_profiles.errors import PenchantError
from penchant_profiles.user_folders import write_privately

log = logging.getLogger(__name__)


@contextmanager
def serving(
    paths: Paths, port: int | None, hurrying: Callable[[], AbstractContextManager[None]]
) -> Iterator[None]:
    """Each request runs within `hurrying`."""
    with closing(LiveHome(paths)) as live:
        wanted = live.current().config.web.port if port is None else port
        listener, app = _listen(wanted, is_strict=port is not None), create_app(paths, live)

        def respond(environment: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
            with hurrying():
                return app(environment, start)

        logging.getLogger("waitress").setLevel(logging.CRITICAL)  # it would log private paths
        options: dict[str, Any] = {"max_request_body_size": STRANGERS_BYTES, "ident": "Penchant"}
        server: Any = create_server(respond, sockets=[listener], **options)
        server.channel_class = channel_for(paths)
        access.Keys.of(paths)
        write_privately(access.port_file(paths), b"%d" % listener.getsockname()[1])
        threading.Thread(target=server.run, name="web", daemon=True).start()
        threading.Thread(target=_warm_up, args=[app, live], daemon=True).start()
        try:
            yield
        finally:
            access.port_file(paths).unlink(missing_ok=True)
            server.task_dispatcher.shutdown(timeout=1)
            server.trigger.pull_trigger(lambda: _close_all(server))


def _listen(port: int, *, is_strict: bool) -> socket.socket:
    """Unless the user insists on the port, a taken one must not keep mail from being flagged."""
    try:
        return socket.create_server((access.HOST, port))
    except OSError as error:
        cause = f"cannot listen on port {port}: {(error.strerror or '').partition(' (')[0]}"
        if is_strict:
            raise PenchantError(cause) from None
        log.warning("%s; taking a free one", cause)
        return socket.create_server((access.HOST, 0))


def _warm_up(app: Flask, live: LiveHome) -> None:
    """Or this would be most of the time of a page's first view."""
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)
    with suppress(Exception):  # a search meets the same failure, and mends or reports it
        live.current().index.matches(parse_query("penchant"))


def _close_all(server: Any) -> None:
    """In the server's own thread, which then ends."""
    for channel in list(server.active_channels.values()):
        channel.close()
    server.close()
