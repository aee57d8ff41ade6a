"""How things stand."""

from contextlib import suppress
from dataclasses import dataclass

from penchant.home import Home
from penchant.store.store import Counter
from penchant_filters.mail.policy import MIN_HISTORY
from penchant_profiles.sources.base import Role
from penchant_profiles.sources.imap.places import readable
from penchant_profiles.sources.kinds import uses
lazy from penchant.operations.models.freshness import current_snapshot


@dataclass(frozen=True, slots=True)
class SourceStatus:
    name: str
    kind: str
    target: str
    use: tuple[str, ...]
    synced: float | None
    documents: int
    own: int
    """How many of the documents the user wrote."""
    remaining: int
    error: str | None
    skipped: list[str]


def source_statuses(home: Home) -> list[SourceStatus]:
    stored = home.store.documents
    statuses = []
    for name, settings in home.config.sources.items():
        record = home.store.source(name)
        state = record.state()
        statuses.append(
            SourceStatus(
                name,
                settings.kind,
                settings.target,
                uses(settings),
                state.synced,
                record.count(),
                stored.count_with_role(name, Role.OWN) + len(stored.own_mail(name, home.config.me)),
                state.remaining,
                state.error,
                [
                    f"{readable(place)}: {cause}".removeprefix(".: ")
                    for place, cause in record.problems()
                ],
            )
        )
    return statuses


def size_on_disk(home: Home) -> int:
    size = 0
    for path in (*home.paths.data.glob("penchant.db*"), *home.cache.rglob("*")):
        with suppress(FileNotFoundError):  # the daemon may be replacing it
            size += path.stat().st_size
    return size


def why_not_flagging(home: Home) -> str | None:
    if not home.config.of_kind("imap"):
        return "there is no IMAP account"
    if not home.config.mail.flag:
        return "mail.flag is false in the config"
    if home.store.get(Counter.PAUSED):
        return "paused; `penchant mail resume` goes on"
    snapshot = home.snapshots.current()
    if snapshot and not current_snapshot(home):
        return "the model has yet to be fitted to the changed settings"
    if not snapshot or not snapshot.has_profile:
        return "there is no profile yet"
    if not snapshot.summary.has_threshold:
        return f"it takes {MIN_HISTORY} messages from others to set a threshold"
    return None


def progress(home: Home) -> str:
    """What bulk work is under way, in a few words."""
    parts = [
        f"reading {name}: {record.count():,} done"
        + f", {state.remaining:,} to go" * bool(state.remaining)
        for name in home.config.sources
        for record in [home.store.source(name)]
        for state in [record.state()]
        if state.remaining or not (state.synced or state.error)
    ][:1]
    if unindexed := home.store.get(Counter.UNINDEXED):
        parts.append(f"indexing: {unindexed:,} to go")
    return "; ".join(parts)
