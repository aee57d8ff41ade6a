"""The kinds of source. A kind's module is imported only when one is opened."""

from dataclasses import dataclass
from pkgutil import resolve_name

from penchant_profiles.sources.base import Source, SourceSettings, Use

_ALL: tuple[Use, ...] = ("profile", "search", "experts")


@dataclass(frozen=True, slots=True)
class SourceKind:
    implementation: str
    takes: str
    use: tuple[Use, ...]
    refresh_minutes: float
    is_online_profile: bool = False
    is_mail: bool = False

    def load(self) -> type[Source]:
        source: type[Source] = resolve_name(f"{__package__}.{self.implementation}")
        return source


KINDS = {
    "folder": SourceKind(
        "folder:FolderSource", "a folder of your documents", ("profile", "search"), 15
    ),
    "mail": SourceKind(
        "mailbox:MailboxSource", "an mbox, a Maildir or a folder of .eml", _ALL, 15, is_mail=True
    ),
    "imap": SourceKind(
        "imap.source:ImapSource", "a mail address, or imaps://USER@HOST", _ALL, 5, is_mail=True
    ),
    "bibliography": SourceKind("bibliography:BibliographySource", "a CSL JSON file", _ALL, 15),
    "linkedin": SourceKind(
        "linkedin:LinkedInSource",
        "LinkedIn's data export, zipped or unpacked",
        ("profile",),
        60,
        is_online_profile=True,
    ),
    "openalex": SourceKind(
        "openalex:OpenAlexSource",
        "an OpenAlex author id or an ORCID iD",
        ("profile",),
        7 * 24 * 60,
        is_online_profile=True,
    ),
}


def open_source(settings: SourceSettings) -> Source:
    return KINDS[settings.kind].load()(settings)


def uses(settings: SourceSettings) -> tuple[Use, ...]:
    return KINDS[settings.kind].use if settings.use is None else settings.use


def refresh_seconds(settings: SourceSettings) -> float:
    return 60 * (settings.refresh_minutes or KINDS[settings.kind].refresh_minutes)
