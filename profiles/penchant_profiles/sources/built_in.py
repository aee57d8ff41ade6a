"""The kinds of source that come with Penchant. pyproject.toml gives each its name."""

from functools import partial
from typing import Any

from penchant_profiles.sources.base import Use
from penchant_profiles.sources.kinds import SourceKind

_ALL: tuple[Use, ...] = ("profile", "search", "experts")


def _kind(implementation: str, takes: str, **traits: Any) -> SourceKind:
    return SourceKind(f"{__package__}.{implementation}", takes, **traits)


_local = partial(_kind, use=_ALL, refresh_minutes=15, is_online_profile=False)
_export = partial(_kind, refresh_minutes=60)
_daily = partial(_kind, refresh_minutes=24 * 60)
_paid = partial(_kind, refresh_minutes=None)

FOLDER = _local(
    "folder:FolderSource",
    "a folder of your documents",
    use=("profile", "search"),
    is_last_resort=True,
)
MAIL = _local("mailbox:MailboxSource", "an mbox, a Maildir or a folder of .eml", is_mail=True)
IMAP = _local(
    "imap.source:ImapSource",
    "a mail address, or imaps://USER@HOST",
    refresh_minutes=5,
    is_mail=True,
)
BIBLIOGRAPHY = _local(
    "bibliography:BibliographySource", "BibTeX, RIS, CSL JSON, or Zotero's or Google Scholar's CSV"
)

LINKEDIN = _export("linkedin:LinkedInSource", "LinkedIn's data export, zipped or unpacked")
LINKEDIN_PDF = _export("linkedin_pdf:LinkedInPdfSource", "a LinkedIn profile saved as PDF")
X = _export("x_archive:XArchiveSource", "X's account archive, zipped or unpacked")
DBLP_FILE = _export("dblp_file:DblpFileSource", "a DBLP person's page saved as XML")
AMINER_DUMP = _export("aminer_dump:AMinerDumpSource", "AMiner-Paper.txt or a JSON dump; --author")

OPENALEX = _kind("openalex:OpenAlexSource", "your name, an OpenAlex author id or an ORCID iD")
ORCID = _kind("orcid:OrcidSource", "your name or ORCID iD")
DBLP = _kind("dblp:DblpSource", "your name, DBLP pid or page")
SEMANTIC_SCHOLAR = _kind(
    "semantic_scholar:SemanticScholarSource", "your name, Semantic Scholar author id or page"
)
GITHUB = _kind("github:GitHubSource", "a GitHub login or page")
HOME_PAGE = _kind("home_page:HomePageSource", "the address of your page", is_last_resort=True)
FEED = _daily("feed:FeedSource", "the address of an RSS or Atom feed")
MASTODON = _daily("mastodon:MastodonSource", "@you@server, or your page there")
BLUESKY = _daily("bluesky:BlueskySource", "a Bluesky handle or page")
X_API = _paid("x_api:XApiSource", "@handle or your page on X; needs a paid token")
AMINER = _paid("aminer:AMinerSource", "your name or AMiner id; needs a paid token")
