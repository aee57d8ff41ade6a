"""Mastodon: the user's bio and public posts, and the bios of the accounts that they follow."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.html import html_text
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
from penchant_profiles.sources.web_addresses import web_address

_USER, _HOST = r"(?P<user>\w[\w.-]{0,99})", r"[\w-]+(?:\.[\w-]+)+(?::\d+)?"
_HANDLE = re.compile(rf"(?:@|acct:)?{_USER}@(?P<host>{_HOST})")
_PAGE = re.compile(
    rf"(?P<origin>(?:https?://)?(?P<host>{_HOST}))/(?:web/|deck/)?(?:@|users/){_USER}(?<!\.rss)"
    rf"(?:@(?P<home>{_HOST}))?(?:/(?:\d+|with_replies|media|featured))?/?(?:[?#].*)?",
    re.I,
)
# These also write a page as /@name.
_OTHER_SITES = re.compile(
    r"(?:^|\.)(?:(?:medium|youtube|tiktok|threads|substack|x|twitter|instagram|unsplash|replit"
    r"|observablehq|flipboard|hashnode|snapchat)\.com|threads\.net|hackmd\.io|velog\.io)$"
)
_NOT_THEIR_WORDS = "[href]:not(.hashtag):not([rel~=tag]), .quote-inline, blockquote, pre"
_CONTACT_FIELD = re.compile(
    r"\b(?:pronouns?|location|lives?|based|languages?|e-?mail|web(?:site)?|home(?:page)?|blog"
    r"|git(?:hub|lab)|codeberg|twitter|bluesky|matrix|signal|discord|orcid|pgp|gpg|avatar)\b",
    re.I,
)
_NAME_THE_SERVER = "if your server is not your handle's domain, add your page's address instead"


class _Field(Struct):
    name: str | None = None
    value: str | None = None


class _Account(Struct):
    id: str
    username: str
    display_name: str | None = None
    note: str | None = None
    fields: list[_Field] | None = None
    url: str | None = None
    moved: dict[str, Any] | None = None


class _Status(Struct):
    id: str
    visibility: str
    content: str | None = None
    spoiler_text: str | None = None
    created_at: str | None = None
    url: str | None = None
    reblog: Any = None
    in_reply_to_id: str | None = None
    in_reply_to_account_id: str | None = None


class _Finger(Struct):
    links: list[dict[str, Any]]


class MastodonSource(OnlineSource):
    service_name = "Mastodon"

    @classmethod
    def recognises(cls, target: str) -> bool:
        """Without its first @ a handle is a mail address, and /users/ann may be any page."""
        target = target.strip()
        return (target.startswith("@") or "/@" in target) and _handle(target) is not None

    @classmethod
    def resolve(cls, target: str) -> str:
        if handle := _handle(target.strip()):
            return handle
        raise PenchantError(f"{target!r} is not a Mastodon handle (@you@server) or page")

    @property
    def base_url(self) -> str:
        host = self.resolve(self.settings.target).rpartition("@")[2]
        return self.settings.base_url or f"https://{host}"

    def check(self, service: Service) -> str:
        with self._account(service) as (server, me):
            moved = ", which has moved; add the new account too" if me.moved else ""
            return f"{server.name} knows the account{moved}"

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        with self._account(service) as (server, me):
            name = without_noise(me.display_name or "")
            bio = own_bio(me.url or self.settings.target, _bio(me), name, me.username)
            yield bio_section(bio, known)
            yield own_section("posts", _posts(server, me), bio)
            pages = _pages(server, me, "following", {"limit": 80})
            bios = (post(one.url or one.id, _bio(one)) for one in records(pages, _Account))
            yield network_section("network", bios)

    @contextmanager
    def _account(self, service: Service) -> Iterator[tuple[Service, _Account]]:
        """The handle's domain may only point to the server. No token follows such a pointer."""
        handle = self.resolve(self.settings.target)[1:]
        try:
            me = _look_up(service, handle.partition("@")[0])
        except ServiceError as error:
            if service.has_token and error.status != 401:
                raise ServiceError(f"{error}; {_NAME_THE_SERVER}", error.status) from None
            if service.has_token:
                raise
            if not (home := self._home_of(handle)):
                advice = "; this server needs a token" if error.status == 401 else ""
                raise ServiceError(f"{error}{advice}", error.status) from None
        else:
            yield service, me
            return
        with Service(self.service_name, home["origin"]) as server:
            yield server, _look_up(server, home["user"])

    def _home_of(self, handle: str) -> re.Match[str] | None:
        """The account's page, by WebFinger."""
        with Service(self.service_name, self.base_url, roams=True) as web, suppress(PenchantError):
            finger = web.get("/.well-known/webfinger", _Finger, {"resource": f"acct:{handle}"})
            for link in finger.links:
                is_own = link.get("rel") in ("self", "http://webfinger.net/rel/profile-page")
                if is_own and (page := _PAGE.fullmatch(str(link.get("href")))):
                    web.check_destination(web_address(page["origin"]))
                    return page
        return None


def _handle(target: str) -> str | None:
    if not (found := _HANDLE.fullmatch(target) or _PAGE.fullmatch(target)):
        return None
    host = (found.groupdict().get("home") or found["host"]).lower()
    return None if _OTHER_SITES.search(host) else f"@{found['user'].lower()}@{host}"


def _look_up(server: Service, user: str) -> _Account:
    return server.get("/api/v1/accounts/lookup", _Account, {"acct": user})


def _pages(server: Service, me: _Account, what: str, query: Params) -> Iterator[list[Any]]:
    return server.linked_pages(f"/api/v1/accounts/{quote(me.id, '')}/{what}", list[Any], query)


def _posts(server: Service, me: _Account) -> Iterator[Document]:
    query: Params = {"limit": 40, "exclude_replies": "true", "exclude_reblogs": "true"}
    for status in records(_pages(server, me, "statuses", query), _Status):
        # A reply to a post that was deleted has an account and no id.
        is_reply = status.in_reply_to_id or status.in_reply_to_account_id
        is_own = not status.reblog and (not is_reply or status.in_reply_to_account_id == me.id)
        if is_own and status.visibility in ("public", "unlisted"):
            text = f"{without_noise(status.spoiler_text or '')},\n{_text(status.content)}"
            yield post(status.url or status.id, text, read_date(status.created_at or ""))


def _bio(account: _Account) -> str:
    """A field's name is only a label."""
    fields = [one for one in account.fields or [] if not _CONTACT_FIELD.search(one.name or "")]
    return ",\n".join(map(_text, [account.note, *(one.value for one in fields)]))


def _text(markup: str | None) -> str:
    _, text = html_text(markup or "", without=lambda page: page.css(_NOT_THEIR_WORDS))
    return without_noise(text)
