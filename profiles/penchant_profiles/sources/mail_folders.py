"""What a mail folder's name says about the mail in it, where nothing better does."""

import re

from penchant_profiles.sources.base import Role

_SENT = re.compile(
    r"sent( (items|mail|messages))?|verzonden( items| berichten)?|gesendet(e (elemente|objekte))?"
    r"|((éléments|messages) )?envoyés|(elementos )?enviados|posta inviata"
)
_UNWANTED = re.compile(
    r"junk([ -]e-?mail| mail)?|spam|bulk mail|trash|deleted( items| messages)?|drafts?"
    r"|outbox|ongewenste e-mail|prullenbak|verwijderde items|concepten"
    r"|papierkorb|gelöschte (elemente|objekte)|entwürfe|spamverdacht"
    r"|(courrier )?indésirables?|corbeille|éléments supprimés|brouillons"
    r"|correo no deseado|papelera|elementos eliminados|borradores"
)
# Google Takeout puts Spam and Trash in the same file as the rest.
_GMAIL_LABELS = re.compile(rb"^X-Gmail-Labels: ?(.*?)\r?$", re.M)


def has_unwanted_label(raw: bytes) -> bool:
    labels = _GMAIL_LABELS.search(raw, 0, 300)
    return bool(labels and any(map(is_unwanted, labels[1].decode(errors="replace").split(","))))


def is_unwanted(name: str) -> bool:
    """Junk, Trash and Drafts: their mail is neither kept nor learned from."""
    return _UNWANTED.fullmatch(name.lower()) is not None


def role_by_name(name: str) -> Role:
    return Role.SENT if _SENT.fullmatch(name.lower()) else Role.ARCHIVE
