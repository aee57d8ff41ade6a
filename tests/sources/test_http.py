"""The layer under every online source. Every address here is a server of the test's own."""

import gzip
import threading
import tracemalloc
import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_profiles.errors import PenchantError, ServiceError, TryLaterError
from penchant_profiles.sources import http, replies
from penchant_profiles.sources.back_off import seconds_to_wait
from penchant_profiles.sources.http import Service
from tests.loopback import Handler, replaying, serving

NOW = 1_800_000_000  # 2027-01-15 08:00:00 UTC
GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture
def site():
    with replaying(lambda request: (200, [])) as server:
        yield server


@pytest.fixture
def service(site):
    with Service("Site", site.url, "k3y") as opened:
        yield opened


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(http.time, "sleep", lambda seconds: seconds and slept.append(seconds))
    return slept


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"retry-after": "90", "x-ratelimit-reset": "5"}, 90),
        (503, {"retry-after": "Fri, 15 Jan 2027 08:01:30 GMT"}, 90),
        (429, {"x-rate-limit-reset": str(NOW + 90)}, 90),
        (429, {"ratelimit-reset": str(NOW + 90)}, 90),
        (429, {"x-ratelimit-reset": "90"}, 90),
        (429, {"x-ratelimit-reset": "2027-01-15T08:01:30.000Z"}, 90),
        (403, {"x-ratelimit-reset": str(NOW + 90), "x-ratelimit-remaining": "0"}, 90),
        (429, {"ratelimit-reset": str(NOW - 3510), "date": "Fri, 15 Jan 2027 07:00:00 GMT"}, 90),
        (429, {"ratelimit-reset": str(NOW - 5)}, 0),
        (429, {"retry-after": "999999999"}, 2 * 86_400),
        (429, {"retry-after": "soon"}, 4),
        (500, {"x-ratelimit-reset": "90"}, 0.75),
        (403, {"x-ratelimit-reset": str(NOW + 90), "x-ratelimit-remaining": "7"}, None),
        (404, {}, None),
    ],
)
def test_each_way_to_say_how_long_to_wait(status, headers, seconds):
    assert seconds_to_wait(status, headers, 3, NOW) == seconds


@given(st.text("0123456789.:-+TZe GMT", max_size=30))
def test_any_header_gives_a_bounded_wait(text):
    assert 0 <= seconds_to_wait(429, {"retry-after": text, "date": text}, 1, NOW) <= 2 * 86_400


def test_waits_a_little_and_then_gives_up(site, service, waits):
    site.interruptions = [(503, b""), (429, b"", {"Retry-After": "7"})]
    assert (service.get("/", list), waits) == ([], [0.25, 7])
    site.interruptions = [(429, b"")] * 4 + [(429, b"", {"Retry-After": "600"})]
    for seconds in (60, 600):
        with pytest.raises(TryLaterError) as caught:
            service.fetch("/")
        assert caught.value.seconds == seconds
    assert waits[2:] == [1, 2, 4]


@pytest.mark.parametrize("how", ["redirect", "link"])
@pytest.mark.parametrize("where", ["host", "port"])
def test_a_token_goes_to_no_other_host_or_port(site, service, how, where):
    with replaying() as other:
        url = other.url if where == "port" else f"http://localhost:{site.server_port}"
        onward = {"Link": f'<{url}>; rel="next"'}
        site.interruptions = [(200, [], onward) if how == "link" else (307, [], {"Location": url})]
        with pytest.raises(ServiceError, match="not followed"):
            list(service.linked_pages("/", list, {}))
        assert (len(site.requests), other.requests) == (1, [])


def test_a_token_follows_a_redirect_on_its_host(site, service):
    site.interruptions = [(301, b"", {"Location": "/new"})]
    assert service.fetch("/old").url == f"{site.url}/new"
    assert site.requests[-1].headers["Authorization"] == "Bearer k3y"


def test_a_page_may_move_but_not_with_a_token_or_to_another_local_host(site):
    def move(url, token=None):
        site.interruptions = [(302, b"", {"Location": url})]
        with Service("Site", site.url, token, roams=True) as service:
            return service.fetch("/").status

    with replaying(lambda request: (200, [])) as other:
        with pytest.raises(ServiceError, match="not followed"):
            move(other.url, "k3y")
        for spelling in ("localhost", "127.1", "2130706433"):
            with pytest.raises(ServiceError, match="not followed"):
                move(f"http://{spelling}:{other.server_port}")
        assert other.requests == []
        assert move(other.url) == 200


