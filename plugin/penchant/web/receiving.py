"""How large a request may be, and where its body waits: in the data folder, since the system's
temporary one may be small, or in memory."""

from contextlib import ExitStack
from copy import copy
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO, Any

from flask import Request
from waitress.buffers import FileBasedBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from penchant.home import Paths
from penchant.operations.sources import uploads
from penchant.web.context import home
from penchant.web.guard import bears_key

STRANGERS_BYTES = 2**16
_USUAL_BYTES = 32 * 2**20


def channel_for(paths: Paths) -> type[HTTPChannel]:
    """Waitress takes in a whole body before the guard sees the request. So its own limit is
    `STRANGERS_BYTES`, which this lifts once the headers have shown the token or the cookie."""

    class Parser(HTTPRequestParser):
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if (self.chunked or self.content_length >= STRANGERS_BYTES) and bears_key(
                paths, self.headers.get("COOKIE"), self.headers.get("AUTHORIZATION")
            ):
                self.adj = copy(self.adj)
                self.adj.max_request_body_size = uploads.MAX_BYTES
                receiver: Any = self.body_rcv
                spool: Any = TemporaryFile(dir=paths.data)  # noqa: SIM115 (waitress closes it)
                receiver.buf = FileBasedBuffer(spool)

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel


class UploadingRequest(Request):
    """Writes each file to a place from which it can be moved among the uploads."""

    @property  # type: ignore[misc]
    def max_content_length(self) -> int:  # type: ignore[override]
        return uploads.MAX_BYTES if self.endpoint == "sources.upload" else _USUAL_BYTES

    def close(self) -> None:
        super().close()
        self._leftovers.close()

    @cached_property
    def _leftovers(self) -> ExitStack:
        return ExitStack()

    def _get_file_stream(self, *described: Any, **more: Any) -> IO[bytes]:
        folder = self._leftovers.enter_context(home().staging())
        return self._leftovers.enter_context((folder / "received").open("w+b"))
