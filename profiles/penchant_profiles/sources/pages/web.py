"""What the sources that read a plain web address share."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterator

from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.formats.plain import MEGABYTE, decode, refuse_above, valid_unicode
from penchant_profiles.sources.base import Known
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.replies import Reply
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.web_addresses import web_address

MAX_PAGE_BYTES = 10 * MEGABYTE

_BARE = re.compile(r"(?:[\w-]+\.)+(?P<ending>[^\W\d_]{2,})(?::\d+)?(?P<path>[/?#]\S*)?")
_META_CHARSET = re.compile(rb"""<meta\b[^<>]*charset\s*=\s*["']?([\w-]+)""", re.I)
_HEADERS = {"Accept": "text/html, application/atom+xml, application/rss+xml, */*;q=0.8"}
# A file name that was mistyped must not be sent out as the name of a host.
_FILE_ENDINGS = re.compile(
    r"zip|gz|tar|pdf|txt|text|md|markdown|rst|tex|rtf|docx?|pptx?|xlsx?|od[tps]|epub|ipynb|bib|ris"
    r"|csv|tsv|json|js|xml|rss|atom|rdf|html?|mbox|eml|toml|py",
    re.I,
)


class WebSource(OnlineSource):
    service_name = "the web"

    @classmethod
    def resolve(cls, target: str) -> str:
        target = re.sub(r"^feed:(?://)?", "", target.strip(), flags=re.I)
        url = web_address(f"https://{target}" if _is_bare(target) else target)
        return str(url.copy_with(fragment=None))

    @property
    def base_url(self) -> str:
        return self.settings.base_url or self.resolve(self.settings.target)

    def connect(self) -> Service:
        host = web_address(self.base_url).host
        return Service(host, self.base_url, headers=_HEADERS, roams=True)

    @abstractmethod
    def read(self, service: Service, known: Known | None) -> Iterator[Section]:
        """Nothing, if what is known is up to date."""

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        return self.read(service, known)

    def check(self, service: Service) -> str:
        [section] = self.read(service, None)
        if not (count := len(list(section.documents))):
            raise PenchantError(f"{self.base_url} has no {section.name} to read")
        return f"{section.name} to read: {count:,}"


def is_address(target: str) -> bool:
    target = target.strip()
    has_scheme = target.lower().startswith(("http://", "https://", "feed:"))
    return has_scheme or (_is_bare(target) and not os.path.lexists(target.partition("/")[0]))


def _is_bare(text: str) -> bool:
    found = _BARE.fullmatch(text)
    return bool(found and (found["path"] or not _FILE_ENDINGS.fullmatch(found["ending"])))


def fetch_changed(service: Service, url: str, known: Known | None) -> Reply | None:
    """None if it is as it was when a section was given its `cursor_for`."""
    cursors = (cursor.partition(" ") for cursor in (known.cursors() if known else {}).values())
    versions = {address: version for address, _, version in cursors}
    try:
        reply = service.fetch(url, unless=versions.get(url))
    except ServiceError as error:
        if error.status != 410:
            raise
        advice = "what was learned is kept until you remove the source"
        raise PenchantError(f"{url} is gone for good ({error}); {advice}") from None
    return None if reply.is_unchanged else reply


def cursor_for(url: str, reply: Reply) -> str:
    return f"{url} {reply.version}"


def markup_of(reply: Reply) -> str:
    refuse_above(len(reply.body), MAX_PAGE_BYTES)
    meta = _META_CHARSET.search(reply.body[:4096])
    return valid_unicode(decode(reply.body, reply.charset or (meta[1].decode() if meta else None)))