def test_loops_end(site, service, monkeypatch):
    site.reply = lambda request: (200, {"next": "a"}, {"Link": '</again>; rel="next"'})
    assert len(list(service.linked_pages("/", dict, {}))) == 2
    assert len(list(service.pages("/", dict, {}, lambda page: page))) == 2
    monkeypatch.setattr(http, "MAX_PAGES", 5)
    site.reply = lambda request: (200, {}, {"Link": f'</{len(site.requests)}>; rel="next"'})
    assert len(list(service.linked_pages("/", dict, {}))) == 5
    assert len(list(service.pages("/", dict, {}, lambda page: {"n": len(site.requests)}))) == 5
    site.reply = lambda request: (302, b"", {"Location": "/"})
    with pytest.raises(ServiceError, match="in circles"):
        service.fetch("/")


def test_gzip_is_read_whole_or_refused(site, service):
    body = b"firn " * 1_000_000
    packed = gzip.compress(body)
    site.interruptions = [(200, packed, GZIP)]
    assert service.fetch("/").body == body
    for reply, cause in [
        ((200, packed[:-20], GZIP), "cut short"),
        ((200, b"plain", GZIP), "cannot reach Site"),
        ((200, gzip.compress(packed), {"Content-Encoding": "gzip, gzip"}), "not asked for"),
    ]:
        site.interruptions = [reply]
        with pytest.raises(ServiceError, match=cause):
            service.fetch("/")


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_huge_reply_is_refused_in_little_memory(site, service, is_packed):
    if is_packed:  # ten gigabytes: after a full flush, a block can be repeated
        packer, zeros = zlib.compressobj(wbits=31), bytes(1_000_000)
        head, block = (packer.compress(zeros) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
        site.interruptions = [(200, head + block * 10_000, GZIP)]
    else:
        site.interruptions = [(200, bytes(replies.MAX_REPLY_BYTES + 1))]
    tracemalloc.start()
    try:
        with pytest.raises(ServiceError, match="more than 50 MB"):
            service.fetch("/")
        assert tracemalloc.get_traced_memory()[1] < 1.3 * replies.MAX_REPLY_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("drips", "cause"), [(False, "timed out"), (True, "took over")])
def test_a_silent_or_endless_reply_is_given_up(monkeypatch, drips, cause):
    done = threading.Event()

    class Slow(Handler):
        def do_GET(self):
            self.answer(200, b"", {"Content-Length": 10**7})
            with suppress(OSError):
                while not done.wait(0.01):
                    self.wfile.write(b" " * drips)

    limit = (replies, "_REPLY_SECONDS") if drips else (http, "_SILENCE_SECONDS")
    monkeypatch.setattr(*limit, 0.1)
    with serving(Slow) as server, Service("Site", server.url) as service:
        try:
            with pytest.raises(ServiceError, match=cause):
                service.fetch("/")
        finally:
            done.set()


def test_conditional_requests(site, service):
    date = "Fri, 15 Jan 2027 08:00:00 GMT"
    site.interruptions = [(200, [], {"ETag": 'W/"1"', "Last-Modified": date})]
    version = service.fetch("/").version
    site.reply = lambda request: (304, b"", GZIP)
    assert service.fetch("/", unless=version).is_unchanged
    sent = site.requests[-1].headers
    assert (sent["If-None-Match"], sent["If-Modified-Since"]) == ('W/"1"', date)
    with pytest.raises(ServiceError, match="304"):
        service.fetch("/")


def test_an_error_is_one_plain_line_without_the_token(site, service):
    site.interruptions = [(401, {"errors": [{"message": "k3y\nis \x1bwrong"}]})]
    with pytest.raises(ServiceError, match=r"^Site answered 401: \(your key\) is wrong$"):
        service.fetch("/")
    with pytest.raises(PenchantError, match="characters that no key has"):
        Service("Site", site.url, "k3y\r\nX: y")


def test_half_an_emoji_does_not_cost_the_page(site, service):
    site.interruptions = [(200, ["a\ud83d", "\ude00b", "😀", "\\ud83d"])]
    assert service.get("/", list[str]) == ["a", "b", "😀", "\\ud83d"]
