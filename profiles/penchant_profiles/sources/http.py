"""JSON over HTTPS, with the limits that every online source keeps to."""

import json
import time
from collections.abc import Mapping
from typing import Any

import httpx

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.plain import MEGABYTE

MAX_REPLY_BYTES = 50 * MEGABYTE
_ATTEMPTS = 4
_LONGEST_WAIT = 30
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class ServiceError(PenchantError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Service:
    def __init__(self, name: str, base_url: str, token: str | None = None) -> None:
        self._name = name
        self._base = httpx.URL(base_url)
        is_local = self._base.host in _LOOPBACK
        if self._base.scheme != "https" and not is_local:
            raise PenchantError(f"{name}'s address must begin with https://")
        if token and not (token.isascii() and token.isprintable()):
            raise PenchantError(f"the key for {name} has characters that no key has")
        bearer = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._client = httpx.Client(
            base_url=base_url,
            headers={"User-Agent": "penchant", "Accept": "application/json"} | bearer,
            timeout=30,
            follow_redirects=True,
            trust_env=not is_local,
            event_hooks={"request": [self._stay_on_service]},
        )

    def get(self, path: str, params: Mapping[str, str] | None = None) -> dict[str, Any]:
        for attempt in range(1, _ATTEMPTS + 1):
            reply, body = self._fetch(path, params)
            wait = _pause_before_retry(reply, attempt)
            if wait is None or attempt == _ATTEMPTS:
                break
            time.sleep(wait)
        try:
            content = json.loads(body)
        except ValueError:
            content = None
        if reply.is_success and isinstance(content, dict):
            return content
        said = content.get("error", "") if isinstance(content, dict) else "not the expected JSON"
        raise ServiceError(
            f"{self._name} answered {reply.status_code}: {str(said)[:200]}", reply.status_code
        )

    def close(self) -> None:
        self._client.close()

    def _fetch(self, path: str, params: Mapping[str, str] | None) -> tuple[httpx.Response, bytes]:
        body = bytearray()
        try:
            with self._client.stream("GET", path, params=params) as reply:
                for block in reply.iter_bytes():
                    body += block
                    if len(body) > MAX_REPLY_BYTES:
                        limit = MAX_REPLY_BYTES // MEGABYTE
                        raise ServiceError(f"{self._name} sent more than {limit} MB in one reply")
        except httpx.HTTPError as error:
            raise ServiceError(f"cannot reach {self._name}: {error}") from None
        return reply, bytes(body)

    def _stay_on_service(self, request: httpx.Request) -> None:
        if (request.url.scheme, request.url.netloc) != (self._base.scheme, self._base.netloc):
            raise ServiceError(f"{self._name} redirected to {request.url.host}; not followed")


def _pause_before_retry(reply: httpx.Response, attempt: int) -> float | None:
    """A 429 is retried only if it asks for a short wait; otherwise a daily budget is spent."""
    asked = reply.headers.get("retry-after", "")
    if reply.status_code in (429, 503) and asked.isdecimal():
        return int(asked) if int(asked) <= _LONGEST_WAIT else None
    return 0.5 * attempt if reply.is_server_error else None
