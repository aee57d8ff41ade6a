"""The only code that writes to a mail server. Each function needs its folder selected writable."""

from collections.abc import Callable
from dataclasses import dataclass

from penchant_filters.mail.policy import FLAGGED, is_untouched
from penchant_profiles.sources.imap.connection import Connection, Selected, flag_set

KEYWORD = "$Penchant"
_STAR = "\\Flagged"


@dataclass(frozen=True, slots=True)
class Marked:
    has_keyword: bool


def has_keyword(flags: frozenset[str]) -> bool:
    return KEYWORD.lower() in flags


def set_mark(
    connection: Connection, folder: Selected, uid: int, journal: Callable[[], None]
) -> Marked | None:
    """Flags the message unless the user got there first. `journal` is called before writing."""
    before = connection.flags([uid]).get(uid)
    if before is None or not is_untouched(before) or has_keyword(before):
        return None
    journal()
    marks = [_STAR, KEYWORD] if folder.keeps_keywords else [_STAR]
    # Servers answer OK to a write that they ignore, in whole or in part.
    echo = connection.client.add_flags([uid], marks)
    after = flag_set(echo[uid]) if uid in echo else connection.flags([uid]).get(uid)
    if after is None:  # moved this instant, with the mark or without
        return Marked(folder.keeps_keywords)
    return Marked(has_keyword(after)) if FLAGGED in after or has_keyword(after) else None


def remove_mark(connection: Connection, uid: int, *, star: bool, keyword: bool) -> None:
    if flags := [_STAR] * star + [KEYWORD] * keyword:
        connection.client.remove_flags([uid], flags, silent=True)
