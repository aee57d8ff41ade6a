"""A home page: the paragraphs of its main text."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from protego import Protego

from penchant_profiles.document import Document, Kind
from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.sources.base import Known
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.pages.feed import feed_section
from penchant_profiles.sources.pages.page_text import SAVE_IT, paragraphs_of
from penchant_profiles.sources.pages.web import (
    WebSource,
    cursor_for,
    fetch_changed,
    is_address,
    markup_of,
)
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.web_addresses import web_address

_MAX_ROBOTS_BYTES = 512_000  # as RFC 9309 allows
_CLOSED_SITES = {
    r"linkedin\.com": "add LinkedIn's data export, or your profile saved as PDF",
    r"scholar\.google(?:\.\w+){1,2}": "tick your articles, export them as BibTeX and add the file",
    r"researchgate\.net|academia\.edu": "export your papers as BibTeX, or add your ORCID iD",
    r"x\.com|twitter\.com": "download your account's archive and add the zip file",
    r"facebook\.com|instagram\.com|threads\.(?:com|net)": (
        "download your information as HTML, and add the folder that holds your posts"
    ),
}


class HomePageSource(WebSource):
    @classmethod
    def recognises(cls, target: str) -> bool:
        return is_address(target)

    @classmethod
    def resolve(cls, target: str) -> str:
        url = super().resolve(target)
        host = web_address(url).host
        for site, advice in _CLOSED_SITES.items():
            if re.search(rf"(?:^|\.)(?:{site})\.?$", host):
                raise PenchantError(f"{host} does not let programs read its pages; {advice}")
        return url

    def read(self, service: Service, known: Known | None) -> Iterator[Section]:
        url = self.base_url
        _ask_leave(service, url)
        if not (reply := fetch_changed(service, url, known)):
            return
        if section := feed_section(url, reply):
            yield section
            return
        if reply.url != url:
            _ask_leave(service, reply.url)
        try:
            paragraphs = paragraphs_of(markup_of(reply))
        except PenchantError as error:
            raise PenchantError(f"cannot read {url}: {error}") from None
        documents = [Document(Kind.PROFILE, url, "", text) for text in paragraphs]
        yield Section("paragraphs", documents, cursor=cursor_for(url, reply))


def _ask_leave(service: Service, url: str) -> None:
    """A robots.txt that is missing allows everything, and one that is out of reach nothing."""
    try:
        rules = service.fetch(urljoin(url, "/robots.txt")).body[:_MAX_ROBOTS_BYTES]
    except ServiceError as error:
        if 400 <= error.status < 500:
            return
        raise
    if not Protego.parse(rules.decode("utf-8-sig", "replace")).can_fetch(url, "penchant"):
        raise PenchantError(f"the site's robots.txt does not let programs read {url}; {SAVE_IT}")
