"""Which posts on X count, and their text: the same for the archive and the API."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from penchant_profiles.document import Document
from penchant_profiles.formats.dates import read_date
from penchant_profiles.sources.social.posts import MAX_POSTS, post

_RETWEET = re.compile(r"RT @\w+:")
_LINK = re.compile(r"https?://t\.co/\w*")


@dataclass(slots=True)
class XPost:
    id: int
    text: str
    created: str
    versions: Collection[int] = ()
    """The ids of all its edits."""
    answers_user: int | None = None
    answers_post: int | None = None

    @property
    def first_id(self) -> int:
        """The same for every edit. Ids rise with time."""
        return min([self.id, *self.versions])


def selected(posts: Collection[XPost], me: int | None) -> list[XPost]:
    """The latest, newest first and as last edited, without retweets and replies to others."""
    mine = {one.id for one in posts}
    edited = {old for one in posts for old in sorted(one.versions)[:-1]}

    def is_own(one: XPost) -> bool:
        is_reply = one.answers_user or one.answers_post
        is_thread = (me and one.answers_user == me) or one.answers_post in mine
        return bool(is_thread or not is_reply) and not _RETWEET.match(one.text)

    kept = {one.first_id: one for one in posts if one.id not in edited and is_own(one)}
    return [kept[first] for first in sorted(kept, reverse=True)[:MAX_POSTS]]


def post_documents(posts: Iterable[XPost]) -> Iterator[Document]:
    for one in posts:
        document = post(post_address(one.first_id), without_links(one.text), read_date(one.created))
        if document.text:
            yield document


def post_address(first_id: int) -> str:
    return f"https://x.com/i/status/{first_id}"


def unescaped(text: str) -> str:
    """X escapes only these three, so "&copy" in a post is what was typed."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def without_links(text: str) -> str:
    return _LINK.sub(",", text)
