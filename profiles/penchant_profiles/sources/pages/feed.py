"""An RSS or Atom feed: every entry that it has shown since it was added."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from penchant_profiles.errors import PenchantError
from penchant_profiles.formats.html import parse_html
from penchant_profiles.sources.base import Known
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.pages.feed_entries import entries_of
from penchant_profiles.sources.pages.web import (
    WebSource,
    cursor_for,
    fetch_changed,
    is_address,
    markup_of,
)
from penchant_profiles.sources.replies import Reply
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.web_addresses import web_address

_PLAINLY_A_FEED = re.compile(
    r"^feed:|\.(?:rss|atom|rdf)$|/(?:feeds?|rss2?|atom)(?:\.xml|\.php)?(?:/|$)|/index\.xml$"
    r"|[?&](?:feed|format)=(?:rss2?|atom)\b",
    re.I,
)
_ANNOUNCED = "link[rel~=alternate i][href]:is([type*='rss+xml' i], [type*='atom+xml' i])"


class FeedSource(WebSource):
    @classmethod
    def recognises(cls, target: str) -> bool:
        return is_address(target) and bool(_PLAINLY_A_FEED.search(target.strip()))

    def read(self, service: Service, known: Known | None) -> Iterator[Section]:
        url = self.base_url
        if not (reply := fetch_changed(service, url, known)):
            return
        if not (section := feed_section(url, reply)):
            url = _announced(reply)
            if not (reply := fetch_changed(service, url, known)):
                return
            if not (section := feed_section(url, reply)):
                raise PenchantError(f"{url} is announced as a feed, but is not RSS or Atom")
        yield section


def feed_section(url: str, reply: Reply) -> Section | None:
    """None if it is no feed."""
    if (entries := entries_of(reply)) is None:
        return None
    return Section("entries", entries, accumulates=True, cursor=cursor_for(url, reply))


def _announced(page: Reply) -> str:
    """A feed on another host may be anyone's, and a feed of comments is other people's words."""
    advice = "to read the page itself, add it as a homepage"
    for link in parse_html(markup_of(page)).css(_ANNOUNCED):
        href, title = link.attributes["href"] or "", link.attributes.get("title") or ""
        with suppress(PenchantError, ValueError):
            url = str(web_address(urljoin(page.url, href.strip())))
            if not re.search(r"\bcomments\b", f"{href} {title}", re.I):
                if _site(url) == _site(page.url):
                    return url
                advice = f"it points to {url}, which you can add if it is yours"
    raise PenchantError(f"{page.url} is not RSS or Atom, and has no feed on its host; {advice}")


def _site(url: str) -> bytes:
    return web_address(url).netloc.removeprefix(b"www.")
