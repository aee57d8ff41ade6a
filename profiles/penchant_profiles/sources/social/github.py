"""GitHub: the user's bio and repositories, the bios of those they follow, and what they star."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.formats.dates import read_date
from penchant_profiles.sources.base import Known
from penchant_profiles.sources.http import Params, Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.pages.noise import without_noise
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.social.accounts import (
    bio_section,
    network_section,
    own_section,
    records,
)
from penchant_profiles.sources.social.posts import own_bio, post

# Without a token there are 60 calls an hour. A pass takes at most 28, so that two fit.
MAX_REPOSITORY_PAGES = 5
MAX_BIOS, MAX_BIOS_WITH_TOKEN = 20, 100

_LOGIN = re.compile(
    r"(?:(?P<site>(?:https?://)?(?:www\.)?github\.com/)|@)?"
    r"(?P<login>[a-z0-9][\w-]{0,38})/?(?:[?#].*)?",
    re.I | re.A,
)
_HEADERS = {"Accept": "application/vnd.github+json"}


class _User(Struct):
    login: str
    type: str | None = None
    name: str | None = None
    bio: str | None = None
    html_url: str | None = None


class _Repository(Struct):
    full_name: str
    description: str | None = None
    topics: list[str] | None = None
    fork: bool | None = None
    private: bool | None = None
    html_url: str | None = None
    pushed_at: str | None = None


class GitHubSource(OnlineSource):
    service_name = "GitHub"
    api = "https://api.github.com"

    @classmethod
    def recognises(cls, target: str) -> bool:
        return bool((found := _LOGIN.fullmatch(target.strip())) and found["site"])

    @classmethod
    def resolve(cls, target: str) -> str:
        if found := _LOGIN.fullmatch(target.strip()):
            return found["login"].lower()
        raise PenchantError(f"{target!r} is not a GitHub login or profile page (github.com/you)")

    def connect(self) -> Service:
        return Service(self.service_name, self.base_url, self.token(), headers=_HEADERS)

    def check(self, service: Service) -> str:
        service.get(self._path, _User)
        return "GitHub knows the account"

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        me = service.get(self._path, _User)
        # An organisation is often named for its subject.
        names = ("", "") if me.type == "Organization" else (me.name or "", me.login)
        bio = own_bio(me.html_url or me.login, without_noise(me.bio or ""), *names)
        yield bio_section(bio, known)
        yield from self._repositories(service, bio, known.cursor("repositories"))
        yield network_section("starred", self._starred(service, me))
        yield network_section("following", self._followed(service))

    @property
    def _path(self) -> str:
        return f"/users/{self.resolve(self.settings.target)}"

    def _repositories(
        self, service: Service, bio: Document, version: str | None
    ) -> Iterator[Section]:
        query: Params = {"type": "owner", "sort": "pushed", "per_page": 100}
        linked = service.linked_replies(f"{self._path}/repos", query, unless=version)
        if (first := next(linked)).is_unchanged:
            return
        replies = [first, *islice(linked, MAX_REPOSITORY_PAGES - 1)]
        found = records([service.parse(reply, list[Any]) for reply in replies], _Repository)
        own = (_described(one) for one in found if not one.fork and not one.private)
        # A page's version says nothing about the pages after it.
        yield own_section("repositories", own, bio, "" if first.next_url else first.version)

    def _starred(self, service: Service, me: _User) -> Iterator[Document]:
        page = service.get(f"{self._path}/starred", list[Any], {"per_page": 100})
        for one in records([page], _Repository):
            if not one.private and not one.full_name.startswith(f"{me.login}/"):
                yield _described(one)

    def _followed(self, service: Service) -> Iterator[Document]:
        """The list has no bios, so each costs a call."""
        limit = MAX_BIOS_WITH_TOKEN if service.has_token else MAX_BIOS
        page = service.get(f"{self._path}/following", list[Any], {"per_page": limit})
        for listed in islice(records([page], _User), limit):
            try:
                one = service.get(f"/users/{quote(listed.login, '')}", _User)
            except ServiceError as error:
                if error.status != 404:
                    raise
            else:
                yield post(one.html_url or one.login, without_noise(one.bio or ""))


def _described(repository: _Repository) -> Document:
    text = ", ".join([without_noise(repository.description or ""), *(repository.topics or [])])
    written = read_date(repository.pushed_at or "")
    return post(repository.html_url or repository.full_name, text, written)
