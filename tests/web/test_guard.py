import os
import socket
import stat
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from xml.etree import ElementTree

import httpx
import pytest
from playwright.sync_api import expect

from penchant.home import Paths
from penchant.operations.live_home import LiveHome
from penchant.web.access import Keys
from penchant.web.app import create_app
from tests.loopback import replaying
from tests.samples import write
from tests.web.conftest import check_accessible

SECRET = "narwhal"


@pytest.fixture
def notes(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"plan.txt": f"The {SECRET} plan"}))
    return tmp_path / "notes"


def every_route(penchant, site):
    """Of the application itself, so that no page can be forgotten."""
    paths = Paths.within(penchant.folder)
    routes = create_app(paths, LiveHome(paths)).url_map
    for rule in routes.iter_rules():
        if rule.endpoint not in ("static", "login", "search.opensearch"):
            values = dict.fromkeys(rule.arguments, 1) | {"door": Keys(site.token).door}
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, f"{site.address}{rule.build(values)[1]}?q=plan"


def test_no_route_answers_without_the_token_or_to_a_foreign_host_or_origin(notes, penchant, serve):
    site = serve()
    assert SECRET in site.get("search?q=plan").text
    bearer, form = {"Authorization": f"Bearer {site.token}"}, {"csrf": Keys(site.token).csrf}
    foreign = [
        {"Host": "penchant.example"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
    ]
    routes = list(every_route(penchant, site))
    assert len(routes) > 15
    with httpx.Client(trust_env=False) as stranger:
        for method, url in routes:
            for headers in ({}, {"Authorization": "Bearer 0", "Cookie": "penchant=0"}):
                answer = stranger.request(method, url, headers=headers, data=form)
                assert answer.status_code == 401 and SECRET not in answer.text, url
            for headers in foreign:
                answer = site.client.request(method, url, headers=bearer | headers, data=form)
                assert answer.status_code == 403 and SECRET not in answer.text, (url, headers)
            if method == "POST" and "/api/" not in url:
                assert site.client.post(url, data={"csrf": "0"}).status_code == 403, url
        door = stranger.get(site.address)
    assert door.status_code == 401 and Keys(site.token).door not in door.text
    assert site.token not in site.daemon.said() + penchant.config.read_text() + site.link
    assert stat.S_IMODE((penchant.folder / "web-token").stat().st_mode) == 0o600


def test_links_expire_and_a_new_token_shuts_everyone_out(notes, penchant, serve):
    site = serve()
    page = site.get("search?q=plan")
    assert page.headers["Cache-Control"] == "no-store"
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    stale = Keys(site.token).ticket(int(time.time()) - 1)
    prolonged = "9" + stale[1:]
    for ticket in (stale, prolonged, "", "²-é", site.token):
        answer = site.client.get(f"{site.address}/login", params={"ticket": ticket})
        assert answer.status_code == 401

    penchant("web", "--new-token")
    assert site.get("search").status_code == site.client.get(site.link).status_code == 401
    assert site.client.get(penchant("web", "--print").stdout.strip()).status_code == 200


def test_only_what_was_indexed_can_be_opened(notes, serve, tmp_path):
    site = serve()
    assert SECRET in site.get("items/1/file").text
    for path in ("items/2", "items/2/file", f"items/{10**30}", "items/..%2Fconfig.toml"):
        assert site.get(path).status_code == 404
    assert site.client.get(f"{site.address}/static/..%2Fapp.py").status_code == 404

    write(tmp_path, {"other.txt": "private"})
    (notes / "plan.txt").unlink()
    (notes / "plan.txt").symlink_to(tmp_path / "other.txt")
    assert site.get("items/1/file").status_code == 404


def test_the_search_description_makes_a_keyword(notes, serve):
    site = serve()
    described = httpx.get(f"{site.base}/opensearch.xml", trust_env=False)
    template = ElementTree.fromstring(described.content).find("{*}Url").get("template")
    assert SECRET in site.client.get(template.format(searchTerms="plan")).text


def test_another_port_gets_no_cookie_and_reads_nothing(notes, browse):
    page = browse()
    base = page.site.base
    with replaying(lambda _: (200, b"<p>Hello", {"Content-Type": "text/html"})) as other:
        foreign = page.context.new_page()
        foreign.goto(other.url)
    assert {one.headers["Cookie"] for one in other.requests} == {None}
    with foreign.expect_response(f"{base}/search?q=plan") as frame:
        foreign.set_content(f'<iframe src="{base}/search?q=plan"></iframe>')
    assert frame.value.status == 403
    reading = "url => fetch(url, {credentials: 'include'}).then(one => one.text(), () => 'refused')"
    assert foreign.evaluate(reading, f"{base}/search?q=plan") == "refused"

    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("Penchant is private")
    check_accessible(page)


def test_a_taken_port_stops_the_daemon_only_if_it_was_asked_for(penchant):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with penchant.config.open("a") as config:
            config.write(f"\n[web]\nport = {port}\n")
        assert (
            f"port {port}: Address already in use"
            in penchant("run", "--port", port, status=1).output
        )
        with penchant.daemon(port=None) as daemon:
            assert f"port {port}" in daemon.said()
            link = penchant("web", "--print").stdout.strip()
            assert f":{port}/" not in link and httpx.get(link, trust_env=False).status_code == 303
    assert "not running" in penchant("web", "--print", status=1).output


def test_a_link_in_a_folder_gives_none_of_penchants_own_files(penchant, serve, tmp_path):
    write(tmp_path, {"plan.txt": "A plan"})
    penchant.add("folder", tmp_path)  # which holds the home, as ~ does
    with penchant.home() as home:
        keys, live = Keys.of(home.paths), LiveHome(home.paths)
        client = create_app(home.paths, live).test_client()
    client.set_cookie("penchant", keys.cookie)
    with client.get(address := f"/{keys.door}/items/1/file") as answer:
        assert answer.text == "A plan"
    for name in ("web-token", "penchant.db-shm"):
        (tmp_path / "plan.txt").unlink()
        (tmp_path / "plan.txt").symlink_to(penchant.folder / name)
        assert client.get(address).status_code == 404
    live.close()


def test_a_large_body_is_taken_in_only_with_a_key_and_waits_in_the_home(penchant, serve):
    site = serve()
    keys, held = Keys(site.token), Path(f"/proc/{site.daemon.pid}/fd")

    def announce(cookie):
        connection = HTTPConnection(site.address.removeprefix("http://"), timeout=60)
        headers = {"Content-Length": str(2**30), "Cookie": f"penchant={cookie}"}
        connection.request("POST", f"/{keys.door}/sources/upload", headers=headers)
        return closing(connection)

    with announce("wrong") as connection:
        assert connection.getresponse().status == 413
    with announce(keys.cookie) as connection:
        connection.send(bytes(2**23))
        if held.is_dir():
            files = [os.path.realpath(one) for one in held.iterdir()]
            assert any(one.startswith(f"{penchant.folder}/#") for one in files), files
