"""A loopback server that answers in OpenAlex's shapes. The people and papers are invented."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ORCID = "0000-0002-1825-009X"
_NAMES = {"A1": "Ann Leeuwenhoek", "A2": "Bob Brandt", None: "No Id"}


def work(number, title, authors, abstract=None):
    positions = {}
    for position, word in enumerate((abstract or "").split()):
        positions.setdefault(word, []).append(position)
    return {
        "id": f"https://openalex.org/W{number}",
        "title": title,
        "publication_date": "2021-03-04",
        "authorships": [
            {"author": {"id": one and f"https://openalex.org/{one}", "display_name": _NAMES[one]}}
            for one in authors
        ],
        "abstract_inverted_index": positions or None,
        "primary_location": {"source": None},
    }


class Replay(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        if self.server.interruptions:
            self.answer(*self.server.interruptions.pop(0))
        elif url.path == "/authors/A7":
            self.answer(301, {}, {"Location": "/authors/A1"})
        elif url.path in ("/authors/A1", f"/authors/orcid:{ORCID}"):
            self.answer(200, {"id": "https://openalex.org/A1"})
        elif url.path == "/works":
            works = self.server.works.get(
                query["filter"].removeprefix("authorships.author.id:"), []
            )
            start = int(query["cursor"].replace("*", "0"))
            cursor = str(start + 2) if start < len(works) else None
            self.answer(200, {"meta": {"next_cursor": cursor}, "results": works[start : start + 2]})
        else:
            self.answer(404, {"error": "Not found"})

    def answer(self, status, content, headers=()):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def replaying():
    joint = work(1, "Firn <i>density</i>", ["A1", "A2", None], "Abstract The firn and the moraine")
    with ThreadingHTTPServer(("127.0.0.1", 0), Replay) as server:
        server.requests, server.interruptions = [], []
        server.works = {
            "A1": [joint, work(2, None, []), work(3, "Crevasses, by Leeuwenhoek", ["A1"])],
            "A2": [joint, work(4, "Moraine and volcanoes", ["A2"]), work(5, "Moraine", ["A2"])],
        }
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
