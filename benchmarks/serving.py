"""The real daemon, and a visitor who finds its pages by links and its API by description."""

import re
from contextlib import contextmanager, suppress
from functools import partial

import httpx
import psutil
from selectolax.lexbor import LexborHTMLParser

from benchmarks import data
from benchmarks.measuring import wait_for
from penchant.web import access


class Site:
    def __init__(self, home, client):
        self._client = client
        client.headers["Authorization"] = f"Bearer {data.run(home, 'web', '--token').strip()}"
        entry = client.get(data.run(home, "web", "--print").strip()).next_request.url
        self._base = "/" + entry.path.split("/")[1] + "/"

    def search(self, query):
        return self._ask("GET", "/api/search", params={"q": query}).json()["hits"]

    def navigation(self, words):
        """By name, a function that fetches each main page; the search has a query."""
        links = LexborHTMLParser(self._ask("GET", self._base).text).css("nav a")
        addresses = [one.attributes["href"] for one in links]
        addresses.append(httpx.URL(f"{self._base}search", params={"q": words}))
        return {self._name(one): partial(self._ask, "GET", one) for one in addresses}

    def pages(self, words):
        """Likewise yields the main pages, then each link that has a new path or parameter.

        A page is read for its links only after it has been yielded, so the caller sees it cold.
        """
        queue = list(self.navigation(words).items())
        seen = {part for name, _ in queue for part in _parts(name)}
        for name, fetch in queue:
            yield name, fetch
            with suppress(RuntimeError):  # the caller has met it too
                for link in self._links(fetch(), words):
                    if not (parts := _parts(self._name(link))) <= seen:
                        seen |= parts
                        queue.append((self._name(link), partial(self._ask, "GET", link)))

    def calls(self, words, text):
        """Likewise for the API, with the arguments that each call requires."""
        values = {"q": words, "topic": words, "text": text, "items": [{"text": text}]}
        values["key"] = self.search(words)[0]["key"]
        described = self._ask("GET", "/api/openapi.json").json()
        for path, methods in described["paths"].items():
            for method, call in methods.items():
                if body := call.get("requestBody"):
                    shape = body["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
                    where, names = "json", described["components"]["schemas"][shape]["required"]
                else:
                    where, names = (
                        "params",
                        [p["name"] for p in call["parameters"] if p["required"]],
                    )
                given = {where: {name: values[name] for name in names}}
                yield f"{method.upper()} {path}", partial(self._ask, method, path, **given)

    def _links(self, response, words):
        """Its links and its forms that change nothing, as far as they lead to other pages."""
        if "html" not in response.headers.get("Content-Type", ""):
            return []
        page = LexborHTMLParser(response.text)
        links = [response.url.join(one.attributes["href"]) for one in page.css("main a[href]")]
        for form in page.css("main form:not([method=post])"):
            if field := form.css_first("input[type=search], input[type=text], input:not([type])"):
                action = response.url.join(form.attributes.get("action") or "")
                links.append(action.copy_with(params={field.attributes["name"]: words}))
        base = str(self._client.base_url.join(self._base))
        return [link for link in links if str(link).startswith(base)]

    def _name(self, address):
        """The same for addresses that differ only in their numbers and values."""
        address = httpx.URL(address)
        path = re.sub(r"\d+", "N", address.path.removeprefix(self._base)) or "search"
        return f"/{path}?{'&'.join(sorted(address.params))}".removesuffix("?")

    def _ask(self, method, address, **options):
        response = self._client.request(method, address, **options)
        if response.is_error:
            cause = LexborHTMLParser(response.text).css_first("#cause")
            raise RuntimeError(f"{self._name(address)}: {cause.text() if cause else response.text}")
        return response


def _parts(name):
    path, _, parameters = name.partition("?")
    return {(path, one) for one in ("", *parameters.split("&"))}


@contextmanager
def serving(home):
    """Yields the daemon's process and its site."""
    with (home.paths.data.parent / "daemon.log").open("a") as log:
        command = [*data.PENCHANT, "run", "--port", "0"]
        daemon = psutil.Popen(command, env=data.environment(home.paths.data), stderr=log)
    try:
        wait_for(lambda: access.address(home.paths))
        address = access.address(home.paths)
        with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
            yield daemon, Site(home.paths.data, client)
    finally:
        daemon.terminate()
        daemon.wait()
