"""The port on this machine to which a browser brings the answer to a sign-in."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, SimpleQueue
from secrets import compare_digest
from urllib.parse import parse_qsl

from penchant_profiles.errors import PenchantError


class Redirect(ThreadingHTTPServer):
    """Threaded, since browsers open spare connections on which they send nothing."""

    def __init__(self, state: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.state = state
        self.answers = SimpleQueue[dict[str, str]]()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    def wait(self, seconds: float) -> dict[str, str]:
        try:
            return self.answers.get(timeout=seconds)
        except Empty:
            raise PenchantError("nobody signed in; run the command again") from None


class _Handler(BaseHTTPRequestHandler):
    server: Redirect

    def do_GET(self) -> None:
        answer = dict(parse_qsl(self.path.partition("?")[2]))
        # Any page can send a browser here, so a stray request neither counts nor ends the wait.
        if not compare_digest(answer.get("state", "").encode(), self.server.state.encode()):
            self.send_error(400, "This is not the sign-in that Penchant is waiting for")
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this page and go back to Penchant.\n")
        self.server.answers.put(answer)

    def log_message(self, format: str, *args: object) -> None:
        """The request's line holds the code."""
