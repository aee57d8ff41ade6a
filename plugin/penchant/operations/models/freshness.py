"""Whether the models were fitted to the settings as they are now."""

import msgspec

from penchant.caches.snapshot import Snapshot
from penchant.config.settings import Config
from penchant.home import Home
from penchant_profiles.document import digest
from penchant_profiles.sources.base import expanded
from penchant_profiles.sources.kinds import uses


def current_snapshot(home: Home) -> Snapshot | None:
    """The latest snapshot, unless the settings have changed since."""
    snapshot = home.snapshots.current()
    return (
        snapshot if snapshot and snapshot.summary.settings == settings_hash(home.config) else None
    )


def settings_hash(config: Config) -> str:
    sources = {
        name: (source.kind, source.target, uses(source), source.weight, source.network)
        for name, source in config.sources.items()
    }
    background = expanded(config.profile.background or "")
    edited = background.stat().st_mtime_ns if background.is_file() else 0
    flagging = config.mail.share, config.mail.per_day, config.mail.always, config.mail.never
    return digest(
        msgspec.json.encode(
            [config.me, config.names, config.profile, edited, flagging, sources, config.arms]
        )
    )
