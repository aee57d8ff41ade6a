"""The real daemon, and a real browser on its pages."""

import shutil
from contextlib import ExitStack

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from penchant.web.access import Keys
from tests.conftest import need

HOSTILE = "<img src=x onerror=alert(1)>\"'><script>alert(2)</script>{{7*7}}&amp;\u202e"
WIDE, NARROW = {"width": 1360, "height": 860}, {"width": 380, "height": 760}
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]

expect.set_options(timeout=60_000)


class Site:
    """A running daemon, with an HTTP client that has signed in."""

    def __init__(self, penchant, daemon):
        self.daemon = daemon
        self.link = penchant("web", "--print").stdout.strip()
        self.token = penchant("web", "--token").stdout.strip()
        self.address = self.link.partition("/login")[0]
        self.client = httpx.Client(follow_redirects=True, timeout=60, trust_env=False)
        page = self.client.get(self.link)
        self.base = str(page.url).removesuffix("search").rstrip("/")

    def get(self, path, **options):
        return self.client.get(f"{self.base}/{path}", **options)

    def post(self, path, files=None, **fields):
        data = {"csrf": Keys(self.token).csrf} | fields
        return self.client.post(f"{self.base}/{path}", data=data, files=files)


@pytest.fixture
def serve(penchant):
    """Starts the daemon, once the test has filled the home."""
    with ExitStack() as stack:

        def start():
            site = Site(penchant, stack.enter_context(penchant.daemon()))
            stack.callback(site.client.close)
            return site

        yield start


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium")
    need(None if chromium else "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def browse(browser, serve):
    """Starts the daemon and signs in. A script error, a dialog, a breach of the content policy or
    a request to anywhere else fails the test."""
    context, faults = browser.new_context(viewport=WIDE), []
    context.set_default_timeout(60_000)

    def start(path="search"):
        site, page = serve(), context.new_page()
        page.site = site
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "console", lambda said: "Content Security" in said.text and faults.append(said.text)
        )
        page.on("request", lambda one: one.url.startswith(site.address) or faults.append(one.url))
        page.goto(site.link)
        page.goto(f"{site.base}/{path}")
        return page

    yield start
    context.close()
    assert not faults


def check_accessible(page):
    """With axe-core, wide and light, then narrow and dark. Nothing may scroll sideways."""
    for size, scheme in ((NARROW, "dark"), (WIDE, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
