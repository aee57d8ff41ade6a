"""The kinds of source that come with Penchant."""

from functools import partial
from typing import Any

from penchant_profiles.sources.base import Use
from penchant_profiles.sources.kind import TOKEN, WEEKLY, SourceKind

_ALL: tuple[Use, ...] = ("profile", "search", "experts")
_DAILY = 24 * 60
_KEYLESS = ("base_url",)


def _kind(implementation: str, takes: str, **traits: Any) -> SourceKind:
    return SourceKind(f"{__package__}.{implementation}", takes, **traits)


_local = partial(
    _kind,
    theme="Your files and mail",
    options=("include", "exclude"),
    use=_ALL,
    refresh_minutes=15,
    is_online_profile=False,
)
_export = partial(_kind, theme="Exports and dumps", options=(), refresh_minutes=60)
_papers = partial(_kind, theme="Services of papers", options=(*TOKEN, "base_url"))
_social = partial(_papers, theme="Social sites and the web", refresh_minutes=_DAILY)

BUILT_IN = {
    "folder": _local(
        "disk.folder:FolderSource",
        "a folder of your documents",
        use=("profile", "search"),
        is_last_resort=True,
    ),
    "mail": _local(
        "disk.mailbox:MailboxSource", "an mbox, a Maildir or a folder of .eml", is_mail=True
    ),
    "imap": _local(
        "imap.source:ImapSource",
        "a mail address, or imaps://USER@HOST",
        options=(*TOKEN, "ca_file", "base_url"),
        refresh_minutes=5,
        is_mail=True,
    ),
    "bibliography": _local(
        "disk.bibliography:BibliographySource",
        "BibTeX, RIS, CSL JSON, or Zotero's or Google Scholar's CSV",
    ),
    "linkedin": _export(
        "exports.linkedin:LinkedInSource", "LinkedIn's data export, zipped or unpacked"
    ),
    "linkedin-pdf": _export(
        "exports.linkedin_pdf:LinkedInPdfSource", "a LinkedIn profile saved as PDF"
    ),
    "x": _export("exports.x_archive:XArchiveSource", "X's account archive, zipped or unpacked"),
    "dblp-file": _export("exports.dblp_file:DblpFileSource", "a DBLP person's page saved as XML"),
    "aminer-dump": _export(
        "exports.aminer_dump:AMinerDumpSource",
        "AMiner-Paper.txt or a JSON dump",
        options=("author",),
    ),
    "openalex": _papers(
        "papers.openalex:OpenAlexSource", "your name, an OpenAlex author id or an ORCID iD"
    ),
    "orcid": _papers("papers.orcid:OrcidSource", "your name or ORCID iD"),
    "dblp": _papers("papers.dblp:DblpSource", "your name, DBLP pid or page", options=_KEYLESS),
    "semanticscholar": _papers(
        "papers.semantic_scholar:SemanticScholarSource",
        "your name, Semantic Scholar author id or page",
    ),
    "aminer": _papers(
        "papers.aminer:AMinerSource",
        "your name or AMiner id; needs a paid token",
        refresh_minutes=None,
    ),
    "github": _social(
        "social.github:GitHubSource", "a GitHub login or page", refresh_minutes=WEEKLY
    ),
    "homepage": _social(
        "pages.home_page:HomePageSource",
        "the address of your page",
        options=_KEYLESS,
        refresh_minutes=WEEKLY,
        is_last_resort=True,
    ),
    "feed": _social(
        "pages.feed:FeedSource", "the address of an RSS or Atom feed", options=_KEYLESS
    ),
    "mastodon": _social("social.mastodon:MastodonSource", "@you@server, or your page there"),
    "bluesky": _social(
        "social.bluesky:BlueskySource", "a Bluesky handle or page", options=_KEYLESS
    ),
    "x-api": _social(
        "social.x_api:XApiSource",
        "@handle or your page on X; needs a paid token",
        refresh_minutes=None,
    ),
}
