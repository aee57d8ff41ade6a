"""Which text is a web address, and which hosts lie in the user's own network."""

import ipaddress
import re
import socket
from contextlib import suppress

import httpx

from penchant_profiles.errors import PenchantError

_LOCAL_NAME = re.compile(r"(?:^|\.)(?:localhost|local|internal|home\.arpa)$|^[^.]*$")


def web_address(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        is_valid = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except httpx.InvalidURL, UnicodeError:
        raise PenchantError("that is not a web address") from None
    if url.userinfo:
        raise PenchantError("a web address must not hold a user name or password")
    if not is_valid:
        raise PenchantError(f"{text!r} is not a web address")
    return url


def is_local(host: str, *, loopback_only: bool = False) -> bool:
    host = host.rstrip(".")
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # 127.1 and 2130706433 are addresses too
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" if loopback_only else bool(_LOCAL_NAME.search(host))
    return address.is_loopback if loopback_only else not address.is_global
