"""The only code that writes to a mail server. Each function needs its folder selected writable."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from penchant_filters.mail.policy import is_untouched
from penchant_filters.mail.styles import MarkStyle
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.imap.connection import Connection, Selected
from penchant_profiles.sources.imap.folders import KEYWORD

_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class Marked:
    has_keyword: bool


def has_keyword(flags: frozenset[str]) -> bool:
    return KEYWORD.lower() in flags


def state_of(
    connection: Connection, uids: Collection[int], styles: Iterable[MarkStyle]
) -> dict[int, frozenset[str]]:
    """Flags, and if any of the styles needs them, Gmail's labels as `MarkStyle.sign` has them."""
    flags = connection.flags(uids)
    if any(style.kind == "label" for style in styles):
        for uid, labels in connection.labels(flags).items():
            flags[uid] |= {MarkStyle("label", label).sign for label in labels}
    return flags


def set_mark(
    connection: Connection,
    folder: Selected,
    uid: int,
    style: MarkStyle,
    journal: Callable[[], None],
) -> Marked | None:
    """Marks the message unless the user got there first. `journal` is called before writing."""
    if style.kind == "keyword" and not folder.keeps_keywords:
        raise PenchantError('this server keeps no keywords; set mark = "flag" for the account')
    if style.kind == "label" and not connection.is_gmail:
        raise PenchantError('only Gmail has labels; set mark = "flag" for the account')
    flags = style.flags + [KEYWORD] * folder.keeps_keywords
    for _ in range(_ATTEMPTS):
        version = connection.version(uid)
        before = state_of(connection, [uid], [style]).get(uid)
        if (
            before is None
            or not is_untouched(before)
            or has_keyword(before)
            or style.sign in before
        ):
            return None
        journal()
        if not flags or _add_flags(connection, uid, flags, version):
            break
    else:
        return None
    if style.kind == "label":
        connection.client.add_gmail_labels([uid], [style.name], silent=True)
    # Servers answer OK to a write that they ignore, in whole or in part.
    after = state_of(connection, [uid], [style]).get(uid)
    if after is None:  # moved this instant, with the mark or without
        return Marked(folder.keeps_keywords)
    return Marked(has_keyword(after)) if style.sign in after or has_keyword(after) else None


def _add_flags(connection: Connection, uid: int, flags: list[str], version: int | None) -> bool:
    """False if the message has changed since `version`: the user may just have starred it."""
    if version is None:
        connection.client.add_flags([uid], flags, silent=True)
        return True
    # imapclient has no call for it, and `imaplib.uid` refuses the modifier.
    status, said = connection.client._imap._simple_command(
        "UID", "STORE", f"{uid} (UNCHANGEDSINCE {version}) +FLAGS.SILENT ({' '.join(flags)})"
    )
    return status == "OK" and b"[MODIFIED" not in said[0].upper()


def remove_mark(
    connection: Connection, uid: int, style: MarkStyle | None, *, keyword: bool
) -> bool:
    """With no style, only Penchant's keyword goes. Tells whether a visible mark went."""
    if style and style.sign not in state_of(connection, [uid], [style]).get(uid, ()):
        style = None
    if style and style.kind == "label":
        connection.client.remove_gmail_labels([uid], [style.name], silent=True)
    if flags := (style.flags if style else []) + [KEYWORD] * keyword:
        connection.client.remove_flags([uid], flags, silent=True)
    return style is not None
