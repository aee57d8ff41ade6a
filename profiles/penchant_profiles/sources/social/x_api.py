"""X's API v2. Every post and account that it returns costs money, so little is asked twice."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import msgspec
from msgspec import Struct

from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.sources.base import Change, Known, Role
from penchant_profiles.sources.http import Params, Service
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.social.posts import MAX_FOLLOWS, MAX_POSTS, own_bio, post
from penchant_profiles.sources.social.x_posts import (
    XPost,
    post_address,
    post_documents,
    selected,
    unescaped,
    without_links,
)

_HANDLE = r"(?!(?:i|home|explore|search|settings|messages|intent|hashtag)\b)(\w{1,15})"
_PAGE = re.compile(
    rf"(?:https?://)?(?:www\.|mobile\.)?(?:x|twitter)\.com/@?{_HANDLE}(?:[/?#].*)?", re.I | re.A
)
_TYPED = re.compile(rf"@?{_HANDLE}", re.I | re.A)
# X's guides give the old names, and its specification the new.
_OLD_NAMES: Params = {"tweet.fields": "created_at,note_tweet,in_reply_to_user_id"}
_NEW_NAMES: Params = {"post.fields": "created_at,note_post"}
_POSTS = "posts"


class _Meta(Struct):
    next_token: str | None = None


class _Page[T](Struct):
    data: list[T] | None = None
    meta: _Meta | None = None
    errors: list[Any] | None = None

    def __post_init__(self) -> None:
        if self.data is None and (self.errors or self.meta is None):
            raise ValueError("no data")


class _User(Struct):
    id: int
    username: str | None = None
    name: str | None = None
    description: str | None = None

    @property
    def bio(self) -> str:
        return without_links(unescaped(self.description or ""))


class _Lookup(Struct):
    data: _User


class _Note(Struct):
    text: str | None = None


class _Post(Struct):
    id: int
    text: str | None = None
    created_at: str | None = None
    in_reply_to_user_id: int | None = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None
    edit_history_tweet_ids: list[int] | None = None
    edit_history_post_ids: list[int] | None = None


class _Progress(Struct):
    """The cursor of the posts."""

    account: int
    read_up_to: int = 0
    kept: list[int] = []


class XApiSource(OnlineSource):
    service_name = "X"
    api = "https://api.x.com"
    needed_token = "a paid bearer token from console.x.com (your account's archive is free)"

    @classmethod
    def recognises(cls, target: str) -> bool:
        return bool(_PAGE.fullmatch(target.strip()))

    @classmethod
    def resolve(cls, target: str) -> str:
        if not (found := _PAGE.fullmatch(target.strip()) or _TYPED.fullmatch(target.strip())):
            raise PenchantError(f"{target!r} is not a handle on X (@name) or its page")
        return f"@{found[1].lower()}"

    def changes(self, known: Known) -> Iterator[Change]:
        try:
            yield from super().changes(known)
        except ServiceError as error:
            if error.status == 402:
                raise PenchantError(f"{error}; buy credit at console.x.com") from None
            raise

    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        handle = self.resolve(self.settings.target).removeprefix("@")
        path = f"/2/users/by/username/{handle}"
        me = service.get(path, _Lookup, {"user.fields": "description"}).data
        progress = _progress(known) or _Progress(me.id)
        if progress.account != me.id:
            raise PenchantError(f"@{handle} is now another account; what was learned is kept")
        yield Section("bio", [own_bio("x:bio", me.bio, me.name or "", handle)])
        posts: list[XPost] = []
        try:
            for page in _post_pages(service, progress):
                posts += map(_post, page.data or [])
        except PenchantError:
            if posts:  # they have been paid for
                yield _section(posts, progress)
            raise
        progress.read_up_to = max([progress.read_up_to, *(one.id for one in posts)])
        yield _section(posts, progress)
        if self.settings.network:
            yield Section("network", _followed(service, me.id), Role.NETWORK)


def _progress(known: Known) -> _Progress | None:
    cursor = known.cursor(_POSTS)
    return msgspec.json.decode(cursor, type=_Progress) if cursor else None


def _section(posts: list[XPost], progress: _Progress) -> Section:
    posts = selected(posts, progress.account)
    ids = sorted({*progress.kept, *(one.first_id for one in posts)})
    progress.kept, oldest = ids[-MAX_POSTS:], set(map(post_address, ids[:-MAX_POSTS]))
    cursor = msgspec.json.encode(progress).decode()
    return Section(_POSTS, post_documents(posts), accumulates=True, dropped=oldest, cursor=cursor)


def _post_pages(service: Service, progress: _Progress) -> Iterator[_Page[_Post]]:
    def pages(names: Params) -> Iterator[_Page[_Post]]:
        # Despite its name, `exclude` lets replies to oneself through.
        query = {**names, "exclude": "replies,retweets"}
        query |= {"since_id": progress.read_up_to} if progress.read_up_to else {}
        path = f"/2/users/{progress.account}/tweets"
        return _pages(service, path, _Page[_Post], query, MAX_POSTS)

    try:
        first = next(rest := pages(_OLD_NAMES))
    except ServiceError as error:
        if error.status != 400:
            raise
        first = next(rest := pages(_NEW_NAMES))
    return chain([first], rest)


def _followed(service: Service, account: int) -> Iterator[Document]:
    path, query = f"/2/users/{account}/following", {"user.fields": "description"}
    pages = _pages(service, path, _Page[_User], query, MAX_FOLLOWS)
    users = islice(chain.from_iterable(page.data or [] for page in pages), MAX_FOLLOWS)
    return (bio for one in users if (bio := post(f"x:bio:{one.id}", one.bio)).text)


def _pages[T](
    service: Service, path: str, shape: type[_Page[T]], query: Params, most: int
) -> Iterator[_Page[T]]:
    """The last page asks only for what is still wanted, or for X's least of five."""

    def size() -> Params:
        return {"max_results": min(max(most, 5), 100)}

    def onward(page: _Page[T]) -> Params | None:
        nonlocal most
        most -= len(page.data or [])
        token = page.meta and page.meta.next_token
        return {"pagination_token": token, **size()} if token and most > 0 else None

    return service.pages(path, shape, {**query, **size()}, onward)


def _post(given: _Post) -> XPost:
    note = given.note_tweet or given.note_post or _Note()
    return XPost(
        id=given.id,
        text=unescaped(note.text or given.text or ""),
        created=given.created_at or "",
        versions=given.edit_history_tweet_ids or given.edit_history_post_ids or (),
        answers_user=given.in_reply_to_user_id,
    )
