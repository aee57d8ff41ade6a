"""What each of an account's folders is for."""

from collections.abc import Iterable
from dataclasses import dataclass

from penchant_profiles.sources.base import Role
from penchant_profiles.sources.mail_folders import is_unwanted, role_by_name

INBOX = "INBOX"
KEYWORD = "$Penchant"
"""On each message that Penchant has marked, where the server keeps keywords."""

_ROOTS = (INBOX, "[GMAIL]", "[GOOGLE MAIL]")
_UNWANTED = {b"\\junk", b"\\trash", b"\\drafts"}
_NOT_A_PLACE = {b"\\noselect", b"\\nonexistent", b"\\flagged", b"\\important"}


@dataclass(frozen=True, slots=True)
class Folder:
    name: str
    role: Role | None
    """None for Junk, Trash and Drafts."""
    is_all_mail: bool = False


def classify(listing: Iterable[tuple[Iterable[bytes], bytes | None, str]]) -> list[Folder]:
    """From the reply to LIST. The inbox comes first."""
    listed = [
        (str(name), {flag.lower() for flag in flags}, (delimiter or b"\0").decode())
        for flags, delimiter, name in listing
    ]
    unwanted = [name + delimiter for name, flags, delimiter in listed if flags & _UNWANTED]
    folders = [Folder(INBOX, Role.INBOX)]
    for name, flags, delimiter in listed:
        if flags & _NOT_A_PLACE or name.upper() == INBOX:
            continue
        # By name, only at the top: "Papers/Drafts" is the user's own folder.
        top = next((part for part in name.split(delimiter) if part.upper() not in _ROOTS), "")
        if (name + delimiter).startswith(tuple(unwanted)) or is_unwanted(top):
            folders.append(Folder(name, None))
        else:
            is_sent = b"\\sent" in flags or role_by_name(top) is Role.SENT
            folders.append(Folder(name, Role.SENT if is_sent else Role.ARCHIVE, b"\\all" in flags))
    return folders
