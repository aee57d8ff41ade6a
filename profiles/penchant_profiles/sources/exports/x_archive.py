"""X's account archive. Only the files named here are opened: never messages or deleted posts."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any

import msgspec

from penchant_profiles.document import Document
from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.dates import read_date
from penchant_profiles.formats.plain import MEGABYTE
from penchant_profiles.sources.exports.export import Export, ExportSource, failed
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.social.posts import own_bio, post
from penchant_profiles.sources.social.x_posts import (
    XPost,
    post_documents,
    selected,
    unescaped,
    without_links,
)
from penchant_profiles.text.words import shared_length

_POSTS = re.compile(r"tweets?(?:-part\d+)?\.js")
_NOTES = re.compile(r"note-tweet(?:-part\d+)?\.js")
_WANTED = re.compile(rf"{_POSTS.pattern}|{_NOTES.pattern}|(?:manifest|account|profile)\.js")
_LEADING_NAMES = re.compile(r"\A(?:@\w+\s+)+")
_OPENING = 30
_MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)


class XArchiveSource(ExportSource):
    is_not = "an X archive: it has no data/tweets.js"
    belongings = re.compile(r".*\.js|readme\.txt|your archive\.html|data|assets", re.I)
    inner_folder = "data"
    max_member_bytes = 200 * MEGABYTE

    @classmethod
    def member_for(cls, file_name: str) -> str | None:
        name = file_name.lower().replace("_", "-")
        return name if _WANTED.fullmatch(name) else None

    @classmethod
    def is_typical(cls, members: Collection[str]) -> bool:
        return any(map(_POSTS.fullmatch, members))

    def sections(self, export: Export) -> Iterator[Section]:
        archive = _Archive(export)
        me, name = archive.owner()
        posts = selected(archive.items(_POSTS, _post), me)
        _make_whole(posts, archive.items(_NOTES, _note))
        bios = archive.items(re.compile(r"profile\.js"), _bio)
        # If part of them is unreadable, a post that is not seen may well be there.
        is_partial = any(map(_POSTS.fullmatch, archive.problems))
        yield Section("posts", post_documents(posts), accumulates=is_partial)
        yield Section("bio", [bio for bio in bios if bio.text])
        yield Section("name", name)
        yield from (failed(member, cause) for member, cause in archive.problems.items())


class _Archive:
    def __init__(self, export: Export) -> None:
        self._export = export
        self.problems: dict[str, str] = {}

    def owner(self) -> tuple[int | None, list[Document]]:
        """account.js also holds the mail address, so it is opened only for want of a manifest."""
        owners = self.items(re.compile(r"manifest\.js"), self._from_manifest)
        owners = owners or self.items(re.compile(r"account\.js"), _from_account)
        return (owners[0][0], [owners[0][1]]) if owners else (None, [])

    def items[T](self, members: re.Pattern[str], read: Callable[[Any], T]) -> list[T]:
        items = []
        for member in filter(members.fullmatch, self._export.members):
            try:
                entries = _entries(self._export.text(member).encode())
            except UnreadableError as error:
                self.problems[member] = str(error)
                continue
            for number, entry in enumerate(entries, 1):
                try:
                    items.append(read(json.loads(bytes(entry))))
                except _MISSHAPEN:
                    self.problems.setdefault(member, f"item {number} is not as X writes it")
        return items

    def _from_manifest(self, manifest: Any) -> tuple[int, Document]:
        types = manifest.get("dataTypes") or {}
        for kind in ("tweets", "tweet", "noteTweet"):
            for file in (types.get(kind) or {}).get("files") or []:
                member = XArchiveSource.member_for(file["fileName"].rpartition("/")[2])
                if member and member not in self._export.members:
                    self.problems[member] = "is missing, though the archive's manifest lists it"
        user = manifest["userInfo"]
        return _owner(user["accountId"], user.get("displayName"), user.get("userName"))


def _entries(script: bytes) -> list[msgspec.Raw]:
    """Of `window.NAME = JSON`, left unparsed so that only one at a time takes memory."""
    start = re.search(rb"=\s*([\[{])", script[:1000])
    data = script[start.start(1) if start else 0 :].rstrip(b"; \t\r\n")
    try:
        if data.startswith(b"{"):
            return [msgspec.json.decode(data, type=msgspec.Raw)]
        return msgspec.json.decode(data, type=list[msgspec.Raw])
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"is not as X writes it: {error}" if data else "is empty") from None


def _from_account(item: Any) -> tuple[int, Document]:
    user = item["account"]
    return _owner(user["accountId"], user.get("accountDisplayName"), user.get("username"))


def _owner(account: str, name: str | None, handle: str | None) -> tuple[int, Document]:
    return int(account), own_bio("x:name", "", name or "", handle or "")


def _bio(item: Any) -> Document:
    return post("x:bio", without_links((item["profile"].get("description") or {}).get("bio") or ""))


def _post(item: Any) -> XPost:
    tweet = item.get("tweet", item)  # the oldest archives have no wrapper

    def number(field: str) -> int | None:
        return int(tweet.get(f"{field}_str") or tweet.get(field) or 0) or None

    edits = tweet.get("edit_info") or {}
    first = edits.get("initial") or (edits.get("edit") or {}).get("editControlInitial") or {}
    return XPost(
        id=int(tweet.get("id_str") or tweet["id"]),
        text=unescaped(tweet.get("full_text") or tweet.get("text") or ""),
        created=str(tweet.get("created_at") or ""),
        versions=tuple(map(int, first.get("editTweetIds") or ())),
        answers_user=number("in_reply_to_user_id"),
        answers_post=number("in_reply_to_status_id"),
    )


def _note(item: Any) -> tuple[str, str]:
    note = item["noteTweet"]
    return str(note["createdAt"]), note["core"]["text"].strip()


def _make_whole(posts: list[XPost], notes: list[tuple[str, str]]) -> None:
    """No id links a long post's whole text to its cut one: only their second and their opening."""
    by_opening = defaultdict[str, list[XPost]](list)
    for one in posts:
        by_opening[_bare(one.text)[:_OPENING]].append(one)
    for created, text in notes:
        bare = _bare(text)
        alike = by_opening.get(bare[:_OPENING], [])
        if cut := [one for one in alike if _second(one.created) == _second(created)]:
            best = max(cut, key=lambda one: shared_length(_bare(one.text), bare))
            best.text = text
            alike.remove(best)


def _bare(text: str) -> str:
    return " ".join(_LEADING_NAMES.sub("", text[:2000]).split())


def _second(date: str) -> int:
    return int(read_date(date) or 0)
