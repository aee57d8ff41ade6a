"""HTTP for every online source: time and size limits, waiting when told to, paging, and keeping
a token to the service that it is for."""

import ipaddress
import re
import socket
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Self, TypeAlias, TypeVar

import httpx
import msgspec

from penchant_profiles.errors import PenchantError, TryLaterError
from penchant_profiles.formats.plain import MEGABYTE, decode
from penchant_profiles.sources.back_off import is_limit, seconds_to_wait

MAX_REPLY_BYTES = 50 * MEGABYTE
MAX_PAGES = 200

Params: TypeAlias = Mapping[str, str | int | list[str]]
_T = TypeVar("_T")

_ATTEMPTS = 4
_LONGEST_WAIT = 30
_SILENCE_SECONDS = 30
_REPLY_SECONDS = 180
_MAX_REDIRECTS = 5
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_SAID_IN = ("error", "title", "message", "detail", "msg", "user-message", "exception")
# Text that was cut in the middle of an emoji leaves half a pair, which msgspec refuses.
_HALF_PAIR = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.I)
_LOCAL_NAME = re.compile(r"(?:^|\.)(?:localhost|local|internal|home\.arpa)$|^[^.]*$")


class ServiceError(PenchantError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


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


class Service:
    """One host. A path is below its base address; a whole URL must be on that host, unless the
    service `roams`: a web page may move, and has no token to lose. `pause` is the least time
    between two requests."""

    def __init__(
        self,
        name: str,
        base_url: str,
        token: str | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        token_header: str = "Authorization",
        token_prefix: str = "Bearer ",
        pause: float = 0,
        roams: bool = False,
    ) -> None:
        self.name = name
        self._base = web_address(base_url)
        self._token = token = (token or "").strip()
        self._roams = roams and not token
        self._pause, self._not_before = pause, 0.0
        is_here = _is_local(self._base.host, loopback_only=True)
        if self._base.scheme != "https" and not (is_here or self._roams):
            raise PenchantError(f"{name}'s address must begin with https://")
        if not (token.isascii() and token.isprintable()):
            raise PenchantError(f"the key for {name} has characters that no key has")
        usual = {"User-Agent": "penchant", "Accept": "application/json", "Accept-Encoding": "gzip"}
        self._client = httpx.Client(
            base_url=self._base,
            headers={**usual, **(headers or {})}
            | ({token_header: token_prefix + token} if token else {}),
            timeout=_SILENCE_SECONDS,
            trust_env=not is_here,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    def get(self, path: str, shape: type[_T], params: Params | None = None) -> _T:
        """JSON, checked against any type that msgspec takes."""
        return self.parse(self.fetch(path, params), shape)

    def post(self, path: str, shape: type[_T], json: Any, params: Params | None = None) -> _T:
        return self.parse(self.fetch(path, params, json=json), shape)

    def pages(
        self, path: str, shape: type[_T], params: Params, onward: Callable[[_T], Params | None]
    ) -> Iterator[_T]:
        """`onward` gives the parameters that lead on from a page, or None after the last."""
        tried: list[Params] = []
        further: Params | None = {}
        while further is not None and further not in tried and len(tried) < MAX_PAGES:
            tried.append(further)
            yield (page := self.get(path, shape, {**params, **further}))
            further = onward(page)

    def linked_pages(self, path: str, shape: type[_T], params: Params) -> Iterator[_T]:
        """By the Link header."""
        return (self.parse(reply, shape) for reply in self.linked_replies(path, params))

    def linked_replies(
        self, path: str, params: Params, *, unless: str | None = None
    ) -> Iterator[Reply]:
        """`unless` is for the first page."""
        yield (reply := self.fetch(path, params, unless=unless))
        tried = {reply.url}
        while (url := reply.next_url) and url not in tried and len(tried) < MAX_PAGES:
            tried.add(url)
            yield (reply := self.fetch(url))

    def fetch(
        self,
        path: str,
        params: Params | None = None,
        *,
        json: Any = None,
        unless: str | None = None,
    ) -> Reply:
        """A success, or with `unless`, an earlier reply's `version`, perhaps `is_unchanged`."""
        conditions = msgspec.json.decode(unless, type=dict[str, str]) if unless else {}
        try:
            request = self._client.build_request(
                "GET" if json is None else "POST",
                path,
                params=params,
                json=json,
                headers=conditions,
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise ServiceError(f"{self.name} cannot be asked for that: {error}") from None
        for attempt in range(1, _ATTEMPTS + 1):
            reply = self._follow(request)
            if reply.status < 300 or (conditions and reply.is_unchanged):
                return reply
            wait = seconds_to_wait(reply.status, reply.headers, attempt, time.time())
            if wait is None or wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                break
            time.sleep(wait)
        cause = self._said(reply) or httpx.codes.get_reason_phrase(reply.status)
        failure = f"{self.name} answered {reply.status}: {cause}"
        if wait is not None and (wait > _LONGEST_WAIT or is_limit(reply.status, reply.headers)):
            raise TryLaterError(failure, max(wait, 60))
        raise ServiceError(failure, reply.status)

    def parse(self, reply: Reply, shape: type[_T]) -> _T:
        try:
            return msgspec.json.decode(_HALF_PAIR.sub(rb"\1", reply.body), type=shape, strict=False)
        except msgspec.ValidationError as error:
            if said := self._said(reply):  # X and AMiner send their errors as successes
                raise ServiceError(f"{self.name} says: {said}", reply.status) from None
            cause = f"not the expected reply ({error})"
        except (ValueError, RecursionError):
            cause = "not the expected JSON"
        raise ServiceError(f"{self.name} answered {reply.status}: {cause}", reply.status)

    def _follow(self, request: httpx.Request) -> Reply:
        for _ in range(_MAX_REDIRECTS + 1):
            time.sleep(max(self._not_before - time.monotonic(), 0))
            try:
                self.check_destination(request.url)
                response = self._client.send(request, stream=True)
                try:
                    if response.next_request is None:
                        return self._read(response)
                    request = response.next_request
                finally:
                    response.close()
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, zlib.error) as error:
                cause = self._hide_token(str(error)) or type(error).__name__
                raise ServiceError(f"cannot reach {self.name}: {cause}") from None
            finally:
                self._not_before = time.monotonic() + self._pause
        raise ServiceError(f"{self.name} redirects in circles")

    def check_destination(self, url: httpx.URL) -> None:
        """Raises unless a reply may send us there. None may lead into the user's own network."""
        if (url.scheme, url.netloc) == (self._base.scheme, self._base.netloc):
            return
        leads_inside = _is_local(url.host) and url.host != self._base.host
        if not self._roams or leads_inside:
            place = f"{url.scheme}://{url.netloc.decode()}"
            raise ServiceError(
                f"{self.name} redirected to {place}; not followed", HTTPStatus.MOVED_PERMANENTLY
            )

    def _read(self, response: httpx.Response) -> Reply:
        encoding = response.headers.get("content-encoding", "").lower()
        if encoding not in ("", "identity", "gzip"):
            raise ServiceError(f"{self.name} sent an encoding that it was not asked for")
        body, deadline = bytearray(), time.monotonic() + _REPLY_SECONDS
        blocks = response.iter_raw()
        for block in _gunzipped(blocks) if encoding == "gzip" else blocks:
            body += block
            if len(body) > MAX_REPLY_BYTES:
                limit = MAX_REPLY_BYTES // MEGABYTE
                raise ServiceError(f"{self.name} sent more than {limit} MB in one reply")
            if time.monotonic() > deadline:
                raise ServiceError(f"{self.name} took over {_REPLY_SECONDS} s to reply")
        onward = response.links.get("next", {}).get("url")
        return Reply(
            str(response.url),
            response.status_code,
            response.headers,
            bytes(body),
            response.charset_encoding,
            str(response.url.join(onward)) if onward else None,
        )

    def _said(self, reply: Reply) -> str:
        """The service's own words for what went wrong."""
        said: list[str] = []
        with suppress(ValueError, RecursionError):
            content = msgspec.json.decode(reply.body, type=dict[str, Any])
            match content:
                case {"errors": [dict(first), *_]}:
                    content = first | content
            said = [content[key] for key in _SAID_IN if isinstance(content.get(key), str)]
        words = self._hide_token(": ".join(dict.fromkeys(filter(None, said))))
        return "".join(filter(str.isprintable, " ".join(words.split())[:200]))

    def _hide_token(self, text: str) -> str:
        return text.replace(self._token, "(your key)") if self._token else text


def web_address(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        is_valid = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        raise PenchantError("that is not a web address") from None
    if url.userinfo:
        raise PenchantError("a web address must not hold a user name or password")
    if not is_valid:
        raise PenchantError(f"{text!r} is not a web address")
    return url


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


def _is_local(host: str, *, loopback_only: bool = False) -> bool:
    host = host.rstrip(".")
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # 127.1 and 2130706433 are addresses too
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" if loopback_only else bool(_LOCAL_NAME.search(host))
    return address.is_loopback if loopback_only else not address.is_global
