"""Tells a source's kind from what the user typed. No service is asked."""

import os
from contextlib import suppress

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Source, expanded
from penchant_profiles.sources.kinds import kinds


class UnrecognisedError(PenchantError):
    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause}; {advice}")
        self.cause = cause


def kind_of(target: str) -> str:
    matching = []
    for name, source in _loadable().items():
        with suppress(Exception):  # one kind's fault must not keep the others from being added
            if source.recognises(target):
                matching.append(name)
    matching = [name for name in matching if not kinds()[name].is_last_resort] or matching
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise UnrecognisedError(f"that could be {' or '.join(matching)}", "put the kind before it")
    # Not repeated, in case it holds a password.
    what = "a kind of file" if _exists(target) else "a path that exists, nor an address"
    raise UnrecognisedError(
        f"that is not {what} that Penchant recognises",
        "put one of the kinds of `source add --help` before it",
    )


def form_of(kind: str, target: str) -> str:
    """One service can have several forms: `x` with a handle means `x-api`."""
    if not (forms := _loadable(f"{kind}-")):
        return kind
    plain = kinds()[kind].load()
    for name, form in forms.items():
        is_other_route = form.is_remote != plain.is_remote and form.is_remote != _exists(target)
        if form.recognises(target) or (
            is_other_route and (plain.is_remote or _takes(form, target))
        ):
            return name
    return kind


def _loadable(prefix: str = "") -> dict[str, type[Source]]:
    sources = {}
    for name, kind in kinds().items():
        if name.startswith(prefix):
            with suppress(PenchantError):  # someone else's package; naming its kind shows the cause
                sources[name] = kind.load()
    return sources


def _takes(source: type[Source], target: str) -> bool:
    try:
        return bool(source.resolve(target))
    except PenchantError:
        return False


def _exists(target: str) -> bool:
    return bool(target) and os.path.lexists(expanded(target))
