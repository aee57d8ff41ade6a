"""Takes sources away, with what came from them."""

from collections.abc import Sequence
from typing import Any

from penchant.config.editing import editing
from penchant.config.settings import RESERVED, nearest
from penchant.home import Home
from penchant.operations.daemon_log import forget_lines
from penchant.operations.experiments import keeping
from penchant.operations.jobs import Job, request
from penchant.operations.sources import uploads
from penchant_profiles.errors import PenchantError
lazy from penchant_profiles.sources.imap.grants import forget_grant
lazy from penchant_profiles.sources.imap.hold import Hold
lazy from penchant_profiles.sources.secrets import forget_secret


def remove_sources(home: Home, names: Sequence[str]) -> None:
    """Deletes all that came from them, but for scores and outcomes."""
    drop_sources(home, names)
    request(home, Job.REFRESH)
    home.reload()


def drop_sources(home: Home, names: Sequence[str]) -> None:
    """The quick half of removing them. Their documents go with the next `Job.REFRESH`."""
    removed = [home.config.source(name) for name in names]
    with editing(home.paths.config) as document:
        for name in names:
            sources: Any = document["sources"]
            del sources[name]
        _drop_mentions(document, set(names))
    for settings in removed:
        if settings.kind == "imap":
            _forget_login(home, settings.target)
    uploads.sweep(home.paths)
    keeping.discard(home)
    home.reload()


def forget(home: Home, names: Sequence[str], *, whole_log: bool = False) -> None:
    remove_sources(home, [name for name in names if name in home.config.sources])
    home.store.log.forget(home.store.log.names() if whole_log else names)
    if whole_log:
        home.store.clicks.forget()
    home.store.duels.forget(home.store.duels.names() if whole_log else names)
    request(home, Job.REFRESH)
    forget_lines(home.paths, names, whole_log=whole_log)


def remembered(home: Home, names: Sequence[str]) -> list[str]:
    """The names, checked; or if there are none, every source of which anything is kept."""
    logged = (home.store.log.names() | home.store.duels.names()) - {*RESERVED, *home.config.arms}
    known = dict.fromkeys([*home.config.sources, *sorted(logged)])
    for name in names:
        # One that was taken out of the config by hand has its documents until the next sync.
        if name not in known and not home.store.source(name).count():
            raise PenchantError(f"nothing is kept of a source {name!r}{nearest(name, known)}")
    return list(dict.fromkeys(names) or known)


def standing_flags(home: Home, names: Sequence[str]) -> int:
    return home.store.journal.count_standing(names)


def _drop_mentions(document: Any, gone: set[str]) -> None:
    """An arm goes with its last source, and what names a model that is gone falls back."""
    if gone.intersection(public := document.get("topics", {}).get("public", ())):
        document["topics"]["public"] = [one for one in public if one not in gone]
    for name, arm in list(document.get("arms", {}).items()):
        if gone.intersection(sources := arm.get("sources", ())):
            arm["sources"] = [one for one in sources if one not in gone]
            if not arm["sources"]:
                del document["arms"][name]
                gone.add(name)
    for source in document.get("sources", {}).values():
        if source.get("profile", "").partition("/")[0] in gone:
            del source["profile"]
    experiment = document.get("experiment", {})
    if any(arm.partition("/")[0] in gone for arm in experiment.get("interleave", ())):
        experiment["interleave"] = []


def _forget_login(home: Home, target: str) -> None:
    forget_secret(target)
    forget_grant(target, home.paths.data)
    Hold(target, home.paths.data).clear()
