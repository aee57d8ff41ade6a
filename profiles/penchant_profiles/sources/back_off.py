"""How long a service wants to be left alone. Each says so in its own way."""

from collections.abc import Mapping

from dateutil import parser

_RESETS = ("x-ratelimit-reset", "x-rate-limit-reset", "ratelimit-reset")
_REMAINING = ("x-ratelimit-remaining", "x-rate-limit-remaining", "ratelimit-remaining")
_LEAST_UNIX_TIME = 1e9  # a smaller number is seconds from now
_LONGEST = 2 * 86_400
_CLOCKS_AGREE_SECONDS = 60


def is_limit(status: int, headers: Mapping[str, str]) -> bool:
    """GitHub says 403 where the others say 429."""
    is_told_to_wait = "retry-after" in headers or any(headers.get(one) == "0" for one in _REMAINING)
    return status == 429 or (status == 403 and is_told_to_wait)


def seconds_to_wait(
    status: int, headers: Mapping[str, str], attempt: int, now: float
) -> float | None:
    """None if asking again would not help. Header names are in lower case."""
    limited = is_limit(status, headers)
    if not limited and status < 500:
        return None
    ahead = _seconds_until(headers.get("date", ""), now) or 0
    if abs(ahead) > _CLOCKS_AGREE_SECONDS:
        now += ahead  # a reset time is by the service's clock
    for name in ("retry-after", *(_RESETS if limited else ())):
        if name in headers and (seconds := _seconds_until(headers[name], now)) is not None:
            return min(max(seconds, 0), _LONGEST)
    return float(2 ** (attempt - 1)) if limited else 0.25 * attempt


def _seconds_until(text: str, now: float) -> float | None:
    try:
        if not text.replace(".", "", 1).isdecimal():
            return parser.parse(text).timestamp() - now
        return float(text) - now * (float(text) >= _LEAST_UNIX_TIME)
    except ValueError, OverflowError:
        return None
