"""Requests for every online source: waiting when told to, paging, and keeping a token to the
service that it is for."""

import re
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus
from typing import Any, Self

import httpx
import msgspec

from penchant_profiles.errors import PenchantError, ServiceError, TryLaterError
from penchant_profiles.sources.back_off import is_limit, seconds_to_wait
from penchant_profiles.sources.replies import Reply, read_reply
from penchant_profiles.sources.web_addresses import is_local, web_address

MAX_PAGES = 200

type Params = Mapping[str, str | int | list[str]]

_ATTEMPTS = 4
_LONGEST_WAIT = 30
_SILENCE_SECONDS = 30
_MAX_REDIRECTS = 5
# Text that was cut in the middle of an emoji leaves half a pair, which msgspec refuses.
_HALF_PAIR = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.I)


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
        is_here = is_local(self._base.host, loopback_only=True)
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

    def get[T](self, path: str, shape: type[T], params: Params | None = None) -> T:
        """JSON, checked against any type that msgspec takes."""
        return self.parse(self.fetch(path, params), shape)

    def post[T](self, path: str, shape: type[T], json: Any, params: Params | None = None) -> T:
        return self.parse(self.fetch(path, params, json=json), shape)

    def pages[T](
        self, path: str, shape: type[T], params: Params, onward: Callable[[T], Params | None]
    ) -> Iterator[T]:
        """`onward` gives the parameters that lead on from a page, or None after the last."""
        tried: list[Params] = []
        further: Params | None = {}
        while further is not None and further not in tried and len(tried) < MAX_PAGES:
            tried.append(further)
            yield (page := self.get(path, shape, {**params, **further}))
            further = onward(page)

    def linked_pages[T](self, path: str, shape: type[T], params: Params) -> Iterator[T]:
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

    def parse[T](self, reply: Reply, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(_HALF_PAIR.sub(rb"\1", reply.body), type=shape, strict=False)
        except msgspec.ValidationError as error:
            if said := self._said(reply):  # X and AMiner send their errors as successes
                raise ServiceError(f"{self.name} says: {said}", reply.status) from None
            cause = f"not the expected reply ({error})"
        except ValueError, RecursionError:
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
                        return read_reply(self.name, response)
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
        leads_inside = is_local(url.host) and url.host != self._base.host
        if not self._roams or leads_inside:
            place = f"{url.scheme}://{url.netloc.decode()}"
            raise ServiceError(
                f"{self.name} redirected to {place}; not followed", HTTPStatus.MOVED_PERMANENTLY
            )

    def _said(self, reply: Reply) -> str:
        words = self._hide_token(reply.complaint)
        return "".join(filter(str.isprintable, " ".join(words.split())[:200]))

    def _hide_token(self, text: str) -> str:
        return text.replace(self._token, "(your key)") if self._token else text
