"""`penchant web`, and the demo's end."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.conftest import eventually
from tests.web.conftest import check_accessible


@contextmanager
def opened_by(command, browser, folder):
    """The page at the address that the command hands to the user's browser."""
    stand_in, asked = folder / "browser", folder / "asked"
    stand_in.write_text(f'#!/bin/sh\necho "$1" > "{asked}.new" && mv "{asked}.new" "{asked}"')
    stand_in.chmod(0o700)
    environment = os.environ | {"BROWSER": str(stand_in)}
    with subprocess.Popen([sys.executable, "-m", "penchant", command], env=environment) as process:
        try:
            eventually(lambda: asked.exists() or process.poll() is not None, 300)
            assert "ticket" not in asked.read_text()
            with browser.new_page() as page:
                page.goto(asked.read_text().strip())
                expect(page.get_by_role("searchbox")).to_be_focused()
                yield page
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_web_runs_the_daemon_if_need_be_and_lets_the_browser_in(penchant, browser, tmp_path):
    with penchant.config.open("a") as config:
        config.write("\n[web]\nport = 0\n")
    with opened_by("web", browser, tmp_path):
        assert "Daemon:    running" in penchant("status").output


def test_the_demo_ends_in_pages_that_are_full(penchant, browser, tmp_path):
    with opened_by("demo", browser, tmp_path) as page:
        page.keyboard.type("core")
        expect(page.locator(".hits > li")).to_have_count(10)
        check_accessible(page)
        page.get_by_role("link", name="Profile").click()
        page.get_by_role("link", name="Over time").click()
        expect(page.get_by_role("region", name="Falling")).to_contain_text("core")
        page.get_by_role("link", name="Experiments").click()
        page.get_by_role("link", name="Survey", exact=True).click()
        expect(page.get_by_role("heading", name="Personal")).to_be_visible()
