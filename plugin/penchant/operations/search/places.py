"""What `in:` means in a query: a source, a mail folder, or a folder on disk."""

from glob import escape

import numpy as np
lazy from imapclient import imap_utf7

from penchant.home import Home
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Role, SourceSettings, expanded
from penchant_profiles.text.terms import Indices

_ROLES = {role.value: role for role in (Role.INBOX, Role.SENT)}
_MESSAGES = "/[cn][ue][rw]/*"  # a Maildir's cur and new


def keys_in(home: Home, place: str) -> Indices:
    stored, searched = home.store.documents, home.config.feeding("search")
    name = place.lower().strip("/")
    if named := [source for source in searched if source.lower() == name]:
        return stored.searchable(named)
    keys: list[int] = []
    for source in searched:
        for pattern in _patterns(place, home.config.sources[source]):
            keys += stored.lying_in(source, pattern)
        if name in _ROLES:
            keys += stored.with_role(source, _ROLES[name])
    if not keys and name not in _ROLES:
        raise PenchantError(
            f"in:{place} names no folder that has anything, and none of the sources "
            f"that are searched: {', '.join(searched) or 'there are none'}"
        )
    return np.array(keys, np.int64)


def _patterns(place: str, source: SourceSettings) -> list[str]:
    """For the containers of one source that lie in the place."""
    root, path = expanded(source.target), expanded(place)
    if path.is_absolute() or place.startswith(("./", "../")) or place in (".", ".."):
        if root.is_relative_to(path := path.resolve()):
            return ["*"]
        return [f"/{_any_case(str(path.relative_to(root)))}/*"] if path.is_relative_to(root) else []
    name = place.strip("/")
    is_inbox = name.lower() == Role.INBOX
    if source.kind == "imap":  # on some servers, every folder is INBOX.something
        return [f"/{_any_case(name)}/*" if is_inbox else f"*[./]{_dotted(name)}[./]*"]
    top, _, below = name.partition("/")
    is_root = root.is_absolute() and top.lower() in (root.name.lower(), root.stem.lower())
    if is_root and not below:
        return ["*"]
    patterns = [f"*/{_any_case(name)}/*", *[f"/{_any_case(below)}/*"] * is_root]
    if is_inbox:  # that of a Maildir is its top
        is_top = root.name.lower().strip(".") == "maildir" or any(root.glob(".*/cur"))
        return patterns + [_MESSAGES] * is_top
    for one in {_dotted(name), _dotted(_as_on_server(name))}:
        patterns += [f"*[./]{one}{_MESSAGES}", f"*[./]{one}.*{_MESSAGES}"]
    return patterns + [f"*/{_any_case(name)}.[ms]b[od]*"] * (source.kind == "mail")  # mbox, sbd


def _dotted(name: str) -> str:
    """Maildir++ and some servers put dots between the names of folders."""
    return _any_case(name).replace("/", "[./]")


def _as_on_server(name: str) -> str:
    """A Maildir often keeps IMAP's spelling: B&APw-ro for Büro."""
    if name.isascii() and "&" not in name:
        return name
    return str(imap_utf7.encode(name).decode())


def _any_case(name: str) -> str:
    """SQLite's own folding of case is for ASCII alone."""
    return "".join(
        f"[{letter.lower()}{letter.upper()}]" if letter.isalpha() else escape(letter)
        for letter in name
    )
