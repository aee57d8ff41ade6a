"""What `in:` means in a query: a source, a mail folder, or a folder on disk."""

from glob import escape

from penchant.home import Home
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Role, expanded

_ROLES = {role.value: role for role in (Role.INBOX, Role.SENT)}


def keys_in(home: Home, place: str) -> set[int]:
    stored, searched = home.store.documents, home.config.feeding("search")
    name = place.lower().strip("/")
    if named := [source for source in searched if source.lower() == name]:
        return set(stored.searchable(named))
    keys: set[int] = set()
    for source in searched:
        for pattern in _patterns(place, home.config.sources[source].target):
            keys.update(stored.lying_in(source, pattern))
        if name in _ROLES:
            keys.update(stored.with_role(source, _ROLES[name]))
    if not keys and name not in _ROLES:
        raise PenchantError(
            f"in:{place} names no folder that has anything, and none of the sources "
            f"that are searched: {', '.join(searched) or 'there are none'}"
        )
    return keys


def _patterns(place: str, target: str) -> list[str]:
    """For the containers of one source that lie in the place."""
    root, path = expanded(target), expanded(place)
    if path.is_absolute() or place.startswith(("./", "../")) or place in (".", ".."):
        if root.is_relative_to(path := path.resolve()):
            return ["*"]
        return [f"/{_any_case(str(path.relative_to(root)))}/*"] if path.is_relative_to(root) else []
    name = place.strip("/")
    if root.is_absolute() and name.lower() in (root.name.lower(), root.stem.lower()):
        return ["*"]
    # Maildir++ and some servers put dots between the names of folders.
    return [f"*/{_any_case(name)}/*", f"*.{_any_case(name)}/*/", f"/.{_any_case(name)}.*"]


def _any_case(name: str) -> str:
    """SQLite's own folding of case is for ASCII alone."""
    return "".join(
        f"[{letter.lower()}{letter.upper()}]" if letter.isalpha() else escape(letter)
        for letter in name
    )
