"""A service's reply, read within limits on size and time."""

import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
import msgspec

from penchant_profiles.errors import ServiceError
from penchant_profiles.formats.plain import MEGABYTE, decode

MAX_REPLY_BYTES = 50 * MEGABYTE

_REPLY_SECONDS = 180
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_SAID_IN = ("error", "title", "message", "detail", "msg", "user-message", "exception")


@dataclass(frozen=True, slots=True)
class Reply:
    url: str
    """Where it came from, after any redirects."""
    status: int
    headers: httpx.Headers
    body: bytes
    charset: str | None
    next_url: str | None

    @property
    def text(self) -> str:
        return decode(self.body, self.charset)

    @property
    def version(self) -> str:
        """To be given as `unless` next time."""
        marks = {
            sent: self.headers[got] for got, sent in _VALIDATORS.items() if got in self.headers
        }
        return msgspec.json.encode({k: v for k, v in marks.items() if v.isascii()}).decode()

    @property
    def is_unchanged(self) -> bool:
        return self.status == 304

    @property
    def complaint(self) -> str:
        """The service's own words for what went wrong. They may quote the token."""
        said: list[str] = []
        with suppress(ValueError, RecursionError):
            content = msgspec.json.decode(self.body, type=dict[str, Any])
            match content:
                case {"errors": [dict(first), *_]}:
                    content = first | content
            said = [content[key] for key in _SAID_IN if isinstance(content.get(key), str)]
        return ": ".join(dict.fromkeys(filter(None, said)))


def read_reply(service: str, response: httpx.Response) -> Reply:
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip"):
        raise ServiceError(f"{service} sent an encoding that it was not asked for")
    body, deadline = bytearray(), time.monotonic() + _REPLY_SECONDS
    blocks = response.iter_raw()
    for block in _gunzipped(blocks) if encoding == "gzip" else blocks:
        body += block
        if len(body) > MAX_REPLY_BYTES:
            limit = MAX_REPLY_BYTES // MEGABYTE
            raise ServiceError(f"{service} sent more than {limit} MB in one reply")
        if time.monotonic() > deadline:
            raise ServiceError(f"{service} took over {_REPLY_SECONDS} s to reply")
    onward = response.links.get("next", {}).get("url")
    return Reply(
        str(response.url),
        response.status_code,
        response.headers,
        bytes(body),
        response.charset_encoding,
        str(response.url.join(onward)) if onward else None,
    )


def _gunzipped(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A megabyte at a time. httpx would expand a whole block, to a thousand times its size."""
    stream, is_empty = zlib.decompressobj(zlib.MAX_WBITS | 16), True
    for block in blocks:
        is_empty = False
        yield (part := stream.decompress(block, MEGABYTE))
        while part and not stream.eof:
            yield (part := stream.decompress(stream.unconsumed_tail, MEGABYTE))
        if stream.unused_data:
            break
    if not (stream.eof or is_empty):
        raise zlib.error("the reply was cut short")
