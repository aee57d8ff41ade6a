"""Words for sources, and what of them a page may show."""

import re
from pathlib import PurePath
from typing import NamedTuple

from penchant.home import Paths
from penchant.operations.sources.uploads import is_upload
from penchant_profiles.sources.base import SourceSettings

_QUERY = re.compile(r"(https?://[^\s?]{1,2000})\?\S*[^\s:;,.]")
_MAX_LETTERS = 400


class Look(NamedTuple):
    label: str
    icon: str
    network: str = ""
    """Whose words its network holds, if it has one."""


_LOOKS = {
    "aminer": Look("AMiner", "paper", "co-authors' titles"),
    "aminer-dump": Look("AMiner dump", "paper", "co-authors' titles"),
    "bibliography": Look("Bibliography", "paper"),
    "bluesky": Look("Bluesky", "globe", "the bios of those you follow"),
    "dblp": Look("DBLP", "paper", "co-authors' titles"),
    "dblp-file": Look("DBLP file", "paper"),
    "feed": Look("Feed", "globe"),
    "folder": Look("Documents", "folder"),
    "github": Look("GitHub", "globe", "your stars and the bios of those you follow"),
    "homepage": Look("Home page", "globe"),
    "imap": Look("Mail account", "mail"),
    "linkedin": Look("LinkedIn export", "profile", "your connections' job titles"),
    "linkedin-pdf": Look("LinkedIn PDF", "profile"),
    "mail": Look("Mailbox", "mail"),
    "mastodon": Look("Mastodon", "globe", "the bios of those you follow"),
    "openalex": Look("OpenAlex", "paper", "co-authors' titles"),
    "orcid": Look("ORCID", "paper"),
    "semanticscholar": Look("Semantic Scholar", "paper", "co-authors' titles"),
    "x": Look("X archive", "profile"),
    "x-api": Look("X", "globe", "the bios of those you follow"),
}


def look(kind: str) -> Look:
    return _LOOKS.get(kind) or Look(kind, "sources", "its network's words")


def discreet(text: str) -> str:
    """Cut short, and without the query of any address: a private feed has its key there."""
    text = _QUERY.sub(r"\1?…", text[: 10 * _MAX_LETTERS])
    return text if len(text) <= _MAX_LETTERS else f"{text[:_MAX_LETTERS]}…"


def place_of(paths: Paths, settings: SourceSettings) -> str:
    if is_upload(paths, settings):
        return f"{PurePath(settings.target).name}, uploaded"
    return discreet(settings.target)
