"""HTTP servers on this machine, which stand in for every online service."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, content, headers=()):
        """Bytes go as they are, and anything else as JSON."""
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):  # a client may refuse the rest
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests, server.interruptions = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@dataclass
class Request:
    path: str
    query: dict
    headers: Message
    json: object


class _Replay(Handler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        query = dict(parse_qsl(url.query))
        request = Request(unquote(url.path), query, self.headers, json.loads(body or "null"))
        server.requests.append(request)
        reply = server.interruptions.pop(0) if server.interruptions else server.reply(request)
        self.answer(*reply or (404, {"error": "Not found"}))

    do_POST = do_GET


@contextmanager
def replaying(reply=lambda request: None):
    """`reply` gives a status, content and perhaps headers. `interruptions` are sent first."""
    with serving(_Replay) as server:
        server.reply = reply
        yield server
