"""Bluesky: the user's bio and posts, and the bios of the accounts that they follow."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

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

_ACTOR = re.compile(
    r"(?P<site>(?:https?://)?(?:www\.)?bsky\.app/profile/|at://)?(?:https?://|@)?"
    r"(?P<actor>did:(?:plc|web):[\w.-]+|(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]*)"
    r"(?(site)(?:/(?:post/\w+|follows|followers))?)/?(?:[?#].*)?",
    re.I | re.A,
)
# Copying a handle from the app brings along marks for the direction of writing.
_AROUND = " \t\r\n\u202a\u202c"
_TAG = "app.bsky.richtext.facet#tag"
_REPOST = "app.bsky.feed.defs#reasonRepost"


class _Profile(Struct, rename="camel"):
    did: str
    handle: str = ""
    display_name: str | None = None
    description: str | None = None
    labels: list[dict[str, Any]] | None = None


class _Span(Struct, rename="camel"):
    byte_start: int
    byte_end: int


class _Facet(Struct):
    index: _Span
    features: list[dict[str, Any]]


class _Record(Struct, rename="camel"):
    text: str
    created_at: str | None = None
    facets: list[Any] | None = None
    reply: dict[str, Any] | None = None


class _Post(Struct):
    uri: str
    author: _Profile
    record: _Record


class _Item(Struct):
    post: _Post
    reason: dict[str, Any] | None = None


class _Feed(Struct):
    feed: list[Any] | None
    cursor: str | None = None


class _Follows(Struct):
    follows: list[Any] | None
    cursor: str | None = None


class BlueskySource(OnlineSource):
    service_name = "Bluesky"
    api = "https://public.api.bsky.app"

    @classmethod
    def recognises(cls, target: str) -> bool:
        """A handle on the user's own domain is, without its @, the address of a home page."""
        target = target.strip(_AROUND).lower()
        if not (found := _ACTOR.fullmatch(target)):
            return False
        is_marked = found["site"] or target.startswith(("@", "did:"))
        return bool(is_marked or found["actor"].endswith(".bsky.social"))

    @classmethod
    def resolve(cls, target: str) -> str:
        if found := _ACTOR.fullmatch(unquote(target.strip(_AROUND))):
            return found["actor"].lower()
        raise PenchantError(f"{target!r} is not a Bluesky handle (you.bsky.social), DID or page")

    def connect(self) -> Service:
        return Service(self.service_name, self.base_url)

    def check(self, service: Service) -> str:
        self._profile(service)
        return "Bluesky knows the account"

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        me = self._profile(service)
        # The rest of a handle is a domain, and "social" may well be an interest.
        handle = me.handle.partition(".")[0] if me.handle != "handle.invalid" else ""
        bio = own_bio(me.did, without_noise(me.description or ""), me.display_name or "", handle)
        yield bio_section(bio, known)
        yield own_section("posts", _posts(service, me.did), bio)
        yield network_section("network", _followed(service, me.did))

    def _profile(self, service: Service) -> _Profile:
        actor = self.resolve(self.settings.target)
        try:
            return service.get("/xrpc/app.bsky.actor.getProfile", _Profile, {"actor": actor})
        except ServiceError as error:  # it says 400 of an account that is unknown or closed
            raise ServiceError(str(error), 404 if error.status == 400 else error.status) from None


def _onward(page: _Feed | _Follows) -> Params | None:
    return {"cursor": page.cursor} if page.cursor else None


def _posts(service: Service, me: str) -> Iterator[Document]:
    query: Params = {"actor": me, "limit": 100, "filter": "posts_and_author_threads"}
    pages = service.pages("/xrpc/app.bsky.feed.getAuthorFeed", _Feed, query, _onward)
    for item in records((page.feed for page in pages), _Item):
        record, is_repost = item.post.record, (item.reason or {}).get("$type") == _REPOST
        if item.post.author.did == me and not is_repost and not _answers_another(record, me):
            text = without_noise(_unlinked(record))
            yield post(item.post.uri, text, read_date(record.created_at or ""))


def _answers_another(record: _Record, me: str) -> bool:
    match record.reply:
        case {"parent": {"uri": str(uri)}}:
            return not uri.startswith(f"at://{me}/")
    return bool(record.reply)


def _unlinked(record: _Record) -> str:
    """Facets count UTF-8 bytes. A shortened link cannot be told from words in any other way."""
    text, kept, position = record.text.encode(), [], 0
    for facet in sorted(records([record.facets], _Facet), key=lambda one: one.index.byte_start):
        if any(feature.get("$type") != _TAG for feature in facet.features):
            kept.append(text[position : max(facet.index.byte_start, 0)])
            position = max(position, facet.index.byte_end)
    return b",".join([*kept, text[position:]]).decode(errors="ignore")


def _followed(service: Service, me: str) -> Iterator[Document]:
    query: Params = {"actor": me, "limit": 100}
    pages = service.pages("/xrpc/app.bsky.graph.getFollows", _Follows, query, _onward)
    for one in records((page.follows for page in pages), _Profile):
        if all(label.get("val") != "!no-unauthenticated" for label in one.labels or []):
            yield post(one.did, without_noise(one.description or ""))
